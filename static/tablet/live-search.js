// The keyboard's way through the search box: / to enter, arrows to choose, Escape to leave.

customElements.define(
  "live-search",
  class extends HTMLElement {
    constructor() {
      super();
      this.addEventListener("keydown", (event) => this.onKey(event));
      this.addEventListener("focusin", () => this.showSuggestions(true));
      this.addEventListener("input", () => this.showSuggestions(true));
    }

    // A published site names its index here, since no server answers it.
    connectedCallback() {
      if (!this.dataset.url) return;
      const searching = () => import("./index-search.js");
      this.oninput = async () => (await searching()).suggest(this);
      requestAnimationFrame(async () => {
        const query = new URLSearchParams(location.search).get("q")?.trim();
        if (query && document.getElementById("results")) (await searching()).showResults(this, query);
      });
    }

    showSuggestions(shown) {
      this.querySelector("#suggestions").hidden = !shown;
    }

    onKey(event) {
      const stops = [...this.querySelectorAll("input, a")];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) {
        stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
      } else if (event.key === "Escape") {
        stops[0].focus();
        this.showSuggestions(false);
      } else return;
      event.preventDefault();
    }
  },
);

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const search = document.querySelector("live-search");
    if (!search?.contains(target)) search?.showSuggestions(false);
  });
}

document.addEventListener("keydown", (event) => {
  const input = document.querySelector("live-search input");
  if (!input || event.key !== "/" || event.target.matches("input, textarea")) return;
  event.preventDefault();
  input.focus();
  input.select();
});
