// Draws a reel's present graph on a canvas. Thousands of SVG elements would not repaint in a frame.

const MARGIN = 14;
const LARGEST = 8;
const SMALLEST = 1.5;
const REACH = 18;
const LINE = 14;
const MOST_NAMED = 40;
const MOST_EDGES = 1200;
const ROOMY = 640;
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
    const columns = Map.groupBy(reel.nodes, ({ x }) => x);
    const tallest = Math.max(1, ...[...columns.values()].map((column) => column.length));
    // The targets' names stand in the left margin, where there is room for one.
    const longest = Math.max(0, ...reel.nodes.filter(({ covers }) => covers).map(({ name }) => this.pen.measureText(name).width));
    const gutter = this.width < ROOMY ? 0 : Math.max(0, Math.min(longest, this.width / 4) + MARGIN - this.width / columns.size / 2);
    const [across, down] = [this.width - 2 * MARGIN - gutter, this.height - 2 * MARGIN];
    this.points = reel.nodes.map(({ x, y }) => [MARGIN + gutter + x * across, MARGIN + y * down]);
    this.radius = Math.max(SMALLEST, Math.min(LARGEST, 0.3 * Math.min(across / columns.size, down / tallest)));
    this.sprites = [false, true].map((covers) => [1, 2, 3].map((status) => this.sprite(status, covers)));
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
    const isDense = present.reduce((sum, node) => sum + reel.imports[node].length, 0) > MOST_EDGES;
    const faint = Math.max(0.2, Math.min(0.5, 2.8 / Math.sqrt(present.length)));
    this.edges(present, colours.soft, faint, (upper) => (isDense ? this.nearest(upper) : reel.imports[upper]));
    this.edges(present, colours.accent, lit.size > 3 ? 0.3 : 0.7, (upper) => reel.imports[upper].filter((lower) => lit.has(upper) || lit.has(lower)));
    for (const node of present) {
      const sprite = this.sprites[Number(reel.nodes[node].covers)][reel.statuses[node] - 1];
      const [left, top] = this.points[node].map((n) => Math.round(n * devicePixelRatio - sprite.width / 2) / devicePixelRatio);
      pen.drawImage(sprite, left, top, sprite.width / devicePixelRatio, sprite.width / devicePixelRatio);
    }
    pen.strokeStyle = colours.ink;
    pen.lineWidth = 1.2;
    for (const node of new Set([...stressed, ...lit])) {
      pen.beginPath();
      pen.arc(...this.points[node], 1.4 * this.radius + 3, 0, 2 * Math.PI);
      pen.stroke();
    }
    const covering = this.width < ROOMY ? [] : present.filter((node) => reel.nodes[node].covers);
    this.names(new Set([...stressed, ...covering, ...(reel.nodes.length > MOST_NAMED ? [] : present)]));
  }

  /** All edges of a large graph would be a grey cloud, and slow. So a node keeps its shortest. */
  nearest(upper) {
    const [x, y] = this.points[upper];
    const distance = (node) => Math.hypot(this.points[node][0] - x, this.points[node][1] - y);
    return this.reel.imports[upper].toSorted((a, b) => distance(a) - distance(b)).slice(0, 1);
  }

  edges(present, colour, opacity, lowerOf) {
    const { pen, points } = this;
    Object.assign(pen, { strokeStyle: colour, globalAlpha: opacity, lineWidth: 1 / devicePixelRatio });
    for (const upper of present) {
      for (const lower of lowerOf(upper)) {
        pen.beginPath();
        pen.moveTo(...points[upper]);
        pen.lineTo(...points[lower]);
        pen.stroke();
      }
    }
    pen.globalAlpha = 1;
  }

  /** A dot, drawn once. It is full, half full or empty, so that colour is not the only cue. */
  sprite(status, covers) {
    const { colours } = this;
    const r = covers ? 1.4 * this.radius + 1 : this.radius;
    const half = Math.ceil((r + 2) * devicePixelRatio);
    const sprite = Object.assign(document.createElement("canvas"), { width: 2 * half, height: 2 * half });
    const pen = sprite.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, half, half);
    const outline = (turn) => {
      pen.beginPath();
      if (covers) for (let n = 0; n <= 4 * turn; n++) pen.lineTo(-r * Math.sin((n * Math.PI) / 2), r * Math.cos((n * Math.PI) / 2));
      else pen.arc(0, 0, r, Math.PI / 2, Math.PI / 2 + 2 * Math.PI * turn);
      pen.closePath();
    };
    const colour = colours[COLOURS[status]];
    Object.assign(pen, { strokeStyle: colour, fillStyle: status === 1 ? colour : colours.raised, lineWidth: Math.min(1.6, this.radius / 2) });
    outline(1);
    pen.fill();
    if (status > 1) pen.stroke();
    pen.fillStyle = colour;
    outline(0.5);
    if (status === 2) pen.fill();
    return sprite;
  }

  /** As many as fit without overlapping, the first ones first. */
  names(nodes) {
    const { pen, colours } = this;
    const taken = [];
    Object.assign(pen, { fillStyle: colours.ink, strokeStyle: colours.raised, lineWidth: 4, lineJoin: "round" });
    for (const node of nodes) {
      const { name } = this.reel.nodes[node];
      const { width } = pen.measureText(name);
      const [x, y] = this.points[node];
      const away = 1.4 * this.radius + 7;
      const isBeside = this.reel.nodes[node].covers && x - away - width > 0;
      const left = isBeside ? x - away - width : Math.max(3, Math.min(x - width / 2, this.width - width - 3));
      const top = isBeside ? y + 4 : Math.max(LINE, y - away);
      if (taken.some((box) => Math.abs(box.top - top) < LINE && box.left < left + width + 6 && left < box.right + 6)) continue;
      taken.push({ top, left, right: left + width });
      pen.strokeText(name, left, top);
      pen.fillText(name, left, top);
    }
  }
}
