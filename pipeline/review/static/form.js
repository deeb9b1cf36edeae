// The fields on the right, built from the schema. They keep their order while a person types.

import { $, fill, h } from "./dom.js";
import { within } from "./draft.js";
import { label, plainly, shown } from "./format.js";

export class Form {
  /** By path, each control with its field. */
  controls = new Map();
  #blocks = new Map();

  constructor({ onChoose, onEdit }) {
    Object.assign(this, { onChoose, onEdit });
  }

  show(draft) {
    this.draft = draft;
    this.controls.clear();
    this.#blocks.clear();
    const { fields } = draft.view;
    const doubtful = fields.filter(({ path }) => draft.about("problems", path).length);
    const others = fields.filter((field) => !doubtful.includes(field));
    const part = (title, some) =>
      some.length > 0 && [h("h3", {}, title), some.map((field) => this.#block(field, some === doubtful))];
    fill($("#fields"), part("Needs a look", doubtful), part(doubtful.length ? "Other fields" : "Fields", others));
    $("#form").scrollTo(0, 0);
    this.update();
  }

  update() {
    const { draft } = this;
    for (const [path, { element }] of this.controls) {
      if (element.value !== draft.text(path)) element.value = draft.text(path);
      element.classList.toggle("edited", path in draft.typed);
      element.setAttribute("aria-invalid", draft.verdict.errors.some(({ field }) => field === path));
    }
    for (const [top, block] of this.#blocks) {
      block.classList.toggle("doubtful", draft.open(top));
      fill(block.querySelector(".notes"), this.#notes(top, block.classList.contains("raised")));
    }
  }

  focus(path) {
    const { element } = this.controls.get(path) ?? {};
    element?.focus();
    element?.select?.();
  }

  /** Go to the next field after `from` that needs a person, and say whether there was one. */
  nextProblem(from) {
    const tops = [...this.#blocks.keys()];
    const after = tops.indexOf(from) + 1;
    const top = [...tops.slice(after), ...tops.slice(0, after)].find((each) => this.draft.open(each));
    if (top === undefined) return false;
    const faults = [...this.draft.about("errors", top), ...this.draft.about("problems", top)];
    const path = faults.map(({ field }) => field).find((each) => this.controls.has(each));
    if (path) this.focus(path);
    else this.#blocks.get(top).querySelector(":is(input, select, button):enabled").focus();
    return true;
  }

  #notes(top, raised) {
    const { draft } = this;
    const kinds = { errors: "error", problems: draft.looked.has(top) ? "" : "problem", warnings: "" };
    const notes = Object.entries(kinds).flatMap(([kind, style]) =>
      draft.about(kind, top).map(({ field, message }) => {
        const text = kind === "errors" ? message : plainly(message, draft.view.fields);
        return h("li", { class: style }, field !== top && `${label(field)}: `, text);
      }),
    );
    for (const [path, { value }] of Object.entries(draft.verdict.typed)) {
      if (!within(path, top) || !shown(value) || shown(value) === draft.text(path).trim()) continue;
      notes.push(h("li", {}, path !== top && `${label(path)}: `, `Read as ${shown(value)}`));
    }
    if (raised && !draft.open(top)) notes.push(h("li", { class: "settled" }, draft.looked.has(top) ? "✓ Confirmed" : "✓ Settled"));
    return notes;
  }

  #block(field, raised) {
    const { path, columns } = field;
    const [id, title] = [`field-${path}`, field.description || null];
    const body = columns
      ? [h("div", { class: "label", id, title }, label(path)), this.#table(field)]
      : [h("label", { for: id, title }, label(path)), this.#control(path, field, { id })];
    const block = h("div", { class: "field", "data-field": path }, body, h("ul", { class: "notes", id: `notes-${path}` }));
    block.classList.toggle("list", Boolean(columns));
    block.classList.toggle("raised", raised);
    this.#blocks.set(path, block);
    return block;
  }

  #control(path, field, attributes) {
    const shared = {
      ...attributes,
      name: path,
      "aria-describedby": `notes-${this.draft.top(path).path}`,
      onfocus: () => this.onChoose(path),
      oninput: () => this.onEdit(path, element.value),
    };
    const choices = new Set(["", ...field.choices, this.draft.text(path)]);
    const element = field.choices.length
      ? h("select", shared, [...choices].map((choice) => new Option(choice.replaceAll("_", " "), choice)))
      : h("input", { ...shared, autocomplete: "off", spellcheck: false, readonly: field.columns ? "" : null });
    this.controls.set(path, { element, field });
    return element;
  }

  #table({ path, columns }) {
    const style = ({ kind }) => ({ class: kind === "integer" ? "number" : kind });
    const cell = (row, column) => (column.path ? `${row}.${column.path}` : row);
    const line = (index) => {
      const row = `${path}.${index}`;
      const controls = columns.map((c) => this.#control(cell(row, c), c, { "aria-label": label(cell(row, c)) }));
      const strike = () => {
        const removed = this.draft.removed(row);
        element.classList.toggle("removed", removed);
        for (const control of controls) control.disabled = removed;
        button.textContent = removed ? "↺" : "×";
        button.title = button.ariaLabel = `${removed ? "Restore" : "Remove"} row ${index + 1}`;
      };
      const button = h("button", { class: "quiet", onclick: () => (this.draft.toggleRow(row), strike(), this.onEdit()) });
      const element = h("tr", {}, columns.map((c, i) => h("td", style(c), controls[i])), h("td", {}, button));
      strike();
      return element;
    };
    const add = () => {
      const index = this.draft.rows(path);
      this.draft.addRow(path);
      body.append(line(index));
      this.focus(cell(`${path}.${index}`, columns[0]));
    };
    const body = h("tbody", {}, Array.from({ length: this.draft.rows(path) }, (_, index) => line(index)));
    const headings = columns.map((column) => h("th", { scope: "col", ...style(column) }, label(column.path)));
    const head = columns[0].path ? h("thead", {}, h("tr", {}, headings, h("td"))) : null;
    return [
      h("div", { class: "rows" }, h("table", { "aria-labelledby": `field-${path}` }, head, body)),
      h("button", { class: "quiet", onclick: add }, "+ Add a row"),
    ];
  }
}
