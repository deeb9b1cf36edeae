// The pages in the middle: zoom, and the boxes drawn on them.

import { $, fill, h } from "./dom.js";
import { point } from "./pointing.js";
import { PictureSheet, TextSheet } from "./sheets.js";
import { STATES } from "./words.js";

export class Viewer {
  #sheets = [];
  #zoom = 1;
  #chosen = null;

  constructor(pointing) {
    this.pointing = pointing;
    const wheel = (event) => event.ctrlKey && (event.preventDefault(), this.zoom(Math.exp(-event.deltaY / 400)));
    $("#scroller").addEventListener("wheel", wheel, { passive: false });
  }

  show({ id, source, status, pages }) {
    $("#source").textContent = $("#source").title = source;
    $("#status").textContent = STATES[status];
    $("#status").dataset.status = status;
    this.#sheets = pages.map((page) => {
      const sized = () => page.number <= (this.#chosen?.page ?? 0) && this.reveal();
      const sheet = page.pictured ? new PictureSheet(page, id, sized) : new TextSheet(page);
      point(sheet, this.pointing);
      return sheet;
    });
    const none = !pages.length && h("p", { class: "soft" }, "This file could not be read, so it has no pages.");
    fill($("#pages"), this.#sheets.map((sheet) => sheet.element), none);
    $("#scroller").scrollTo(0, 0);
    this.#chosen = null;
    this.zoom(1);
  }

  /** Each place is a page, a box and a kind: seen, wary, offer or chosen. */
  mark(places) {
    this.#chosen = null;
    for (const sheet of this.#sheets) {
      const drawn = sheet.mark("fields", places.filter(({ page, box }) => box && page === sheet.number));
      const element = drawn.find((each) => each.classList.contains("chosen"));
      if (element) this.#chosen = { element, page: sheet.number };
    }
  }

  reveal() {
    this.#chosen?.element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  turn(step) {
    $("#scroller").scrollBy(0, step * $("#scroller").clientHeight * 0.85);
  }

  /** By a factor, about the middle of what is in sight. Without one, back to the width of the pane. */
  zoom(factor) {
    const scroller = $("#scroller");
    const middle = (offset, seen, whole) => (offset + seen / 2) / whole;
    const x = middle(scroller.scrollLeft, scroller.clientWidth, scroller.scrollWidth);
    const y = middle(scroller.scrollTop, scroller.clientHeight, scroller.scrollHeight);
    this.#zoom = factor ? Math.min(Math.max(this.#zoom * factor, 0.4), 5) : 1;
    $("#pages").style.setProperty("--zoom", this.#zoom);
    $("#fit").textContent = `${Math.round(this.#zoom * 100)}%`;
    scroller.scrollTo(x * scroller.scrollWidth - scroller.clientWidth / 2, y * scroller.scrollHeight - scroller.clientHeight / 2);
    if ($("#pages").clientWidth * devicePixelRatio > 1500) for (const sheet of this.#sheets) sheet.sharpen();
  }
}
