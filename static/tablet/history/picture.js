// Draws a reel's present graph on a canvas. Thousands of SVG elements would not repaint in a frame.

const MARGIN = 14;
const LARGEST = 8;
const SMALLEST = 1.5;
const REACH = 18;
const LINE = 14;
const MOST_NAMED = 40;
const COLOURS = ["raised", "calm", "warn", "bad", "ink", "soft", "accent"];

export class Picture {
  pointed = -1;

  constructor(canvas, reel) {
    Object.assign(this, { canvas, reel, pen: canvas.getContext("2d") });
  }

  /** After a change of size or of colour scheme. */
  measure() {
    const { canvas, reel } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.colours = {};
    for (const name of COLOURS) {
      canvas.style.color = `var(--${name})`;
      this.colours[name] = getComputedStyle(canvas).color;
    }
    this.pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    const [across, down] = [this.width - 2 * MARGIN, this.height - 2 * MARGIN];
    this.points = reel.nodes.map(({ x, y }) => [MARGIN + x * across, MARGIN + y * down]);
    const columns = Map.groupBy(reel.nodes, ({ x }) => x);
    const tallest = Math.max(1, ...[...columns.values()].map((column) => column.length));
    this.radius = Math.max(SMALLEST, Math.min(LARGEST, 0.3 * Math.min(across / columns.size, down / tallest)));
  }

  nodeAt(x, y) {
    let [nearest, least] = [-1, REACH];
    this.points.forEach((point, node) => {
      const distance = Math.hypot(point[0] - x, point[1] - y);
      if (this.reel.statuses[node] && distance < least) [nearest, least] = [node, distance];
    });
    return nearest;
  }

  draw() {
    const { pen, reel, colours } = this;
    const present = [...reel.statuses.keys()].filter((node) => reel.statuses[node]);
    const touched = reel.frame.touched.map(([node]) => node).filter((node) => reel.statuses[node]);
    const stressed = touched.length > MOST_NAMED ? [] : touched;
    const lit = new Set(reel.statuses[this.pointed] ? [this.pointed] : stressed);
    pen.clearRect(0, 0, this.width, this.height);
    this.edges(present, colours.soft, Math.max(0.07, Math.min(0.5, 2.8 / Math.sqrt(present.length))), () => true);
    this.edges(present, colours.accent, lit.size > 3 ? 0.3 : 0.7, (upper, lower) => lit.has(upper) || lit.has(lower));
    for (const node of present) this.dot(node);
    pen.strokeStyle = colours.ink;
    pen.lineWidth = 1.2;
    for (const node of new Set([...stressed, ...lit])) {
      pen.beginPath();
      pen.arc(...this.points[node], 1.4 * this.radius + 3, 0, 2 * Math.PI);
      pen.stroke();
    }
    const covering = present.filter((node) => reel.nodes[node].covers);
    this.names(new Set([...stressed, ...covering, ...(reel.nodes.length > MOST_NAMED ? [] : present)]));
  }

  edges(present, colour, opacity, isWanted) {
    const { pen, points } = this;
    Object.assign(pen, { strokeStyle: colour, globalAlpha: opacity, lineWidth: 1 / devicePixelRatio });
    for (const upper of present) {
      // One path for all would cross itself, and take far longer to fill.
      for (const lower of this.reel.imports[upper]) {
        if (!isWanted(upper, lower)) continue;
        pen.beginPath();
        pen.moveTo(...points[upper]);
        pen.lineTo(...points[lower]);
        pen.stroke();
      }
    }
    pen.globalAlpha = 1;
  }

  /** Full, half full or empty, so that colour is not the only cue. */
  dot(node) {
    const { pen, colours } = this;
    const [x, y] = this.points[node];
    const status = this.reel.statuses[node];
    const { covers } = this.reel.nodes[node];
    const r = covers ? 1.4 * this.radius + 1 : this.radius;
    const outline = (turn) => {
      pen.beginPath();
      if (covers) for (let n = 0; n <= 4 * turn; n++) pen.lineTo(x - r * Math.sin((n * Math.PI) / 2), y + r * Math.cos((n * Math.PI) / 2));
      else pen.arc(x, y, r, Math.PI / 2, Math.PI / 2 + 2 * Math.PI * turn);
      pen.closePath();
    };
    const colour = colours[COLOURS[status]];
    Object.assign(pen, { strokeStyle: colour, fillStyle: status === 1 ? colour : colours.raised, lineWidth: Math.min(1.6, this.radius / 2) });
    outline(1);
    pen.fill();
    if (status > 1) pen.stroke();
    if (status !== 2) return;
    pen.fillStyle = colour;
    outline(0.5);
    pen.fill();
  }

  /** As many as fit without overlapping, the first ones first. */
  names(nodes) {
    const { pen, colours } = this;
    const taken = [];
    Object.assign(pen, { fillStyle: colours.ink, strokeStyle: colours.raised, lineWidth: 4, lineJoin: "round" });
    for (const node of nodes) {
      const { name } = this.reel.nodes[node];
      const { width } = pen.measureText(name);
      const left = Math.max(3, Math.min(this.points[node][0] - width / 2, this.width - width - 3));
      const top = Math.max(LINE, this.points[node][1] - 1.4 * this.radius - 7);
      if (taken.some((box) => Math.abs(box.top - top) < LINE && box.left < left + width + 6 && left < box.right + 6)) continue;
      taken.push({ top, left, right: left + width });
      pen.strokeText(name, left, top);
      pen.fillText(name, left, top);
    }
  }
}
