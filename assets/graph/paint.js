// The colours of nodes and edges, from the page's theme and from what is selected.

function readTheme(root) {
  const style = getComputedStyle(root);
  const isDark = isLight(style.color);
  const colours = isDark
    ? { node: "#252b37", border: "#566073", halo: "rgba(255,255,255,0.22)", faded: "#747d8c", unseen: "#16332f", paper: "#161d22" }
    : { node: "#ffffff", border: "#aab3c0", halo: "rgba(60,70,110,0.18)", faded: "#9aa2ae", unseen: "#e3f5f1", paper: "#fafafa" };
  return { ...colours, shade: isDark ? "dark" : "light", text: style.color, font: style.fontFamily };
}

function isLight(colour) {
  const channels = colour.startsWith("#") ? colour.match(/\w\w/g).map((hex) => parseInt(hex, 16)) : colour.match(/[\d.]+/g);
  return 0.299 * channels[0] + 0.587 * channels[1] + 0.114 * channels[2] > 140;
}

// What stays bright: the selection, a selected node's edges, and the edges that an explanation speaks of.
class Spotlight {
  constructor(data, selected, evidence) {
    const ids = new Map(data.nodes.map((node) => [node.name, node.id]));
    const key = (ends) => [...ends].sort().join();
    this.chosen = selected.every((name) => ids.has(name)) ? selected.map((name) => ids.get(name)) : [];
    const pair = key(this.chosen);
    const cited = new Set(evidence.map((names) => key(names.map((name) => ids.get(name)))));
    const touches = (edge) => this.chosen.length === 1 && edge.ends.includes(this.chosen[0]);
    this.isChosen = (edge) => this.chosen.length === 2 && key(edge.ends) === pair;
    this.isLit = (edge) => !this.chosen.length || this.isChosen(edge) || touches(edge) || cited.has(key(edge.ends));
    const lit = this.chosen.length ? data.panes.flatMap((pane) => pane.edges.filter(this.isLit)) : [];
    this.litNodes = new Set([...this.chosen, ...lit.flatMap((edge) => edge.ends)]);
  }
}

function paintNode(node, styles, theme, spotlight, size, crowded) {
  const chosen = spotlight.chosen.includes(node.id);
  const faded = !crowded && spotlight.chosen.length > 0 && !spotlight.litNodes.has(node.id);
  const ink = node.fill ? (isLight(node.fill) ? "#14181f" : "#ffffff") : faded ? theme.faded : theme.text;
  const [fill, border] = node.isHidden ? [theme.unseen, styles.hidden[theme.shade]] : [theme.node, theme.border];
  return {
    ...node,
    borderWidth: chosen ? 2.2 : node.isHidden ? 1.6 : 1,
    shapeProperties: node.isHidden ? { borderDashes: [5, 3], borderRadius: 14 } : { borderDashes: false, borderRadius: CORNER_RADIUS },
    color: { background: node.fill ?? fill, border: chosen ? theme.text : border },
    font: { color: ink, size, face: theme.font },
  };
}

function paintEdge(edge, styles, theme, spotlight, crowded) {
  const style = styles[edge.kind];
  const lit = spotlight.isLit(edge) && (!crowded || spotlight.chosen.length > 0);
  const chosen = spotlight.isChosen(edge);
  const faint = (edge.kind === "correct" ? 0.16 : 0.55) * (spotlight.chosen.length ? 0.5 : 1);
  return {
    ...edge,
    // vis-network keeps an old label when the new one is empty.
    label: edge.lags || " ",
    font: { size: edge.lags ? 13 : 0, color: lit ? theme.text : theme.faded, face: theme.font, strokeColor: theme.paper, strokeWidth: 5 },
    inCrowd: crowded && !lit,
    width: edge.width + (chosen ? 0.8 : 0),
    dashes: style.dashes.length ? style.dashes : false,
    color: { color: style[theme.shade], opacity: lit ? 1 : crowded ? faint : 0.22 },
    background: { enabled: chosen, color: theme.halo, size: 13, dashes: false },
  };
}

function legendSample(style, theme) {
  const space = "http://www.w3.org/2000/svg";
  const picture = document.createElementNS(space, "svg");
  const line = picture.appendChild(document.createElementNS(space, "path"));
  const looks = { stroke: style[theme.shade], "stroke-width": style.width + 0.4, "stroke-dasharray": style.dashes.join(" ") };
  for (const [name, value] of Object.entries({ d: "M2 6H33", "stroke-linecap": "round", ...looks })) {
    line.setAttribute(name, value);
  }
  return picture;
}
