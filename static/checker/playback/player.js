// One clock for every row of a race. The rows come from the server, modelled or measured, and may
// be replaced at any moment: by another mix, or by a later state of a check that is under way.

import { remember } from "../../trellis_web/navigation.js";
import { Ring } from "./ring.js";
import { accelerating, spell, steady } from "./scale.js";

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const STEP_MS = 1000;
// This browser may share its cores with the check that is being timed.
const LIVE_STEP_MS = 100;
const STEADY_UP_TO = 5;
const KEY_STEPS = { ArrowLeft: -0.01, ArrowDown: -0.01, ArrowRight: 0.01, ArrowUp: 0.01 };

export class Player {
  time = 0;
  playing = false;

  constructor(root) {
    this.root = root;
    this.words = JSON.parse(root.querySelector("[data-words]").dataset.words);
    const parts = ".play .skip-ahead .clock .rate .pace .speed [type=range] .axis".split(" ");
    [this.button, this.skip, this.clock, this.rate, this.pace, this.speed, this.range, this.axis] =
      parts.map((part) => root.querySelector(part));

    this.button.onclick = () => this.toggle();
    this.skip.onclick = () => this.stopAt(this.ends.find((end) => end > this.time) ?? 0);
    this.range.oninput = () => this.seek(this.scale.time(this.range.value / this.range.max));
    this.range.onchange = () => this.keep();
    this.range.onkeydown = (event) => this.onKey(event);
    this.pace.onchange = () => {
      this.paceChosen = true;
      this.rescale();
    };
    this.speed.onchange = () => this.draw();
    this.observer = new MutationObserver(() => this.load());
    this.observer.observe(root, { childList: true });

    this.load();
    const asked = Number.parseFloat(new URL(location).searchParams.get("t"));
    this.kept = asked >= 0;
    if (this.kept) this.seek(asked);
    else if (this.alive) this.play(this.head, true);
    else if (reducedMotion.matches) this.seek(this.ends[0] ?? 0);
    else this.play(0);
  }

  close() {
    this.observer.disconnect();
    cancelAnimationFrame(this.frame);
  }

  /** The present moment of a check that is under way. */
  get head() {
    return this.live ? this.live.seconds + (performance.now() - this.loaded) / 1000 : this.time;
  }

  load() {
    const wasAlive = this.alive;
    const wasAtEnd = this.following || (this.time > 0 && this.time === this.scale.end);
    this.rows = [...this.root.querySelectorAll("[data-timeline]")].map((element) => {
      const timeline = JSON.parse(element.dataset.timeline);
      const rings = timeline.levels.map((level, index) => new Ring(level, index + 1, timeline, this.words));
      element.querySelector(".rings").replaceChildren(...rings.map((ring) => ring.labelled));
      element.style.setProperty("--levels", Math.min(rings.length, 12));
      return { element, rings, ...timeline };
    });
    this.strips = this.root.querySelectorAll("[data-seconds]");
    this.loaded = performance.now();
    this.alive = Boolean(this.root.querySelector("[data-alive]"));
    this.live = this.rows.find((row) => row.live);
    const ends = this.rows.filter((row) => !row.live && row.seconds).map((row) => row.seconds);
    this.ends = ends.sort((a, b) => a - b);
    if (!this.paceChosen) {
      const spread = !this.alive && ends.at(-1) / ends[0] > STEADY_UP_TO;
      this.pace.value = spread ? "accelerating" : "steady";
    }
    if (this.following) this.time = this.head;
    this.rescale();
    // A mix that joins a race which has run out would have nothing to show.
    if (wasAtEnd && !wasAlive && !this.kept && !reducedMotion.matches) this.play(0);
    else if (wasAtEnd && !this.alive) this.seek(Infinity);
    // A new mix comes with a new address.
    if (this.kept && !this.alive) this.keep();
  }

  rescale() {
    // A live scale grows in leaps, so that its marks stand still.
    const room = this.live ? 2 ** Math.ceil(Math.log2(this.head + 5)) : 0;
    const end = Math.max(this.ends.at(-1) ?? 0, room) || 1;
    this.scale = this.pace.value === "steady" ? steady(end) : accelerating(end, this.ends[0] ?? end);
    this.time = Math.min(this.time, end);

    const marks = [];
    let last = 0;
    for (const time of this.scale.marks) {
      const place = this.scale.place(time);
      if ((place - last) * this.axis.clientWidth < 58 || place > 0.97) continue;
      marks.push(mark("span", (last = place), spell(time, this.words).replace(/\.0| 0 \S+$/, "")));
    }
    this.axis.replaceChildren(...marks, ...this.ends.map((time) => mark("i", this.scale.place(time))));
    this.draw();
  }

  toggle() {
    if (this.playing) return this.stopAt(this.time);
    this.kept = false;
    remember("t", "");
    this.play(this.time >= this.scale.end ? 0 : this.time);
  }

  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === " ") this.toggle();
    else if (event.key in KEY_STEPS) {
      const place = this.scale.place(this.time) + KEY_STEPS[event.key];
      this.seek(this.scale.time(Math.max(0, place)));
      this.keep();
    } else return;
    event.preventDefault();
  }

  seek(time) {
    cancelAnimationFrame(this.frame);
    this.playing = this.following = false;
    this.time = Math.min(time, this.live ? this.head : Infinity, this.scale.end);
    this.draw();
  }

  stopAt(time) {
    this.seek(time);
    this.keep();
  }

  /** Browsers limit how often the address may change, and a held key would pass that. */
  keep() {
    this.kept = true;
    clearTimeout(this.keeping);
    const seconds = Math.ceil(this.time * 1000) / 1000;
    this.keeping = setTimeout(() => this.root.isConnected && !this.playing && remember("t", `${seconds}`), 150);
  }

  play(from, following = false) {
    cancelAnimationFrame(this.frame);
    this.time = from;
    this.playing = true;
    this.following = following;
    let before = performance.now();
    const tick = () => {
      const passed = performance.now() - before;
      if (passed >= (reducedMotion.matches ? STEP_MS : this.following ? LIVE_STEP_MS : 0)) {
        before += passed;
        // A tab in the background gets no frames, and should not come back to a finished race.
        this.advance(Math.min(passed, STEP_MS) / 1000);
      }
      if (this.playing) this.frame = requestAnimationFrame(tick);
    };
    this.frame = requestAnimationFrame(tick);
    this.draw();
  }

  advance(seconds) {
    const { scale } = this;
    const next = scale.time(scale.place(this.time) + (seconds * this.speed.value) / scale.show);
    this.following ||= Boolean(this.live) && next >= this.head;
    this.time = this.following ? this.head : Math.min(next, scale.end);
    this.playing = this.following || this.time < scale.end;
    this.draw();
  }

  draw() {
    const { time, scale, words } = this;
    for (const row of this.rows) {
      row.rings.forEach((ring) => ring.draw(row.live ? Math.min(time, this.head) : time));
      row.element.classList.toggle("over", !row.live && row.seconds > 0 && time >= row.seconds);
    }
    for (const strip of this.strips) strip.style.setProperty("--at", Math.min(1, time / strip.dataset.seconds));

    const place = scale.place(time);
    this.range.value = place * this.range.max;
    this.range.style.setProperty("--at", place);
    // A screen reader would read out every frame.
    this.range.ariaValueText = this.playing ? words.playing : spell(time, words);
    write(this.clock, spell(time, words));
    write(this.button, this.playing ? words.pause : time >= scale.end ? words.again : words.play);
    write(this.skip, this.ends.some((end) => end > time) ? words.next : words.rewind);
    const rate = (scale.rate(time) * this.speed.value) / scale.show;
    const pace = Math.abs(rate - 1) < 0.005 ? words.real : words.rate.replace("{rate}", (+rate.toPrecision(2)).toLocaleString("en"));
    write(this.rate, this.following ? words.live : pace);
    this.root.dataset.time = time;
  }
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function mark(tag, place, textContent = "") {
  const element = Object.assign(document.createElement(tag), { textContent });
  element.style.left = `${100 * place}%`;
  return element;
}
