// One level: a dashed outline, then an arc for each step in turn, then a disc.

const SIGNS = { rejected: "✕", undecided: "?" };

export class Ring {
  constructor(level, number, timeline, words) {
    this.words = words;
    this.level = level;
    this.number = number;
    const going = timeline.live && !level.verdict;
    // The step that a live check is in has no end yet.
    this.course = level.course.map(([step, start, end]) => {
      return { step, start, end: going && end >= timeline.seconds ? Infinity : end };
    });
    // Nor is its length known, so it is drawn against that of the last level to end.
    const last = timeline.levels.findLast(({ verdict }) => verdict);
    this.expected = last ? last.course.reduce((sum, [, start, end]) => sum + end - start, 0) : 0;

    this.element = shape("svg", { class: "ring", viewBox: "-20 -20 40 40", role: "img" });
    this.title = shape("title");
    this.arcs = this.course.map(({ step }) => shape("circle", { class: "arc", r: 15.5, pathLength: 1, "data-step": step }));
    this.text = shape("text");
    const outline = shape("circle", { class: "outline", r: 15.5, pathLength: 48 });
    this.element.append(this.title, outline, ...this.arcs, shape("circle", { class: "disc", r: 18 }), this.text);
    this.labelled = Object.assign(document.createElement("span"), { className: "level" });
    // The levels of a chain tend to share a namespace, which is all that there would be room for.
    const textContent = level.name.split(".").at(-1);
    const label = Object.assign(document.createElement("small"), { textContent, title: level.name, ariaHidden: true });
    this.labelled.append(this.element, label);
  }

  draw(time) {
    const { name, verdict, ended } = this.level;
    const over = verdict && time >= ended;
    const current = this.course.findLast(({ start }) => start <= time && time > 0);
    const state = over ? verdict : current ? "running" : "pending";
    const step = state === "running" ? current.step : "";
    if (state !== this.state || step !== this.step) {
      Object.assign(this, { state, step });
      Object.assign(this.element.dataset, { state, step });
      this.title.textContent = `${name}: ${this.words[step || state]}`;
      this.text.textContent = SIGNS[state] ?? this.number;
    } else if (state !== "running") {
      return;
    }

    const lengthAt = (at) => this.course.map(({ start, end }) => Math.max(0, Math.min(at, end) - start));
    const sum = (lengths) => lengths.reduce((a, b) => a + b, 0);
    const done = lengthAt(time);
    const whole = verdict ? sum(lengthAt(Infinity)) : Math.max(this.expected, sum(done) * 1.15 + 5);
    let offset = 0;
    done.forEach((seconds, index) => {
      const share = seconds / (whole || 1);
      this.arcs[index].setAttribute("stroke-dasharray", `${share} 2`);
      this.arcs[index].setAttribute("stroke-dashoffset", -offset);
      offset += share;
    });
  }
}

function shape(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
