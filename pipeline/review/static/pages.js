// One page of a document, as a picture or as text. Both kinds know their words, and can mark a box.

import { picture } from "./api.js";
import { fill, h } from "./dom.js";

const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];

/** Whether two boxes share a line and more than an edge. */
export function overlap([left, top, right, bottom], other) {
  const height = Math.min(bottom - top, other[3] - other[1]);
  return Math.min(right, other[2]) - Math.max(left, other[0]) > 1e-4
    && Math.min(bottom, other[3]) - Math.max(top, other[1]) > height / 2;
}

const IMAGES_KEPT = 8;
const WIDEST_LINE = 1000; // Letters. A stray box far to the right must not make a line without end.
/** By address, the images that were fetched ahead of time. The browser is told to keep nothing of a document. */
const preloaded = new Map();

export function preloadImage(id, number) {
  const src = picture(id, number);
  if (preloaded.has(src)) return;
  preloaded.set(src, h("img", { src }));
  preloaded.get(src).decode().catch(() => {}); // The page that shows it deals with a failure.
  if (preloaded.size > IMAGES_KEPT) preloaded.delete(preloaded.keys().next().value);
}

function imageOf(id, number) {
  const src = picture(id, number);
  const image = preloaded.get(src);
  preloaded.delete(src);
  const failed = image?.complete && !image.naturalWidth;
  return image && !failed ? image : h("img", { loading: "lazy", src });
}

class Page {
  constructor(page, kind) {
    this.number = page.number;
    this.element = h("div", { class: `page ${kind}`, role: "group", "aria-label": `Page ${page.number}` });
    this.lines = page.lines.map((cells) =>
      cells.flatMap((cell) => {
        const phrase = [];
        for (const [text, box] of cell) phrase.push({ text, box, phrase });
        return phrase;
      }),
    );
    this.words = this.lines.flat();
  }
}

export class ImagePage extends Page {
  flows = false;
  #layers = {};

  constructor(page, id, onSized) {
    super(page, "picture");
    this.id = id;
    this.image = imageOf(id, page.number);
    this.image.alt = `Page ${page.number} of the document`;
    this.image.addEventListener("error", () => (this.#redraw(), onSized()));
    this.image.addEventListener("load", onSized, { once: true });
    this.element.append(this.image);
  }

  sharpen() {
    if (this.image.isConnected) this.image.src = picture(this.id, this.number, 3200);
  }

  /** Each word's box on the screen. */
  rects() {
    const { x, y, width, height } = this.element.getBoundingClientRect();
    return this.words.map(({ box }) => box.map((edge, side) => (side % 2 ? y + edge * height : x + edge * width)));
  }

  /** Replace a layer's marks, each a box and a class. Gives their elements. */
  mark(layer, marks) {
    const boxes = marks.map(({ box: [left, top, right, bottom], kind }) => {
      const element = h("div", { class: `box mark ${kind}` });
      element.style.inset = [top, 1 - right, 1 - bottom, left].map((edge) => `${edge * 100}%`).join(" ");
      return element;
    });
    fill((this.#layers[layer] ??= this.element.appendChild(h("div"))), boxes);
    return boxes;
  }

  /** With no picture to be had, the stored words stand where they stood. Their shapes tell the paper's. */
  #redraw() {
    const shapes = this.words.map(({ text, box }) => (box[2] - box[0]) / text.length / (box[3] - box[1]));
    const [across, down] = [1000, 1000 * Math.min(Math.max(median(shapes) / 0.45 || 1.4, 0.4), 6)];
    const words = this.words.map(({ text, box: [left, top, right, bottom] }) => {
      const [size, textLength] = [(bottom - top) * down, (right - left) * across];
      const place = { x: left * across, y: bottom * down - size * 0.22, "font-size": size * 0.85 };
      return h("text", { ...place, textLength, lengthAdjust: "spacingAndGlyphs" }, text);
    });
    const note = h("p", {}, "The file is gone, changed or locked. This is the text that was read from it.");
    this.image.replaceWith(h("svg", { viewBox: `0 0 ${across} ${down}` }, words), note);
  }
}

export class TextPage extends Page {
  flows = true;
  #layers = {};

  /** Boxes give the columns and the blank lines back. Prose wraps, but a line of several cells stays under its headings. */
  constructor(page) {
    super(page, "text");
    const letter = median(this.words.map(({ text, box }) => (box[2] - box[0]) / text.length));
    const gap = (mark, room, least, most) => mark.repeat(Math.min(Math.max(Math.round(room) || 0, least), most));
    let below = this.words[0]?.box[1];
    let widest = 1;
    const lines = this.lines.map((words) => {
      const [, top, , bottom] = words[0].box;
      const blank = gap("\n", (top - below) / (bottom - top), 0, 3);
      below = bottom;
      let column = 0;
      const spans = words.map((word, index) => {
        const startsCell = word === word.phrase[0];
        const space = startsCell ? gap(" ", word.box[0] / letter - column, index ? 2 : 0, WIDEST_LINE) : " ";
        column += space.length + word.text.length;
        word.element = h("span", {}, word.text);
        return [space, word.element];
      });
      const isProse = words[0].phrase === words.at(-1).phrase;
      if (!isProse) widest = Math.max(widest, column);
      return h("div", { class: isProse ? "prose" : "cells" }, blank, spans);
    });
    this.element.style.setProperty("--letters", widest);
    fill(this.element, lines);
  }

  sharpen() {}

  rects() {
    return this.words.map(({ element }) => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      return [left, top, right, bottom];
    });
  }

  mark(layer, marks) {
    for (const [element, kind] of this.#layers[layer] ?? []) {
      element.classList.remove(kind);
      if (element.classList.length === 1) element.className = "";
    }
    this.#layers[layer] = marks.flatMap(({ box, kind }) =>
      this.words.filter((word) => overlap(word.box, box)).map((word) => [word.element, kind]),
    );
    return this.#layers[layer].map(([element, kind]) => (element.classList.add("mark", kind), element));
  }
}
