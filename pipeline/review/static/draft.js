// A record, with what has been typed into it and not yet saved. Rows keep their numbers until it is.

import { post } from "./api.js";
import { shown } from "./format.js";

/** Milliseconds that a person needs to notice a new value. An Accept that comes sooner was meant for the old one. */
const TIME_TO_NOTICE = 1000;

export const within = (path, top) => path === top || Boolean(path?.startsWith(`${top}.`));

export const isWaiting = ({ status }) => status === "review" || status === "retry";

export class Draft {
  typed = {};
  /** By path, the place on the page that a typed value was taken from. */
  pointed = {};
  confirmed = new Set();
  /** What others did to the record while it was open: the view from before, when, and whether that was seen. */
  change = null;
  /** Once it is saved, the record has a new draft. */
  saved = false;
  #added = {};
  /** For undo: how things stood before each step. Typing on in one field is one step. */
  #steps = [];
  #typingIn = null;
  #judged = "{}";
  #judging = null;

  constructor(view) {
    this.view = view;
    this.verdict = view.verdict;
    this.openedUnsettled = isWaiting(view) || view.status === "failed";
  }

  get dirty() {
    return Object.keys(this.typed).length > 0;
  }

  get request() {
    return { typed: this.typed, chosen: this.view.schema };
  }

  /** The typed values that are known to be unreadable. None while the server has yet to judge the latest typing. */
  get knownErrors() {
    return this.#judged === JSON.stringify(this.typed) ? this.verdict.errors : [];
  }

  /** Whether saving now would vouch for something that the person has not seen. */
  get changedUnseen() {
    const { change } = this;
    if (!change || change.seen) return false;
    return change.byPerson || (this.changedUntyped && performance.now() - change.at < TIME_TO_NOTICE);
  }

  /** Whether the last change gave a new value to a field that the person has not typed over, before or since. */
  get changedUntyped() {
    return this.change.paths.some((path) => !(path in this.typed));
  }

  /** Move the typing onto a newer view. Where a list's rows changed, what was typed in it has lost its place. */
  rebase(view) {
    const before = this.view;
    const changed = view.fields.filter(({ path }) => shown(view.values[path]) !== shown(before.values[path]));
    // "Apply to all" is a save of another record, and most often this person's own.
    const byPerson = view.history.slice(before.history.length).some(({ action }) => action !== "siblings");
    for (const { path } of changed.filter(({ columns }) => columns)) this.#dropList(path);
    this.view = view;
    if (!this.dirty) this.verdict = view.verdict;
    this.#judged = this.dirty ? null : "{}";
    if (!changed.length && !byPerson && view.status === before.status) return;
    const earlier = this.change?.seen ? null : this.change;
    this.change = {
      before: earlier?.before ?? before,
      byPerson: byPerson || Boolean(earlier?.byPerson),
      paths: [...changed.map(({ path }) => path), ...(this.changedUnseen ? this.change.paths : [])],
      at: performance.now(),
      seen: false,
    };
  }

  #dropList(table) {
    for (const state of [{ typed: this.typed, pointed: this.pointed, added: this.#added }, ...this.#steps]) {
      for (const byPath of [state.typed, state.pointed, state.added]) {
        for (const path of Object.keys(byPath)) if (within(path, table)) delete byPath[path];
      }
    }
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

  /** `place` is given for a value that was picked and not typed, which is a step of its own. */
  set(path, text, place) {
    if (text !== this.text(path) && (place || this.#typingIn !== path)) this.#beginStep(path);
    this.#typingIn = place ? null : path;
    this.pointed[path] = place;
    if (text === this.stored(path)) delete this.typed[path];
    else this.typed[path] = text;
  }

  /** What is typed next is a new step, even in the same field. */
  endStep() {
    this.#typingIn = null;
  }

  /** Take back the last step. Gives its path, or nothing if there was none. */
  undo() {
    const step = this.#steps.pop();
    if (step) [this.typed, this.pointed, this.#added] = [step.typed, step.pointed, step.added];
    this.endStep();
    return step?.path;
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  #beginStep(path) {
    this.#steps.push({ path, typed: { ...this.typed }, pointed: { ...this.pointed }, added: { ...this.#added } });
    this.endStep();
  }

  place(path) {
    if (this.pointed[path]?.box) return this.pointed[path];
    return path in this.typed ? this.verdict.typed[path] : this.view.evidence[path];
  }

  rows(table) {
    return (this.view.values[table]?.length ?? 0) + (this.#added[table] ?? 0);
  }

  addRow(table) {
    this.#beginStep(table);
    this.#added[table] = (this.#added[table] ?? 0) + 1;
  }

  removed(row) {
    return this.typed[row] === "";
  }

  toggleRow(row) {
    this.#beginStep(row);
    if (this.removed(row)) delete this.typed[row];
    else this.typed[row] = "";
  }

  /** The verdict's errors, problems or warnings that concern a field. */
  about(kind, top) {
    return this.verdict[kind].filter(({ field }) => within(field, top));
  }

  /** Whether a field still needs a person. */
  open(top) {
    return this.about("errors", top).length > 0 || (this.about("problems", top).length > 0 && !this.confirmed.has(top));
  }

  /** Have the server judge the typing. Calls that overlap share one request. */
  judge() {
    return (this.#judging ??= this.#judgeLatest().finally(() => (this.#judging = null)));
  }

  async #judgeLatest() {
    while (this.#judged !== JSON.stringify(this.typed)) {
      const [asked, view] = [JSON.stringify(this.typed), this.view];
      const verdict = await post(`records/${view.id}/preview`, this.request);
      if (asked === JSON.stringify(this.typed) && view === this.view) [this.verdict, this.#judged] = [verdict, asked];
    }
  }
}
