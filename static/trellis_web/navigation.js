// Links swap the page's body in place. This gives back what a full load would have done.

export const isPublished = "published" in document.body.dataset;

const scrolled = new Map();
let shown = location.href;

/** Go to an address of ours, as a click on a link would. */
export function visit(url) {
  const link = Object.assign(document.createElement("a"), { href: url, hidden: true });
  document.body.append(link);
  htmx.process(link);
  link.click();
}

/** Keep a part of the view's state in the address, with no new step for Back. */
export function remember(name, value) {
  const url = new URL(location);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  history.replaceState(history.state, "", url);
  shown = url.href;
}

/** A fetched fragment, ready for this page. In a published site its links are relative to itself. */
export function rebased(html, url) {
  if (!isPublished) return html;
  const fragment = document.createElement("template");
  fragment.innerHTML = html.replace(/^(<meta [^>]*>)+/, "");
  const home = document.querySelector(".wordmark");
  for (const name of ["href", "src", "hx-get", "data-url"]) {
    for (const element of fragment.content.querySelectorAll(`[${name}^="."]`)) {
      const whole = new URL(element.getAttribute(name), url).href;
      element.setAttribute(name, whole.replace(home.href, home.getAttribute("href")));
    }
  }
  return fragment.innerHTML;
}

export function showTarget() {
  document.querySelector(".targeted")?.classList.remove("targeted");
  const target = location.hash && document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  target.classList.add("targeted");
  target.scrollIntoView();
}

let isLeaving = false;
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  isLeaving = detail.boosted && detail.shouldSwap && detail.target === document.body;
});

document.addEventListener("htmx:beforeHistorySave", () => {
  scrolled.set(shown, scrollY);
  // htmx would copy the old page, and fire an event at each of its thousands of glyphs.
  if (isLeaving) document.querySelector("main").replaceChildren();
  isLeaving = false;
});

document.addEventListener("htmx:historyRestore", () => {
  shown = location.href;
  if (scrolled.has(shown)) scrollTo(0, scrolled.get(shown));
  else showTarget();
});

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (!detail.boosted || detail.target !== document.body) return;
  shown = location.href;
  requestAnimationFrame(() => {
    document.querySelector("main").focus({ preventScroll: true });
    showTarget();
  });
});

addEventListener("load", showTarget);
addEventListener("hashchange", showTarget);

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) document.getElementById("offline").hidden = true;
});
document.addEventListener("htmx:sendError", () => {
  document.getElementById("offline").hidden = false;
});

document.addEventListener(
  "toggle",
  ({ target }) => target.dataset.address && remember(target.dataset.address, target.open && "open"),
  true,
);
