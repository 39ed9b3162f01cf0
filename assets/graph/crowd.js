// Thousands of edges, painted straight onto the canvas. vis-network would take a second just to set them up.

const CROWDED_EDGES = 600;
const DETAIL_SCALE = 0.45;

class Crowd {
  constructor(network) {
    this.network = network;
    this.edges = [];
    network.on("beforeDrawing", (context) => this.edges.length && this.paint(context));
  }

  // Once the user has zoomed in, edges get their dashes and arrowheads, and those that only pass by are left out.
  paint(context) {
    const at = this.network.getPositions();
    const detailed = this.network.getScale() > DETAIL_SCALE;
    context.save();
    context.lineCap = "round";
    for (const { ends, arrows, width, dashes, color } of this.inView(at)) {
      const [from, to] = ends.map((end) => at[end]);
      context.strokeStyle = context.fillStyle = color.color;
      context.globalAlpha = color.opacity * (detailed ? 1.5 : 1);
      context.lineWidth = width;
      if (detailed) context.setLineDash(dashes || []);
      context.beginPath();
      context.moveTo(from.x, from.y);
      context.lineTo(to.x, to.y);
      context.stroke();
      if (detailed && (arrows.to || arrows.from)) paintHead(context, from, to, this.network.getBoundingBox(ends[1]));
    }
    context.restore();
  }

  inView(at) {
    if (this.network.getScale() <= DETAIL_SCALE) return this.edges;
    const [corner, middle] = [this.network.DOMtoCanvas({ x: 0, y: 0 }), this.network.getViewPosition()];
    const isSeen = (end) => ["x", "y"].every((axis) => Math.abs(at[end][axis] - middle[axis]) < middle[axis] - corner[axis]);
    return this.edges.filter((edge) => edge.ends.some(isSeen));
  }

  // The edge nearest to a point of the canvas, within a few pixels.
  edgeAt(point) {
    const at = this.network.getPositions();
    const { x, y } = this.network.DOMtoCanvas(point);
    let [nearest, least] = [undefined, 6 / this.network.getScale()];
    for (const edge of this.inView(at)) {
      const [from, to] = edge.ends.map((end) => at[end]);
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const along = Math.min(1, Math.max(0, ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy)));
      const distance = Math.hypot(from.x + along * dx - x, from.y + along * dy - y);
      if (distance < least) [nearest, least] = [edge, distance];
    }
    return nearest;
  }
}

function paintHead(context, from, to, box) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
  // The bounding box includes a margin of the corners' radius.
  const gap = Math.min((box.right - to.x - CORNER_RADIUS) / Math.abs(dx), (box.bottom - to.y - CORNER_RADIUS) / Math.abs(dy));
  const [x, y] = [to.x - gap * dx, to.y - gap * dy];
  context.beginPath();
  context.moveTo(x, y);
  for (const side of [-4, 4]) context.lineTo(x - 11 * dx - side * dy, y - 11 * dy + side * dx);
  context.fill();
}
