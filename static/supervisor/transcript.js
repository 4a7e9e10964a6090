// The transcript of a run. It follows its end, until the reader scrolls away from there.

import { setMath } from "../tablet/math.js";

const NEAR_THE_END = 40;
const MOST_CALLS = 60;
const MOST_ENTRIES = 500;

export class Transcript {
  constructor(box, button) {
    Object.assign(this, { box, button });
    // Only the reader's own acts decide, since formulas and fonts that come late make the text longer too.
    const look = () => {
      this.follows = this.isAtEnd || (this.follows && box.scrollTop === this.placed);
      if (this.follows) button.hidden = true;
    };
    box.addEventListener("scroll", look);
    box.addEventListener("toggle", () => (this.follows = this.isAtEnd), true);
    button.addEventListener("click", () => this.toEnd());
    this.toEnd();
    document.fonts.ready.then(() => this.toEnd());
  }

  get isAtEnd() {
    return this.box.scrollTop + this.box.clientHeight >= this.box.scrollHeight - NEAR_THE_END;
  }

  toEnd() {
    this.box.scrollTop = this.box.scrollHeight;
    this.placed = this.box.scrollTop;
    this.follows = this.button.hidden = true;
  }

  add(pieces) {
    if (!pieces.length) return;
    const selection = getSelection();
    const follows = this.follows && (selection.isCollapsed || !this.box.contains(selection.anchorNode));
    for (const html of pieces) {
      const piece = Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
      const call = document.getElementById(piece.id) ?? this.box.appendChild(piece);
      if (call !== piece) {
        call.querySelector(".entries").append(...piece.querySelector(".entries").children);
        for (const part of [":scope > header", ":scope > footer"]) {
          const [shown, wanted] = [call, piece].map((whole) => whole.querySelector(part));
          if (shown.textContent !== wanted.textContent) shown.replaceWith(wanted);
        }
      }
      htmx.process(call);
      setMath(call);
    }
    if (follows) {
      this.trim();
      this.toEnd();
    } else this.button.hidden = this.isAtEnd;
  }

  /** A page may stay open for days. What goes is still on each call's own page. */
  trim() {
    const calls = [...this.box.children];
    for (const call of calls.slice(0, -MOST_CALLS)) if (!call.querySelector(".under-way")) call.remove();
    for (const entry of [...this.box.querySelectorAll(".entry")].slice(0, -MOST_ENTRIES)) entry.remove();
  }
}
