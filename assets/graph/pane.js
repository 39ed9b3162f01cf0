// One vis-network canvas. It is told what to show, and changes only the nodes and edges that differ.

const CROWDED_EDGES = 600;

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
      nodes: { chosen: false, margin: { top: 6, bottom: 6, left: 8, right: 8 }, shapeProperties: { borderRadius: 9 } },
      edges: {
        chosen: false,
        smooth: false,
        arrowStrikethrough: false,
        color: { inherit: false },
        arrows: { to: { scaleFactor: 0.55 }, from: { scaleFactor: 0.55 } },
      },
      interaction: { selectConnectedEdges: false, hoverConnectedEdges: false, tooltipDelay: 250, zoomSpeed: 0.6 },
    });
    for (const [event, cursor] of [["hover", "pointer"], ["blur", ""]]) {
      for (const part of ["Node", "Edge"]) this.network.on(event + part, () => (this.canvas.style.cursor = cursor));
    }
  }

  show(nodes, edges, crowded) {
    if (crowded !== this.crowded) {
      this.network.setOptions({ interaction: { hover: !crowded, hideEdgesOnDrag: crowded, hideEdgesOnZoom: crowded } });
      this.crowded = crowded;
    }
    const wanted = new Map([...nodes, ...edges].map((item) => [item.id, JSON.stringify(item)]));
    const isGone = (id) => !wanted.has(id);
    const isNew = (item) => this.shown.get(item.id) !== wanted.get(item.id);
    this.edges.remove(this.edges.getIds().filter(isGone));
    this.nodes.remove(this.nodes.getIds().filter(isGone));
    this.nodes.update(nodes.filter(isNew));
    this.edges.update(edges.filter(isNew));
    this.shown = wanted;
  }

  resize() {
    this.network.setSize("100%", "100%");
  }

  // The names of the node or edge at a point of the canvas.
  namesAt(point) {
    const node = this.network.getNodeAt(point);
    if (node !== undefined) return [this.nodes.get(node).name];
    const edge = this.network.getEdgeAt(point);
    return edge === undefined ? [] : this.edges.get(edge).ends.map((end) => this.nodes.get(end).name);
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
