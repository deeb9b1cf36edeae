// The open record: ties its form to its pages, and offers candidates for the chosen field.

import { get } from "./api.js";
import { $, fill, h } from "./dom.js";
import { Form } from "./form.js";
import { showHistory, showNotices, showSums } from "./notices.js";
import { showError } from "./toast.js";
import { Viewer } from "./viewer.js";
import { label, shown } from "./format.js";

const OFFERED = 5;

export class Editor {
  draft = null;
  /** The field that a click on the page fills, with its candidates. */
  #chosen = null;
  #timer;

  constructor(links) {
    this.links = links;
    this.form = new Form({ onChoose: (path) => this.#choose(path), onEdit: (path, text) => this.#edit(path, text) });
    this.viewer = new Viewer({
      wanted: () => (this.#chosen?.pointable ? this.#chosen : null),
      onPick: (place) => this.#take(place),
    });
  }

  show(draft, { focus = true } = {}) {
    this.draft = draft;
    this.#chosen = null;
    this.viewer.show(draft.view);
    this.form.show(draft);
    showHistory(draft.view);
    this.#draw();
    if (draft.dirty) this.judge().catch(showError);
    if (focus && !this.form.nextProblem()) $("#scroller").focus();
  }

  async judge() {
    const { draft } = this;
    await draft.judge();
    if (draft === this.draft) this.#draw();
  }

  /** Go to the next problem, or with none left to the Accept button. `confirm` vouches for the chosen field. */
  async next({ confirm = false } = {}) {
    const top = this.#chosen && this.draft.top(this.#chosen.path).path;
    await this.judge();
    if (confirm && top) {
      if (this.draft.about("errors", top).length) return;
      if (this.draft.about("problems", top).length) this.draft.looked.add(top);
      this.#draw();
    }
    if (!this.form.nextProblem(top)) $("#accept").focus();
  }

  async candidate(step) {
    const chosen = this.#chosen;
    await chosen?.ready;
    if (chosen !== this.#chosen || !chosen?.likely.length) return;
    const [index, count] = [this.#offered(), chosen.likely.length];
    this.#take(chosen.likely[index < 0 && step < 0 ? count - 1 : (index + step + count) % count]);
  }

  /** Put the chosen field back as it was. */
  revert() {
    if (this.#chosen) this.#edit(this.#chosen.path, this.draft.stored(this.#chosen.path));
  }

  #choose(path) {
    if (this.#chosen?.path !== path) {
      const { kind, choices, columns } = this.form.controls.get(path).field;
      const chosen = (this.#chosen = { path, kind, pointable: !choices.length && !columns, likely: [], printed: [] });
      const { id, schema } = this.draft.view;
      const arrive = (found) => Object.assign(chosen, found) === this.#chosen && this.#mark();
      if (chosen.pointable) chosen.ready = get(`records/${id}/choices`, { path, chosen: schema }).then(arrive, showError);
    }
    this.#mark();
    this.viewer.reveal();
  }

  #take(place) {
    this.#edit(this.#chosen.path, place.text, place);
    this.form.focus(this.#chosen.path);
    this.viewer.reveal();
  }

  #edit(path, text, place) {
    if (path) {
      this.draft.set(path, text, place);
      this.draft.looked.delete(this.draft.top(path).path);
    }
    this.#draw();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.judge().catch(showError), place ? 0 : 120);
  }

  /** Which candidate the chosen field holds. */
  #offered() {
    const { path, likely } = this.#chosen;
    const [text, taken] = [this.draft.text(path), likely.indexOf(this.draft.pointed[path])];
    return taken >= 0 ? taken : likely.findIndex((each) => each.text === text || shown(each.value) === text);
  }

  #draw() {
    const { view, verdict } = this.draft;
    this.form.update();
    showSums(verdict);
    showNotices(this.draft, this.links);
    $("#accept span").textContent = verdict.sums.every((sum) => sum.holds) ? "Accept" : "Accept anyway";
    $("#accept").disabled = !view.schema;
    $("#reject").disabled = !view.schema || Boolean(view.rejected);
    $("#retry").disabled = Boolean(view.rejected);
    $("#keep").hidden = !view.duplicate;
    this.#mark();
  }

  #mark() {
    const { draft } = this;
    const { path: chosen, likely = [], pointable } = this.#chosen ?? {};
    const index = chosen ? this.#offered() : -1;
    const first = Math.floor(Math.max(index, 0) / OFFERED) * OFFERED;
    const offers = likely.slice(first, first + OFFERED);
    const places = [...this.form.controls].filter(([, { element }]) => !element.disabled).map(([path]) => ({
      ...draft.place(path),
      kind: path === chosen ? "chosen" : draft.open(draft.top(path).path) ? "doubted" : "seen",
    }));
    const others = offers.filter((offer) => offer !== likely[index]);
    this.viewer.mark([...others.map((offer) => ({ ...offer, kind: "offer" })), ...places]);

    const chip = (offer) => {
      const state = { "aria-pressed": offer === likely[index], onmousedown: (event) => event.preventDefault() };
      return h("button", { class: "clip", tabindex: -1, onclick: () => this.#take(offer), ...state }, offer.text);
    };
    const hint = pointable ? [offers.length > 0 && [h("kbd", {}, "↓"), " or "], "click the page"] : [];
    const title = chosen ? h("b", {}, label(chosen)) : draft.view.schema && "Choose a field, then click its value on the page.";
    fill($("#choices"), title, offers.map(chip), h("span", { class: "hint soft clip" }, hint));
  }
}
