// Every page loads this, and only the history's page loads the slider.
customElements.define(
  "history-player",
  class extends HTMLElement {
    async connectedCallback() {
      this.leaving = new AbortController();
      const { signal } = this.leaving;
      const { start } = await import("./slider.js");
      if (!signal.aborted) start(this, signal);
    }

    disconnectedCallback() {
      this.leaving.abort();
    }
  },
);
