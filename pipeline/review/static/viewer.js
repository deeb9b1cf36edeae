// The pages in the middle: zoom, and the boxes drawn on them.

import { differences } from "./comparison.js";
import { $, fill, h } from "./dom.js";
import { enableSelection } from "./selection.js";
import { ImagePage, TextPage } from "./pages.js";
import { STATES } from "./format.js";

const on = (page, places) => places.filter((place) => place.box && place.page === page.number);

export class Viewer {
  #compared = null;
  #pages = [];
  #zoom = 1;
  #chosen = null;

  constructor(selection) {
    this.selection = selection;
    const wheel = (event) => event.ctrlKey && (event.preventDefault(), this.zoom(Math.exp(-event.deltaY / 400)));
    $("#scroller").addEventListener("wheel", wheel, { passive: false });
  }

  show(view) {
    this.#pages = this.#pagesOf(view);
    for (const page of this.#pages) enableSelection(page, this.selection);
    const none = !view.pages.length && h("p", { class: "soft" }, "This file could not be read, so it has no pages.");
    fill($("#pages"), h("div", { class: "document" }, this.#pages.map((page) => page.element), none));
    $("#scroller").scrollTo(0, 0);
    this.#chosen = this.#compared = null;
    this.zoom(1);
  }

  /** Show what may change while a record is open: its state, and the document that it may be a duplicate of. */
  update(view) {
    const { source, status, duplicate } = view;
    $("#source").textContent = $("#source").title = source;
    $("#status").textContent = STATES[status];
    $("#status").dataset.status = status;
    if (this.#compared?.id !== duplicate?.id) {
      $("#compared")?.remove();
      this.#compared = duplicate && { id: duplicate.id, pages: this.#pagesOf(duplicate) };
      const attributes = { id: "compared", class: "document", role: "group", "aria-label": `Accepted: ${duplicate?.source}` };
      if (duplicate) $("#pages").append(h("div", attributes, this.#compared.pages.map((page) => page.element)));
    }
    const places = differences(view).map(({ place }) => ({ ...place, kind: "different" }));
    for (const page of this.#compared?.pages ?? []) page.mark("fields", on(page, places));
  }

  #pagesOf({ id, pages }) {
    const sized = ({ number }) => () => number <= (this.#chosen?.page ?? 0) && this.reveal();
    return pages.map((data) => (data.pictured ? new ImagePage(data, id, sized(data)) : new TextPage(data)));
  }

  /** Each place is a page, a box and a kind: seen, doubted, different, offer or chosen. */
  mark(places) {
    this.#chosen = null;
    for (const page of this.#pages) {
      const drawn = page.mark("fields", on(page, places));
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

  /** By a factor, about the chosen value or else the middle of what is in sight. Without one, back to the width of the pane. */
  zoom(factor) {
    const scroller = $("#scroller");
    const middle = (offset, seen, whole) => (offset + seen / 2) / whole;
    const x = middle(scroller.scrollLeft, scroller.clientWidth, scroller.scrollWidth);
    const y = middle(scroller.scrollTop, scroller.clientHeight, scroller.scrollHeight);
    this.#zoom = factor ? Math.min(Math.max(this.#zoom * factor, 0.4), 5) : 1;
    $("#pages").style.setProperty("--zoom", this.#zoom);
    $("#fit").textContent = `${Math.round(this.#zoom * 100)}%`;
    scroller.scrollTo(x * scroller.scrollWidth - scroller.clientWidth / 2, y * scroller.scrollHeight - scroller.clientHeight / 2);
    this.#chosen?.element.scrollIntoView({ block: "center", inline: "center" });
    if ($("#pages").clientWidth * devicePixelRatio > 1500) for (const page of this.#pages) page.sharpen();
  }
}
