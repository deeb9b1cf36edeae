// The fields on the right, built from the schema. They keep their order while a record is open, so that Enter and Tab
// lead to the same place whatever the server has answered by then.

import { readTypingWhole } from "./choice.js";
import { $, fill, fillIfChanged, h, keepFocus, write } from "./dom.js";
import { within } from "./draft.js";
import { label, plainly, shown } from "./format.js";
import { fieldConfidence } from "./reasons.js";

export class Form {
  /** By path and in the order shown, each control with its field. */
  controls = new Map();
  #blocks = new Map();
  /** By the path of a field or of a list's row, the element that holds its messages. */
  #notes = new Map();
  #doubtful = [];
  #shape = "";

  constructor({ onChoose, onEdit, onAnswer }) {
    Object.assign(this, { onChoose, onEdit, onAnswer });
  }

  show(draft) {
    this.draft = draft;
    const doubtful = draft.view.fields.filter(({ path }) => draft.about("problems", path).length);
    const rank = ({ columns, choices }) => (columns ? 2 : choices.length ? 1 : 0); // The first one gets the first keys.
    this.#doubtful = doubtful.sort((a, b) => rank(a) - rank(b));
    this.#build();
    $("#form").scrollTo(0, 0);
    this.update();
  }

  /** Show the draft's values and messages. The focus and the caret stay where they are. */
  update() {
    const { draft } = this;
    if (this.#shape !== this.#rowStates()) this.#rebuild();
    for (const [path, { element }] of this.controls) {
      setValue(element, draft.text(path));
      element.classList.toggle("edited", path in draft.typed);
      element.setAttribute("aria-invalid", draft.verdict.errors.some(({ field }) => field === path));
    }
    for (const [top, block] of this.#blocks) {
      block.classList.toggle("doubtful", draft.open(top));
      write(block.querySelector(".confidence"), fieldConfidence(draft, top));
    }
    const notes = Map.groupBy(this.#messages(), ({ path }) => this.#nearestNotes(path));
    for (const list of this.#notes.values()) fillIfChanged(list, (notes.get(list) ?? []).map(({ item }) => item));
  }

  focus(path) {
    const { element } = this.controls.get(path) ?? {};
    element?.focus();
    element?.select?.();
  }

  /** Go to the next or the previous field or cell. Past the last, the focus rests where no key does anything. */
  step(from, by) {
    const paths = [...this.controls].filter(([, { element }]) => !element.disabled).map(([path]) => path);
    const path = paths[paths.indexOf(from) + by];
    if (path) this.focus(path);
    else $("#form").focus({ preventScroll: true });
  }

  /** Go to the next field after `from` that needs a person, and say whether there was one. */
  nextProblem(from) {
    const tops = [...this.#blocks.keys()];
    const after = tops.indexOf(from) + 1;
    const top = [...tops.slice(after), ...tops.slice(0, after)].find((each) => this.draft.open(each));
    if (top === undefined) return false;
    const faults = [...this.draft.about("errors", top), ...this.draft.about("problems", top)].map(({ field }) => field);
    const usable = (path) => within(path, top) && this.controls.get(path)?.element.disabled === false;
    const path = [...faults, ...this.controls.keys()].find(usable);
    if (path) this.focus(path);
    else $("#form").focus();
    return true;
  }

  #rowStates() {
    const { draft } = this;
    const states = ({ path }) => Array.from({ length: draft.rows(path) }, (_, row) => draft.removed(`${path}.${row}`));
    return JSON.stringify(draft.view.fields.filter(({ columns }) => columns).map(states));
  }

  #build() {
    for (const map of [this.controls, this.#blocks, this.#notes]) map.clear();
    this.#shape = this.#rowStates();
    const doubtful = this.#doubtful;
    const others = this.draft.view.fields.filter((field) => !doubtful.some(({ path }) => path === field.path));
    const part = (title, some) =>
      some.length > 0 && [h("h3", {}, title), some.map((field) => this.#block(field, some === doubtful))];
    fill($("#fields"), part("Needs a look", doubtful), part(doubtful.length ? "Other fields" : "Fields", others));
  }

  #rebuild() {
    const { name, selectionStart, selectionEnd } = document.activeElement;
    const [focused, { scrollTop }] = [$("#fields").contains(document.activeElement), $("#form")];
    this.#build();
    $("#form").scrollTop = scrollTop;
    if (!focused) return;
    const element = $(`#fields [name="${CSS.escape(name)}"]:enabled`) ?? $("#form");
    element.focus({ preventScroll: true });
    element.setSelectionRange?.(selectionStart, selectionEnd);
  }

  /** The messages of a cell stand under its row. */
  #nearestNotes(path) {
    const steps = path.split(".");
    while (steps.length && !this.#notes.has(steps.join("."))) steps.pop();
    return this.#notes.get(steps.join("."));
  }

  #messages() {
    const { draft } = this;
    const { errors, problems, warnings, typed } = draft.verdict;
    const ofFields = (notes) => notes.filter(({ field }) => draft.top(field));
    const note = (path, style, ...text) => {
      const name = path !== draft.top(path).path && `${label(path)}: `;
      return { path, item: h("li", { class: style }, name, text) };
    };
    const inWords = (message) => plainly(message, draft.view.fields);
    const urgency = (path) => (draft.confirmed.has(draft.top(path).path) ? "" : "problem");
    const reworded = Object.entries(typed).filter(([path, { value }]) => shown(value) && shown(value) !== draft.text(path).trim());
    const settled = this.#doubtful.filter(({ path }) => !draft.open(path));
    return [
      ...ofFields(errors).map(({ field, message, options }) => note(field, "error", message, this.#answers(field, options))),
      ...ofFields(problems).map(({ field, message, options }) =>
        note(field, urgency(field), inWords(message), this.#answers(field, options))),
      ...ofFields(warnings).map(({ field, message }) => note(field, "", inWords(message))),
      ...reworded.map(([path, { value }]) => note(path, "", `Read as ${shown(value)}`)),
      ...settled.map(({ path }) => note(path, "settled", draft.confirmed.has(path) ? "✓ Confirmed" : "✓ Settled")),
    ];
  }

  /** A button for each thing that an ambiguous value may mean. */
  #answers(path, options = []) {
    const button = ({ text, title }) =>
      h("button", { tabindex: -1, onmousedown: keepFocus, onclick: () => this.onAnswer(path, text) }, title);
    return options.length > 0 && h("div", { class: "answers" }, options.map(button));
  }

  #notesOf(path) {
    this.#notes.set(path, h("ul", { class: "notes", id: `notes-${path}` }));
    return this.#notes.get(path);
  }

  #block(field, raised) {
    const { path, columns } = field;
    const [id, title] = [`field-${path}`, field.description || null];
    const confidence = h("small", { class: "confidence", title: "The chance that it was read right" });
    const body = columns
      ? [confidence, h("div", { class: "label", id, title }, label(path)), this.#notesOf(path), this.#table(field)]
      : [h("label", { for: id, title }, label(path)), this.#control(path, field, path, { id }), confidence, this.#notesOf(path)];
    const block = h("div", { class: "field", "data-field": path }, body);
    block.classList.toggle("list", Boolean(columns));
    block.classList.toggle("raised", raised);
    this.#blocks.set(path, block);
    return block;
  }

  #control(path, field, notes, attributes) {
    const shared = {
      ...attributes,
      name: path,
      "aria-describedby": `notes-${notes}`,
      onfocus: ({ relatedTarget }) => {
        if (relatedTarget && field.kind === "text") element.select?.(); // Tab does that by itself only for an input.
        this.onChoose(path);
      },
      oninput: () => this.onEdit(path, element.value),
    };
    const choices = new Set(["", ...field.choices, this.draft.text(path)]);
    const box = { ...shared, autocomplete: "off", spellcheck: false, readonly: field.columns ? "" : null };
    const element = field.choices.length
      ? h("select", shared, [...choices].map((choice) => new Option(choice.replaceAll("_", " "), choice)))
      : h(field.kind === "text" ? "textarea" : "input", box); // Long text wraps.
    if (field.choices.length) readTypingWhole(element);
    setValue(element, this.draft.text(path));
    this.controls.set(path, { element, field });
    return element;
  }

  #table(field) {
    const { path, columns } = field;
    const add = () => {
      const row = `${path}.${this.draft.rows(path)}`;
      this.draft.addRow(path);
      this.onEdit();
      this.focus(cellPath(row, columns[0]));
    };
    const rows = Array.from({ length: this.draft.rows(path) }, (_, index) => this.#row(field, index));
    const headings = splitRow(columns).cells.map((column) => h("th", { scope: "col", class: alignment(column) }, label(column.path)));
    const head = columns[0].path ? h("thead", {}, h("tr", {}, headings, h("td"))) : null;
    return [
      h("div", { class: "rows" }, h("table", { "aria-labelledby": `field-${path}` }, head, h("tbody", {}, rows))),
      h("button", { class: "quiet", name: `add:${path}`, onclick: add }, "+ Add a row"),
    ];
  }

  #row({ path, columns }, index) {
    const row = `${path}.${index}`;
    const removed = this.draft.removed(row);
    const { heading, cells } = splitRow(columns);
    const control = (column, more) => {
      const attributes = { "aria-label": label(cellPath(row, column)), disabled: removed ? "" : null, ...more };
      return this.#control(cellPath(row, column), column, row, attributes);
    };
    const cell = (column) => h("td", { class: alignment(column) }, control(column));
    const across = (name, content) => h("tr", { class: name }, h("td", { colspan: cells.length + 1 }, content));
    const title = `${removed ? "Restore" : "Remove"} row ${index + 1}`;
    const onclick = () => (this.draft.toggleRow(row), this.onEdit());
    const button = h("button", { class: "quiet", name: `remove:${row}`, title, "aria-label": title, onclick }, removed ? "↺" : "×");
    return [
      heading && across(removed ? "row-text removed" : "row-text", control(heading, { placeholder: label(heading.path) })),
      h("tr", { class: removed ? "removed" : null }, cells.map(cell), h("td", {}, button)),
      across("row-notes", this.#notesOf(row)),
    ];
  }
}

/** Beside more columns than these, a text would be a few letters wide and many lines tall. */
const MOST_COLUMNS = 4;

/** In a wide table, a row's opening text has a line of its own. So each cell stays just above its messages. */
function splitRow(columns) {
  const [first, ...others] = columns;
  return columns.length > MOST_COLUMNS && first.kind === "text" ? { heading: first, cells: others } : { cells: columns };
}

const cellPath = (row, column) => (column.path ? `${row}.${column.path}` : row);

const alignment = ({ kind }) => (["integer", "percent"].includes(kind) ? "number" : kind);

/** A value that was selected stays selected, so that the next key still replaces it. */
function setValue(element, text) {
  element.style.setProperty("--letters", text.length);
  if (element.value === text) return;
  const selected = element === document.activeElement && element.selectionEnd - element.selectionStart === element.value.length;
  element.value = text;
  if (selected) element.select();
}
