// The graph view: panes that zoom, drag and select together, under a legend that filters.

const views = new WeakMap();

// An edit redraws the buttons at once, so the second half of a double click would press whichever comes in its place.
let justEdited = false;
addEventListener("click", (event) => {
  if (event.detail > 1 && justEdited) event.stopPropagation();
  else justEdited = Boolean(event.target.closest?.('[class*="st-key-graph-edit"]'));
}, true);

export default function ({ parentElement, data, setTriggerValue }) {
  // The script loads in the background, and by then the user may have left the page.
  if (!parentElement.isConnected) return;
  if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
  views.get(parentElement).update(data, setTriggerValue);
}

class View {
  constructor(parent) {
    this.root = element(parent, "div", "graph-view");
    this.root.view = this;
    const bar = element(this.root, "div", "bar");
    this.legend = element(bar, "div", "legend");
    this.addTools(element(bar, "div", "tools"));
    this.stage = element(this.root, "div", "stage");
    this.hint = element(this.root, "div", "hint", "Hold Ctrl or ⌘ and scroll to zoom");
    this.panes = [];
    this.hidden = new Set();
    this.stage.addEventListener("wheel", (event) => this.letPageScroll(event), { capture: true, passive: true });
    // A change of theme changes the text colour, which the style sheet turns into this event.
    this.root.addEventListener("transitionend", (event) => event.target === this.root && this.paint());
    new ResizeObserver(() => this.resize()).observe(this.stage);
    document.fonts.ready.then(() => this.panes.forEach((pane) => pane.network.redraw()));
  }

  addTools(tools) {
    const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen());
    for (const [text, label, act] of [
      ["−", "Zoom out", () => this.zoom(1 / 1.3)],
      ["+", "Zoom in", () => this.zoom(1.3)],
      ["Fit", "Fit the graph", () => this.fit()],
      ["Tidy", "Lay the graph out again", () => this.send("tidy")],
      ["⤢", "Full screen", fullScreen],
    ]) {
      const button = element(tools, "button", text === "Tidy" ? "needs-page" : "", text);
      button.title = button.ariaLabel = label;
      button.onclick = act;
    }
  }

  update(data, send) {
    const before = this.data;
    const same = (field) => before && JSON.stringify(before[field]) === JSON.stringify(data[field]);
    const unchanged = same("version") && same("selected") && same("evidence") && same("switchedOff");
    this.send = (event, ...values) => data.reports && send(event, { arguments: values });
    if (!same("selected")) this.selected = data.selected;
    if (!same("switchedOff")) this.hidden = new Set(data.switchedOff);
    this.evidence = data.evidence;
    if (unchanged) return;
    const reframed = !same("frame");
    this.data = data;
    this.root.classList.toggle("reports", data.reports);
    this.root.classList.toggle("bare", !data.legend.length);
    this.stage.style.setProperty("--height", `${data.height}px`);
    if (this.panes.length !== data.panes.length) this.buildPanes();
    this.paint();
    if (reframed) this.fit();
    // The panes have asked for the next frame too, and are painted first.
    requestAnimationFrame(() => (this.root.dataset.drawn = data.version));
  }

  buildPanes() {
    this.panes.forEach((pane) => pane.network.destroy());
    this.stage.replaceChildren();
    this.panes = this.data.panes.map(() => new Pane(this.stage));
    for (const pane of this.panes) {
      pane.resize();
      pane.network.on("click", ({ pointer }) => this.select(pane.namesAt(pointer.DOM)));
      pane.network.on("zoom", () => this.follow(pane));
      pane.network.on("dragging", ({ nodes }) => (nodes.length ? this.drag(pane, nodes[0]) : this.follow(pane)));
      pane.network.on("dragEnd", ({ nodes }) => (nodes.length ? this.drop(pane, nodes[0]) : this.follow(pane)));
    }
  }

  paint() {
    const { data } = this;
    const theme = readTheme(this.root);
    const spotlight = new Spotlight(data, this.selected, this.evidence);
    const crowded = data.panes.some((pane) => pane.edges.length > CROWDED_EDGES);
    const nodes = data.nodes.map((node) => paintNode(node, data.styles, theme, spotlight, data.fontSize, crowded));
    const isShown = (edge) => !this.hidden.has(edge.kind) || !data.legend.some((entry) => entry.kind === edge.kind);
    this.root.dataset.shade = theme.shade;
    this.panes.forEach((pane, i) => {
      const { title, edges, summary } = data.panes[i];
      pane.title.textContent = title;
      Object.assign(pane.canvas, { role: "img", ariaLabel: summary });
      const painted = edges.filter(isShown).map((edge) => paintEdge(edge, data.styles, theme, spotlight, crowded));
      const acting = new Set(painted.map((edge) => edge.ends[0]));
      const present = nodes.filter((node) => !node.isHidden || acting.has(node.id));
      pane.show(present, painted.filter((edge) => !edge.inCrowd), painted.filter((edge) => edge.inCrowd));
    });
    this.paintLegend(theme);
  }

  paintLegend(theme) {
    const focused = [...this.legend.children].indexOf(this.root.getRootNode().activeElement);
    this.legend.replaceChildren();
    for (const { kind, label, meaning, count } of this.data.legend) {
      const button = element(this.legend, "button", count ? "" : "none");
      button.append(legendSample(this.data.styles[kind], theme));
      element(button, "b", "", count.toLocaleString("en"));
      button.append(` ${label}`);
      button.title = `${meaning} Click to hide or show.`;
      button.ariaPressed = !this.hidden.has(kind);
      button.onclick = () => {
        if (!this.hidden.delete(kind)) this.hidden.add(kind);
        this.send("filter", [...this.hidden]);
        this.paint();
      };
    }
    this.legend.children[focused]?.focus();
  }

  select(names) {
    if (!names.length && !this.selected.length) return;
    this.send("select", names);
    [this.selected, this.evidence] = [names, []];
    this.paint();
  }

  drag(leader, id) {
    const { x, y } = leader.network.getPosition(id);
    for (const pane of this.panes) if (pane !== leader && pane.nodes.get(id)) pane.network.moveNode(id, x, y);
    return Object.assign(this.data.nodes[id], { x, y });
  }

  drop(leader, id) {
    const { name, x, y } = this.drag(leader, id);
    this.steered = true;
    this.send("move", name, x, y);
  }

  follow(leader) {
    this.steered = true;
    for (const pane of this.panes) if (pane !== leader) pane.network.moveTo(leader.camera());
  }

  zoom(factor) {
    const camera = this.panes[0].camera();
    this.panes[0].network.moveTo({ ...camera, scale: camera.scale * factor });
    this.follow(this.panes[0]);
  }

  fit() {
    this.steered = false;
    for (const pane of this.panes) pane.network.moveTo(pane.cameraForAll(this.data.bounds));
  }

  resize() {
    if (!this.stage.clientWidth) return;
    const camera = this.panes[0].camera();
    for (const pane of this.panes) pane.resize();
    if (this.steered) this.panes.forEach((pane) => pane.network.moveTo(camera));
    else this.fit();
  }

  // The picture fills most of the window, so the plain wheel has to keep scrolling the page.
  letPageScroll(event) {
    if (event.ctrlKey || event.metaKey || document.fullscreenElement) return;
    event.stopPropagation();
    this.hint.animate({ opacity: [1, 1, 0] }, 1200);
  }
}
