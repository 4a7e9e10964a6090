// Keeps a run's page live. The websocket brings the transcript, from a cursor, and says when to fetch the rest.

import { setMath } from "../tablet/math.js";
import { follow } from "../trellis_web/live.js";
import { morph } from "./morph.js";
import { Transcript } from "./transcript.js";

const CALM_MS = 700;
const GROWTH_MS = 5000;
const LEGIBLE = 0.62;

customElements.define(
  "live-run",
  class extends HTMLElement {
    connectedCallback() {
      this.stamp = this.getAttribute("stamp");
      this.cursor = this.getAttribute("cursor");
      const box = this.querySelector("#transcript");
      this.transcript = box && new Transcript(box, this.querySelector("#newest"));
      // The wheel scrolls the page even over the graph, which zooms only with Control or a pinch.
      this.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), { capture: true });
      this.addEventListener("htmx:beforeOnLoad", (event) => this.onAnswer(event));
      queueMicrotask(() => showWhole(this.querySelector("graph-view")));
      const path = () => `${this.getAttribute("socket")}?after=${this.cursor}`;
      if (this.isConnected) this.stop = follow(path, (data) => this.hear(JSON.parse(data)));
      // The lanes grow while nothing happens.
      this.timer = setInterval(() => document.hidden || !this.querySelector("[data-moving]") || this.renew(), GROWTH_MS);
    }

    disconnectedCallback() {
      clearInterval(this.timer);
      this.stop?.();
    }

    hear({ stamp, cursor, pieces }) {
      this.transcript?.add(pieces);
      this.cursor = cursor;
      if (stamp !== this.stamp) this.renew();
    }

    onAnswer({ target: form, detail: { xhr, requestConfig } }) {
      if (!xhr.getResponseHeader("Trellis-Recorded")) return;
      const area = form.querySelector("textarea");
      if (area && area.value === requestConfig.parameters.comment) area.value = "";
      form.closest("details")?.removeAttribute("open");
      this.renew();
    }

    /** One request at a time, with a rest after each, however fast the run goes. */
    async renew() {
      this.isStale = true;
      if (this.isRenewing) return;
      this.isRenewing = true;
      while (this.isStale && this.isConnected) {
        this.isStale = false;
        if (!(await this.fetchPage())) this.isStale = true;
        await new Promise((resolve) => setTimeout(resolve, document.hidden ? 10 * CALM_MS : CALM_MS));
      }
      this.isRenewing = false;
    }

    /** Gives false if it is worth trying again. */
    async fetchPage() {
      const text = await fetch(location.href, { headers: { "Trellis-Live": "1" } })
        .then((response) => response.text())
        .catch(() => null);
      if (text === null) return !document.getElementById("adrift").hidden;
      const page = new DOMParser().parseFromString(text, "text/html");
      const wanted = page.querySelector("live-run");
      if (!wanted || !this.isConnected) return true;

      const anchor = this.anchor();
      const top = anchor?.getBoundingClientRect().top;
      const added = [];
      const graph = this.querySelector("graph-view");
      const isWhole = morph(this.querySelector("#run"), wanted.querySelector("#run"), added);
      for (const element of added) htmx.process(element);
      if (this.querySelector("graph-view") !== graph) showWhole(this.querySelector("graph-view"));
      setMath(this);
      if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
      document.title = page.title;
      this.stamp = wanted.getAttribute("stamp");
      return isWhole;
    }

    /** What must not move on the screen when something above it grows: the field in use, or the first thing in view. */
    anchor() {
      const isInView = (element) => {
        const { top, height } = element.getBoundingClientRect();
        return height > 0 && top >= 0 && top < innerHeight;
      };
      if (!scrollY) return null;
      const field = this.querySelector(":is(textarea, input):focus");
      return field && isInView(field) ? field : [...this.querySelectorAll("section[id], .folded-row, li[id]")].find(isInView);
    }
  },
);

// The viewer would centre on the active node, and so move in every cycle. A graph that fits stays still.
function showWhole(graph) {
  if (graph?.fitted >= LEGIBLE && !/[?&](view|find)=/.test(location.search)) graph.fit();
}
