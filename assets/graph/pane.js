// One vis-network canvas. It is told what to show, and changes only the nodes and edges that differ.

const CORNER_RADIUS = 9;

class Pane {
  constructor(parent) {
    this.element = element(parent, "div", "pane");
    this.title = element(this.element, "div", "title");
    this.canvas = element(this.element, "div", "canvas");
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.shown = new Map();
    this.network = new vis.Network(this.canvas, { nodes: this.nodes, edges: this.edges }, {
      physics: false,
      autoResize: false,
      layout: { improvedLayout: false, randomSeed: 0 },
      nodes: { chosen: false, margin: { top: 6, bottom: 6, left: 8, right: 8 }, shapeProperties: { borderRadius: CORNER_RADIUS } },
      edges: {
        chosen: false,
        smooth: false,
        arrowStrikethrough: false,
        color: { inherit: false },
        arrows: { to: { scaleFactor: 0.55 }, from: { scaleFactor: 0.55 } },
      },
      interaction: { hover: true, selectConnectedEdges: false, hoverConnectedEdges: false, zoomSpeed: 0.6 },
    });
    this.crowd = new Crowd(this.network);
    // vis-network's own tooltip names any edge nearby. This one names the nearest, which a click would select.
    this.tip = element(this.element, "div", "tip");
    this.network.on("hoverNode", ({ node, pointer }) => this.point(this.nodes.get(node).tip ?? "", pointer.DOM));
    this.network.on("hoverEdge", ({ edge, pointer }) => this.point(this.edges.get(edge).tip, pointer.DOM));
    for (const event of ["blurNode", "blurEdge", "dragStart", "click"]) this.network.on(event, () => this.point());
    this.element.onpointerleave = () => this.point();
  }

  point(text = "", at = null) {
    this.canvas.style.cursor = at ? "pointer" : "";
    this.tip.textContent = text;
    if (!at) return;
    const left = Math.min(at.x + 12, this.element.clientWidth - this.tip.offsetWidth - 4);
    const top = Math.max(at.y + this.canvas.offsetTop - this.tip.offsetHeight - 10, 4);
    Object.assign(this.tip.style, { left: `${left}px`, top: `${top}px` });
  }

  show(nodes, edges, crowd) {
    this.crowd.edges = [];
    const wanted = new Map([...nodes, ...edges].map((item) => [item.id, JSON.stringify(item)]));
    const isGone = (id) => !wanted.has(id);
    const isNew = (item) => this.shown.get(item.id) !== wanted.get(item.id);
    this.edges.remove(this.edges.getIds().filter(isGone));
    this.nodes.remove(this.nodes.getIds().filter(isGone));
    this.nodes.update(nodes.filter(isNew));
    this.edges.update(edges.filter(isNew));
    this.shown = wanted;
    this.crowd.edges = crowd;
    // The public redraw() paints at once, and would be followed by the frame that the updates asked for.
    this.network.body.emitter.emit("_requestRedraw");
  }

  resize() {
    this.network.setSize("100%", "100%");
  }

  // The names of the node or edge at a point of the canvas.
  namesAt(point) {
    const node = this.network.getNodeAt(point);
    if (node !== undefined) return [this.nodes.get(node).name];
    const id = this.network.getEdgeAt(point);
    const edge = id === undefined ? this.crowd.edgeAt(point) : this.edges.get(id);
    return edge?.ends.map((end) => this.nodes.get(end).name) ?? [];
  }

  camera() {
    return { position: this.network.getViewPosition(), scale: this.network.getScale() };
  }

  // The camera that shows every node, and the middle of every bowed edge.
  cameraForAll([left, top, right, bottom]) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = Math.min(1.2, (width - 16) / (right - left), (height - 16) / (bottom - top));
    return { position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale: Math.max(scale, 0.01) };
  }
}

// Names reach the page only through textContent and the canvas, so they stay text.
function element(parent, tag, className, text = "") {
  const made = parent.appendChild(document.createElement(tag));
  made.className = className;
  made.textContent = text;
  return made;
}
