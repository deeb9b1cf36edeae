// The open record: ties its form to its pages, and offers candidates for the chosen field.

import { get } from "./api.js";
import { differences } from "./comparison.js";
import { $, fill, h, keepFocus } from "./dom.js";
import { Form } from "./form.js";
import { label, shown } from "./format.js";
import { clearNotices, showChange, showHistory, showNotices, showSums } from "./notices.js";
import { Reasons, showConfidence } from "./reasons.js";
import { showError } from "./toast.js";
import { Viewer } from "./viewer.js";

const OFFERED = 5;
const TYPING_PAUSE = 120; // Milliseconds without a key, after which the server judges the typing.

export class Editor {
  draft = null;
  reasons = new Reasons();
  /** The field that a click on the page fills, with its candidates. */
  #chosen = null;
  #timer;

  /** `links` are what the notices' buttons call. */
  constructor(typeahead, links) {
    Object.assign(this, { typeahead, links });
    this.form = new Form({
      onChoose: (path) => this.#choose(path),
      onEdit: (path, text) => this.#edit(path, text),
      onAnswer: (path, text) => this.#answer(path, text),
    });
    this.viewer = new Viewer({
      wanted: () => (this.#chosen?.pointable ? this.#chosen : null),
      whenReady: (work) => this.#withCandidates(work).catch(showError),
      onPick: (place) => this.#take(place),
    });
  }

  show(draft, { focus = true } = {}) {
    this.draft = draft;
    this.#chosen = null;
    clearNotices();
    this.viewer.show(draft.view);
    this.form.show(draft);
    this.refresh();
    if (focus && !this.form.nextProblem()) ($("#notices [type=password]") ?? $("#form")).focus();
  }

  /** Show the draft after its stored record has changed. Nothing moves, and the focus stays. */
  refresh() {
    this.viewer.update(this.draft.view);
    showHistory(this.draft.view);
    this.#draw();
    if (this.draft.dirty) this.#judge();
  }

  /** Vouch for the chosen field, and go to the next field or cell. */
  confirm() {
    const { draft } = this;
    const path = $("#fields").contains(document.activeElement) ? this.#chosen.path : null;
    if (path && draft.about("problems", draft.top(path).path).length) draft.confirmed.add(draft.top(path).path);
    this.#draw();
    this.form.step(path, 1);
  }

  previous() {
    this.form.step(this.#chosen?.path, -1);
  }

  nextProblem() {
    this.form.nextProblem(this.#chosen && this.draft.top(this.#chosen.path).path);
  }

  candidate(step) {
    return this.#withCandidates(() => {
      const { path, likely } = this.#chosen;
      const [held, count] = [this.#offered(), likely.length];
      const index = held === 0 || likely.includes(this.draft.pointed[path]) ? held : -1; // The best one is not skipped.
      if (count) this.#take(likely[index < 0 && step < 0 ? count - 1 : (index + step + count) % count]);
    });
  }

  /** Put the chosen field back as it was. */
  revert() {
    if (this.#chosen) this.#take({ text: this.draft.stored(this.#chosen.path) });
  }

  /** Take back the last step of unsaved work. Gives its path, or nothing if there was none. */
  undo() {
    const path = this.draft.undo();
    if (path) this.#edit();
    this.form.focus(path);
    return path;
  }

  dismissChange() {
    this.draft.change = null;
    this.#draw();
  }

  async #judge() {
    const { draft } = this;
    await draft.judge().catch(showError);
    if (draft === this.draft) this.#draw();
  }

  /** At once if the chosen field's candidates have come. Otherwise typing waits with it, to keep its order. */
  async #withCandidates(work) {
    const chosen = this.#chosen;
    if (!chosen?.loading) return chosen && work();
    await this.typeahead.hold(async () => {
      await chosen.loading;
      if (chosen === this.#chosen) work();
    });
  }

  #choose(path) {
    if (this.#chosen?.path !== path) {
      this.draft.endStep();
      const { kind, choices, columns } = this.form.controls.get(path).field;
      this.#chosen = { path, kind, pointable: !choices.length && !columns, likely: [], printed: [] };
      if (this.#chosen.pointable) this.#chosen.loading = this.#loadCandidates(this.#chosen);
    }
    this.#mark();
    this.viewer.reveal();
  }

  async #loadCandidates(chosen) {
    const { id, schema } = this.draft.view;
    const found = await get(`records/${id}/choices`, { path: chosen.path, chosen: schema }).catch(showError);
    Object.assign(chosen, found, { loading: null });
    if (chosen === this.#chosen && this.draft) this.#mark();
  }

  #take(place) {
    this.#edit(this.#chosen.path, place.text, place);
    this.form.focus(this.#chosen.path);
    this.viewer.reveal();
  }

  #answer(path, text) {
    this.form.focus(path);
    this.#take({ text });
    this.draft.confirmed.add(this.draft.top(path).path);
    this.#draw();
  }

  #edit(path, text, place) {
    if (path) {
      this.draft.set(path, text, place);
      this.draft.confirmed.delete(this.draft.top(path).path);
    }
    this.#draw();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.draft && this.#judge(), place ? 0 : TYPING_PAUSE);
  }

  /** Which candidate the chosen field holds. */
  #offered() {
    const { path, likely } = this.#chosen;
    const [text, taken] = [this.draft.text(path), likely.indexOf(this.draft.pointed[path])];
    return taken >= 0 ? taken : likely.findIndex((each) => each.text === text || shown(each.value) === text);
  }

  #draw() {
    this.form.update();
    if (!this.form.controls.has(this.#chosen?.path)) this.#chosen = null;
    showSums(this.draft.verdict);
    showNotices(this.draft, this.links);
    showChange(this.draft);
    showConfidence(this.draft);
    showActions(this.draft);
    this.#mark();
  }

  #mark() {
    const { draft } = this;
    const { path: chosen, likely = [] } = this.#chosen ?? {};
    const index = chosen ? this.#offered() : -1;
    const first = Math.floor(Math.max(index, 0) / OFFERED) * OFFERED;
    const offers = likely.slice(first, first + OFFERED);
    const different = new Set(differences(draft.view).map(({ path }) => path));
    const kind = (path) => {
      if (path === chosen) return "chosen";
      return different.has(path) ? "different" : draft.open(draft.top(path).path) ? "doubted" : "seen";
    };
    const paths = [...this.form.controls].filter(([, { element }]) => !element.disabled).map(([path]) => path);
    const others = offers.filter((offer) => offer !== likely[index]).map((offer) => ({ ...offer, kind: "offer" }));
    this.viewer.mark([...others, ...paths.map((path) => ({ ...draft.place(path), kind: kind(path) }))]);
    this.#showCandidates(offers, likely[index]);
    this.reasons.show(draft, chosen);
  }

  #showCandidates(offers, taken) {
    const { path, pointable } = this.#chosen ?? {};
    const chip = (offer) => {
      const attributes = { tabindex: -1, "aria-pressed": offer === taken, onmousedown: keepFocus };
      return h("button", { ...attributes, onclick: () => this.#take(offer) }, offer.text);
    };
    const hint = pointable ? [offers.length > 0 && [h("kbd", {}, "↓"), " or "], "click the page"] : [];
    const title = path ? h("b", {}, label(path)) : this.draft.view.schema && "Choose a field, then click its value on the page.";
    fill($("#choices"), title, offers.map(chip), h("span", { class: "hint soft clip" }, hint));
  }
}

function showActions({ view, verdict, canUndo }) {
  $("#accept span").textContent = verdict.sums.every((sum) => sum.holds) ? "Accept" : "Accept anyway";
  $("#accept").disabled = !view.schema;
  $("#reject").textContent = view.schema ? "Reject" : "Dismiss";
  $("#reject").disabled = $("#retry").disabled = Boolean(view.rejected);
  $("#undo").disabled = !canUndo && !view.undoable;
  $("#keep").hidden = !view.duplicate;
  $("#duplicate").hidden = !view.duplicate || view.status === "duplicate";
}
