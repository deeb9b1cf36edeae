// From a click or a drag on a page to the text that was meant.

import { keepFocus } from "./dom.js";
import { overlap } from "./pages.js";

const REACH = 8; // Pixels from a word within which a click still means it.
const SHAKE = 5; // Pixels that a click may travel and not be a drag.

const around = (words) => [Math.min, Math.min, Math.max, Math.max].map((pick, side) =>
  words.reduce((edge, word) => pick(edge, word.box[side]), words[0].box[side]));

const joined = (words) => ({ text: words.map((word) => word.text).join(" "), box: around(words) });

function nearest(rects, { x, y }) {
  let best = { distance: Infinity };
  rects.forEach(([left, top, right, bottom], index) => {
    const distance = Math.hypot(Math.max(left - x, 0, x - right), 2 * Math.max(top - y, 0, y - bottom));
    if (distance < best.distance) best = { distance, index, along: (x - left) / (right - left) };
  });
  return best;
}

/** The whole value under the pointer, such as all three words of a date. For text, the phrase less its caption. */
function clicked(page, point, { kind, printed }) {
  const { distance, index, along } = nearest(page.rects(), point);
  if (distance > REACH) return null;
  const word = page.words[index];
  const x = word.box[0] + along * (word.box[2] - word.box[0]);
  const touched = printed.filter((place) => place.page === page.number && overlap(place.box, word.box));
  const value = touched.find(({ box }) => box[0] <= x && x <= box[2]) ?? touched[0];
  if (value && kind !== "text") return value;
  if (kind !== "text") return joined([word]);
  const before = word.phrase.slice(0, word.phrase.indexOf(word));
  const phrase = word.phrase.slice(before.findLastIndex(({ text }) => text.endsWith(":")) + 1);
  return phrase.length <= 8 ? joined(phrase) : (value ?? joined([word]));
}

function dragged(page, from, to) {
  const rects = page.rects();
  let words;
  if (page.flows) {
    const ends = [from, to].map((point) => nearest(rects, point).index);
    words = page.words.slice(Math.min(...ends), Math.max(...ends) + 1);
  } else {
    const [left, right, top, bottom] = ["x", "y"].flatMap((axis) => [from[axis], to[axis]].sort((a, b) => a - b));
    words = page.words.filter((_, i) => rects[i][0] < right && rects[i][2] > left && rects[i][1] <= bottom && rects[i][3] >= top);
  }
  return words.length ? { ...joined(words), words } : null;
}

/** `wanted` gives the chosen field's kind and printed values, and `whenReady` runs its argument once those have come. */
export function enableSelection(page, { wanted, whenReady, onPick }) {
  const { element } = page;
  let start = null;
  const meant = (event, began) => {
    if (!wanted()) return null;
    const { x, y } = element.getBoundingClientRect();
    const from = began && { x: x + began.x, y: y + began.y }; // The page may scroll during a drag.
    const drag = from && Math.hypot(event.x - from.x, event.y - from.y) > SHAKE;
    return drag ? dragged(page, from, event) : clicked(page, event, wanted());
  };
  const light = (found) => page.mark("hover", (found?.words ?? (found ? [found] : [])).map(({ box }) => ({ box, kind: "hover" })));

  element.addEventListener("mousedown", keepFocus);
  element.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const { x, y } = element.getBoundingClientRect();
    start = { x: event.x - x, y: event.y - y };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => light(meant(event, start)));
  element.addEventListener("pointerleave", () => light(null));
  element.addEventListener("pointercancel", () => (start = null));
  element.addEventListener("pointerup", (event) => {
    if (!start) return;
    const began = start;
    start = null;
    light(null);
    whenReady(() => {
      const found = meant(event, began);
      if (found) onPick({ text: found.text, box: found.box, page: page.number });
    });
  });
}
