// A record, with what has been typed into it and not yet saved. Rows keep their numbers until it is.

import { post } from "./api.js";
import { shown } from "./format.js";

export const within = (path, top) => path === top || Boolean(path?.startsWith(`${top}.`));

export class Draft {
  typed = {};
  pointed = {};
  looked = new Set();
  #added = {};
  #judged = "{}";

  constructor(view) {
    this.view = view;
    this.verdict = view.verdict;
  }

  get dirty() {
    return Object.keys(this.typed).length > 0;
  }

  get request() {
    return { typed: this.typed, chosen: this.view.schema };
  }

  /** Whether a newer view of the record would show anything else. Being read again often changes nothing. */
  differs(view) {
    const [ours, theirs] = [this.view, view].map((v) => JSON.stringify([v.values, v.status, v.history, v.verdict]));
    return ours !== theirs;
  }

  /** The same typing over a newer view. Where a list's rows changed, what was typed in it has lost its place. */
  onto(view) {
    const draft = new Draft(view);
    for (const { path: top, columns } of view.fields) {
      if (columns && shown(view.values[top]) !== shown(this.view.values[top])) continue;
      draft.#added[top] = this.#added[top];
      for (const path of Object.keys(this.typed).filter((each) => within(each, top))) {
        // In a list, `set` would bring back a new row that was removed.
        if (columns) [draft.typed[path], draft.pointed[path]] = [this.typed[path], this.pointed[path]];
        else draft.set(path, this.typed[path], this.pointed[path]);
      }
    }
    return draft;
  }

  /** What was typed after `sent` went off, over the record as it was saved. Rows that it moved have lost their place. */
  since(sent, view) {
    const draft = new Draft(view);
    for (const path of Object.keys({ ...sent, ...this.typed }).filter((each) => sent[each] !== this.typed[each])) {
      const { path: top, columns } = this.top(path);
      if (!columns || draft.rows(top) === this.rows(top)) draft.set(path, this.text(path), this.pointed[path]);
    }
    return draft;
  }

  top(path) {
    return this.view.fields.find((field) => within(path, field.path));
  }

  stored(path) {
    const top = this.top(path).path;
    if (path === top) return shown(this.view.values[top]);
    const [row, ...cell] = path.slice(top.length + 1).split(".");
    const item = this.view.values[top]?.[row];
    return shown(cell.length ? item?.[cell.join(".")] : item);
  }

  text(path) {
    return this.typed[path] ?? this.stored(path);
  }

  set(path, text, place) {
    this.pointed[path] = place;
    if (text === this.stored(path)) delete this.typed[path];
    else this.typed[path] = text;
  }

  place(path) {
    return this.pointed[path] ?? (path in this.typed ? this.verdict.typed[path] : this.view.evidence[path]);
  }

  rows(table) {
    return (this.view.values[table]?.length ?? 0) + (this.#added[table] ?? 0);
  }

  addRow(table) {
    this.#added[table] = (this.#added[table] ?? 0) + 1;
  }

  removed(row) {
    return this.typed[row] === "";
  }

  toggleRow(row) {
    if (this.removed(row)) delete this.typed[row];
    else this.typed[row] = "";
  }

  /** The verdict's errors, problems or warnings that concern a field. */
  about(kind, top) {
    return this.verdict[kind].filter(({ field }) => within(field, top));
  }

  /** Whether a field still needs a person. */
  open(top) {
    return this.about("errors", top).length > 0 || (this.about("problems", top).length > 0 && !this.looked.has(top));
  }

  async judge() {
    while (this.#judged !== JSON.stringify(this.typed)) {
      const asked = JSON.stringify(this.typed);
      const verdict = await post(`records/${this.view.id}/preview`, this.request);
      if (asked === JSON.stringify(this.typed)) [this.verdict, this.#judged] = [verdict, asked];
    }
  }
}
