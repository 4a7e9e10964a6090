// Follows a job's numbered events. After a broken connection it goes on from the last that it saw.

import { follow } from "./live.js";

const LOG_LINES = 2000;

customElements.define(
  "job-progress",
  class extends HTMLElement {
    cursor = 0;

    connectedCallback() {
      if (!this.isConnected) return;
      const path = () => `/ws/jobs/${this.getAttribute("job")}/?after=${this.cursor}`;
      this.stop = follow(path, (data) => JSON.parse(data).forEach((event) => this.show(event)));
    }

    disconnectedCallback() {
      this.stop?.();
    }

    show(event) {
      this.cursor = event.number;
      const [steps, bar, log] = [".steps", "progress", ".log"].map((part) => this.querySelector(part));
      if (event.attempt) {
        steps.replaceChildren();
        log.replaceChildren();
      }
      if (event.step) {
        const seconds = `${(event.at - this.stepStarted).toFixed(1)} s`;
        steps.lastElementChild?.append(element("span", seconds, "aside"));
        steps.append(element("li", event.step));
        this.stepStarted = event.at;
        bar.removeAttribute("value");
      }
      if (event.total) Object.assign(bar, { max: event.total, value: event.done });
      if (event.log) {
        const follows = log.scrollTop + log.clientHeight >= log.scrollHeight - 30;
        log.hidden = false;
        log.append(`${event.log}\n`);
        if (log.childNodes.length > LOG_LINES) log.firstChild.remove();
        if (follows) log.scrollTop = log.scrollHeight;
      }
      if (event.end) {
        this.stop();
        location.reload();
      }
    }
  },
);

function element(tag, textContent, className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}
