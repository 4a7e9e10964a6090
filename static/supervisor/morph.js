// Brings a part of the page up to date in place, so that focus, selection, open folds and typed text stay.
//
// Children are matched by id, and otherwise in order. One with `data-keep` is never touched. One with
// `data-stamp` has been changed by our own scripts, so it is replaced whole, and only when its stamp is new.

/** Adds each element that it inserts to `added`. Gives false if it put something off. */
export function morph(shown, wanted, added) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return true;
  }
  if (shown.hasAttribute("data-keep")) return true;
  if (shown.hasAttribute("data-stamp")) {
    if (shown.dataset.stamp === wanted.dataset.stamp) return true;
    if (shown.querySelector("input:focus, .dragged")) return false;
    const hadFocus = shown.contains(document.activeElement);
    shown.replaceWith(wanted);
    added.push(wanted);
    if (hadFocus) wanted.querySelector("[tabindex]")?.focus({ preventScroll: true });
    return true;
  }
  copyAttributes(shown, wanted);
  return morphChildren(shown, wanted, added);
}

function copyAttributes(shown, wanted) {
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

function morphChildren(shown, wanted, added) {
  const children = [...wanted.childNodes].filter(isMatched);
  const ids = new Set(children.map((child) => child.id).filter(Boolean));
  const old = [...shown.childNodes].filter(isMatched);
  const keyed = new Map(old.filter((child) => ids.has(child.id)).map((child) => [child.id, child]));
  const unkeyed = old.filter((child) => !child.id);
  const pairs = children.map((child) => {
    if (child.id) return [keyed.get(child.id), child];
    const at = unkeyed.findIndex((other) => kindOf(other) === kindOf(child));
    return [at < 0 ? undefined : unkeyed.splice(0, at + 1).at(-1), child];
  });
  const kept = new Set(pairs.map(([match]) => match));
  for (const child of old) if (!kept.has(child) && !holdsWriting(child)) child.remove();

  let isWhole = true;
  let next = null;
  // From the end, since a node is inserted before another. One that stays is not moved, which would cost it the focus.
  for (const [match, child] of pairs.reverse()) {
    if (match) {
      const isInOrder = !next || match.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING;
      if (!isInOrder) shown.insertBefore(match, next);
      isWhole = morph(match, child, added) && isWhole;
      next = match.parentNode ? match : child;
    } else {
      next = shown.insertBefore(child, next);
      if (child.nodeType === Node.ELEMENT_NODE) added.push(child);
    }
  }
  return isWhole;
}

function isMatched(node) {
  return node.nodeType === Node.ELEMENT_NODE || node.nodeType === Node.TEXT_NODE;
}

function kindOf(node) {
  return `${node.nodeName} ${node.hasAttribute?.("data-keep")} ${node.hasAttribute?.("data-stamp")}`;
}

// Somebody else may answer a question first. What one has typed is then still there to copy.
function holdsWriting(node) {
  return [...(node.querySelectorAll?.("textarea") ?? [])].some((area) => area.value);
}
