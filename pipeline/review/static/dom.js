// Building elements. Strings always become text nodes, so a document's words are never markup.

export const $ = (selector) => document.querySelector(selector);

export function h(tag, attributes = {}, ...children) {
  const drawn = tag === "svg" || tag === "text";
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

/** As `fill`, but children that are there already, and in this order, are not touched. */
export function arrange(element, children) {
  for (const old of [...element.children]) if (!children.includes(old)) old.remove();
  children.forEach((child, index) => child === element.children[index] || element.insertBefore(child, element.children[index] ?? null));
}

/** Milliseconds. A hidden tab paints nothing. */
const LONGEST_FRAME = 200;

/** Resolves once what was just drawn is on the screen. The server shares the processor, so its work should wait for that. */
export const painted = () => new Promise((done) => {
  requestAnimationFrame(() => setTimeout(done));
  setTimeout(done, LONGEST_FRAME);
});

/** Leaves the same text alone, which a screen reader would otherwise announce again. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Each child that reads the same stays, with its focus and what was typed into it, and is not announced again. */
export function fillIfChanged(element, children) {
  const present = Map.groupBy(element.children, (child) => child.outerHTML);
  arrange(element, children.map((child) => present.get(child.outerHTML)?.shift() ?? child));
}

/** For `mousedown`: a click leaves the focus in the field, where the next key is meant to go. */
export const keepFocus = (event) => event.preventDefault();
