// Shows other people's decisions as they are made. Only the parts that the server marks are ever
// replaced, and no field is among them. What is being judged never changes under a reader's eyes:
// that gets a notice.

import { setMath } from "../tablet/math.js";
import { follow } from "../trellis_web/live.js";

customElements.define(
  "live-review",
  class extends HTMLElement {
    turn = 0;

    connectedCallback() {
      if (!this.isConnected) return;
      this.stop = follow(() => this.getAttribute("socket"), () => this.renew());
      // An answer to our own decision is newer than any page that was asked for before it.
      this.onAnswer ??= ({ detail }) => detail.requestConfig.verb === "post" && this.renew();
      document.addEventListener("htmx:beforeOnLoad", this.onAnswer);
    }

    disconnectedCallback() {
      this.stop?.();
      document.removeEventListener("htmx:beforeOnLoad", this.onAnswer);
    }

    async renew() {
      const turn = ++this.turn;
      const response = await fetch(this.querySelector("a").href).catch(() => null);
      const text = await response?.text();
      if (!text || turn !== this.turn || !this.isConnected) return;
      const page = new DOMParser().parseFromString(text, "text/html");
      const isOutrun = page.querySelector("live-review")?.getAttribute("pin") !== this.getAttribute("pin");
      this.querySelector(".outrun").hidden = !isOutrun;
      if (isOutrun) return;
      for (const part of page.querySelectorAll("[data-stamp]")) {
        const shown = document.getElementById(part.id);
        if (!shown || shown.dataset.stamp === part.dataset.stamp) continue;
        const panel = part.closest(".panel");
        if (panel) shown.closest(".panel").className = panel.className;
        const opened = [...shown.querySelectorAll("details[open] > summary")].map((s) => s.textContent);
        for (const summary of part.querySelectorAll("summary")) {
          summary.parentElement.open ||= opened.includes(summary.textContent);
        }
        shown.replaceWith(part);
        htmx.process(part);
        setMath(part);
      }
    }
  },
);
