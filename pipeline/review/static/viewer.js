// The pages in the middle: zoom, and the boxes drawn on them.

import { $, fill, h } from "./dom.js";
import { enableSelection } from "./selection.js";
import { ImagePage, TextPage } from "./pages.js";
import { STATES } from "./format.js";

export class Viewer {
  #pages = [];
  #zoom = 1;
  #chosen = null;

  constructor(selection) {
    this.selection = selection;
    const wheel = (event) => event.ctrlKey && (event.preventDefault(), this.zoom(Math.exp(-event.deltaY / 400)));
    $("#scroller").addEventListener("wheel", wheel, { passive: false });
  }

  show({ id, source, status, pages }) {
    $("#source").textContent = $("#source").title = source;
    $("#status").textContent = STATES[status];
    $("#status").dataset.status = status;
    this.#pages = pages.map((data) => {
      const sized = () => data.number <= (this.#chosen?.page ?? 0) && this.reveal();
      const page = data.pictured ? new ImagePage(data, id, sized) : new TextPage(data);
      enableSelection(page, this.selection);
      return page;
    });
    const none = !pages.length && h("p", { class: "soft" }, "This file could not be read, so it has no pages.");
    fill($("#pages"), this.#pages.map((page) => page.element), none);
    $("#scroller").scrollTo(0, 0);
    this.#chosen = null;
    this.zoom(1);
  }

  /** Each place is a page, a box and a kind: seen, doubted, offer or chosen. */
  mark(places) {
    this.#chosen = null;
    for (const page of this.#pages) {
      const drawn = page.mark("fields", places.filter((place) => place.box && place.page === page.number));
      const element = drawn.find((each) => each.classList.contains("chosen"));
      if (element) this.#chosen = { element, page: page.number };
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
    if ($("#pages").clientWidth * devicePixelRatio > 1500) for (const page of this.#pages) page.sharpen();
  }
}
