// Keeps what is typed while the page waits for the server, and plays it back once the place it was meant for is there.

import { typeInto } from "./choice.js";
import { $ } from "./dom.js";

export const isTextBox = (element) => element.matches("input, textarea");

const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta"];
/** What the browser does for these keys in a text box. It cannot be made to do that for a key that is played back. */
const EDITING = {
  Backspace: () => document.execCommand("delete"),
  Delete: () => document.execCommand("forwardDelete"),
  "Control+A": (box) => box.select(),
  Home: (box) => moveCaret(box, 0),
  End: (box) => moveCaret(box, box.value.length),
  ArrowLeft: (box) => moveCaret(box, box.selectionStart - (box.selectionStart === box.selectionEnd ? 1 : 0)),
  ArrowRight: (box) => moveCaret(box, box.selectionEnd + (box.selectionStart === box.selectionEnd ? 1 : 0)),
};
const TABS = { Tab: 1, "Shift+Tab": -1 };

/** A key's name as the list of commands writes it, such as "Control+Enter". */
export function keyName({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  // With Option held, a Mac gives a symbol for the letter.
  const name = /^[a-z]$/i.test(key) ? key.toUpperCase() : altKey && code.startsWith("Key") ? code.slice(3) : key;
  return [(ctrlKey || metaKey) && "Control", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}

export class Typeahead {
  /** Texts and keys, oldest first. */
  #pending = [];
  #holds = 0;
  #focusBefore = null;
  /** A box out of sight has the focus meanwhile, so that accents, input methods and pasting work as ever. */
  #box = $("#typeahead");

  /** `isCommand` tells whether a key's name is a command's, and `runCommand` runs it where the focus is. */
  constructor({ isCommand, runCommand }) {
    this.runCommand = runCommand;
    // The box is kept empty, as Chromium may put its caret at the start after a letter from an input method.
    this.#box.addEventListener("input", (event) => event.isComposing || this.#takeText());
    this.#box.addEventListener("compositionend", () => this.#takeText());
    this.#box.addEventListener("keydown", (event) => {
      const key = keyName(event);
      if (event.isComposing || MODIFIERS.includes(event.key)) return;
      if (!(isCommand(key) || key in EDITING || key in TABS)) return;
      event.preventDefault();
      event.stopPropagation();
      this.#takeText();
      if (!event.repeat || key in EDITING) this.#pending.push({ key });
    });
  }

  /** Keep all typing until `work` is done. If that fails or gives false, the typing has no place and is dropped. */
  async hold(work) {
    if (this.#holds++ === 0) this.#focusBefore = document.activeElement;
    this.#box.focus({ preventScroll: true });
    let placed = false;
    try {
      placed = (await work()) !== false;
    } finally {
      if (--this.#holds > 0) this.#box.focus({ preventScroll: true });
      else if (document.activeElement === this.#box) this.#restoreFocus();
      this.#takeText();
      if (!placed) this.#pending = [];
      this.#playBack();
    }
  }

  #restoreFocus() {
    this.#box.blur();
    if (this.#focusBefore.closest("#fields")) this.#focusBefore.focus({ preventScroll: true });
  }

  #takeText() {
    const last = this.#pending.at(-1);
    if (last?.text) last.text += this.#box.value;
    else if (this.#box.value) this.#pending.push({ text: this.#box.value });
    this.#box.value = "";
  }

  /** A command may start another wait, after which the rest follows. */
  #playBack() {
    while (this.#holds === 0 && this.#pending.length) {
      const { text, key } = this.#pending.shift();
      const target = document.activeElement;
      if (text) type(target, text);
      else if (key in TABS) tab(target, TABS[key]);
      else if (key === "Enter" && target.form) target.form.requestSubmit();
      else if (!(key in EDITING)) this.runCommand(key);
      else if (isTextBox(target)) EDITING[key](target);
    }
  }
}

function moveCaret(box, offset) {
  box.setSelectionRange(Math.max(offset, 0), Math.max(offset, 0));
}

function type(target, text) {
  if (isTextBox(target)) return document.execCommand("insertText", false, text);
  if (target.matches("#fields select")) typeInto(target, text);
}

function tab(from, step) {
  const stops = [...document.querySelectorAll('#fields :is(input, textarea, select, button):enabled:not([tabindex="-1"])')];
  const next = stops[stops.indexOf(from) + step] ?? $("#form");
  next.focus();
  next.select?.();
}
