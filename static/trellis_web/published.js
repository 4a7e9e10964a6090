// What a static site does in the browser, since no server reads its addresses.

import { isPublished, rebased, showTarget } from "./navigation.js";

function openFolds() {
  const asked = new URLSearchParams(location.search);
  for (const fold of document.querySelectorAll("details[data-address]")) {
    fold.open ||= asked.get(fold.dataset.address) === "open";
  }
}

if (isPublished) {
  // The head stays while the address changes beneath it.
  for (const link of document.head.querySelectorAll("link[rel=icon]")) link.setAttribute("href", link.href);

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const isFragment = detail.serverResponse.startsWith("<meta ");
    if (isFragment) detail.serverResponse = rebased(detail.serverResponse, detail.xhr.responseURL);
  });

  // The address may point at a line of a proof that has only now arrived.
  document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
    if (detail.boosted) openFolds();
    else if (location.hash && target.contains(document.getElementById(location.hash.slice(1)))) showTarget();
  });
  document.addEventListener("htmx:historyRestore", openFolds);
  addEventListener("load", openFolds);
}
