// Which record is open, saving it, and keeping in step with runs and other tabs.

import { get, picture, post } from "./api.js";
import { $, write } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { showChange } from "./notices.js";
import { Queue } from "./queue.js";
import { showError, toast } from "./toast.js";
import { counted, fileName } from "./format.js";

const DONE = { accept: "Accepted", reject: "Rejected", not_duplicate: "Kept", undo: "Took back the last edit of" };
const GLANCE = 700; // Milliseconds within which a key was meant for the record that was open before.
const waits = ({ status }) => status === "review" || status === "retry";

export class Controller {
  /** By id, the drafts of the records that were left with unsaved typing. */
  #drafts = new Map();
  /** This tab's saves, for undo. */
  #saves = [];
  #justSaved = false;
  /** The save whose effect on other records is not known yet. */
  #awaited = null;
  #saving = false;
  #opening = 0;
  #mark = null;
  /** When a record that had been settled elsewhere made way for the next. */
  #swapped = -Infinity;

  constructor() {
    const onOpen = (id) => this.visit(id).catch(showError);
    this.queue = new Queue({ onOpen, onFilter: () => this.start(null, { focus: false }).catch(showError) });
    this.editor = new Editor({ onOpen, onSchema: (chosen) => this.#open(this.view.id, { chosen }).catch(showError) });
  }

  get view() {
    return this.editor.draft?.view;
  }

  get unsaved() {
    return this.editor.draft?.dirty || this.#drafts.size > 0;
  }

  async start(id, options) {
    await this.queue.load();
    const first = () => this.#open(this.queue.rows[0]?.id, options);
    if (id) await this.#open(id).catch((error) => (showError(error), first()));
    else if (!this.queue.rows.some((row) => row.id === this.view?.id)) await first();
  }

  async visit(id) {
    this.#justSaved = false;
    if (id) await this.#open(id);
  }

  async save(action) {
    if (performance.now() - this.#swapped < GLANCE) return toast("That record was settled meanwhile. This is the next.");
    await this.#alone(async () => {
      const { draft } = this.editor;
      if (action !== "reject") {
        await this.editor.judge();
        if (draft.verdict.errors.length) {
          this.editor.form.focus(draft.verdict.errors[0].field);
          throw new Error(`Nothing was saved. ${draft.verdict.errors[0].message}`);
        }
      }
      const later = this.queue.rows.slice(this.queue.rows.findIndex((row) => row.id === draft.view.id) + 1);
      const sent = { ...draft.typed };
      const record = await this.#send(draft, action);
      if (!record) return;
      this.#saves.push(record);
      this.#justSaved = true;
      await this.queue.load().catch(showError);
      const saved = draft.since(sent, record);
      draft.typed = {};
      this.#drafts.delete(record.id);
      const { rows } = this.queue;
      const next = later.find(({ id }) => rows.some((row) => row.id === id)) ?? rows[0];
      if (this.view?.id !== record.id) return saved.dirty && this.#drafts.set(record.id, saved);
      if (saved.dirty) this.#stay(saved);
      else if (waits(record) || !waits(draft.view)) this.#show(saved);
      else await this.#advance(next);
    });
  }

  /** Someone went on typing during the save, so their record stays open, with the caret where it was. */
  #stay(draft) {
    const { name, selectionStart, selectionEnd } = document.activeElement;
    this.#show(draft, { focus: false });
    const { element } = this.editor.form.controls.get(name) ?? {};
    element?.focus();
    element?.setSelectionRange?.(selectionStart, selectionEnd);
    write($("#changed"), "What you typed during the save is not saved yet. Accept again to keep it.");
    $("#changed").hidden = false;
  }

  /** Unsaved typing first, then the save that was just made, then the open record's last edit. */
  async undo({ saved = false } = {}) {
    await this.#alone(async () => {
      if (this.editor.draft?.dirty && !saved) {
        this.editor.draft.typed = {};
        return this.#show(new Draft(this.view));
      }
      const target = this.view?.undoable && !this.#justSaved && !saved ? this.view : this.#saves.at(-1);
      if (!target) return toast("There is nothing to undo.");
      const now = await get(`records/${target.id}`);
      const index = this.#saves.findLastIndex(({ id }) => id === target.id);
      if (index >= 0) this.#saves.splice(index, 1);
      if (now.history.length !== target.history.length) {
        this.#show(new Draft(now));
        return showChange(target, now);
      }
      const record = await this.#send(new Draft(now), "undo");
      if (!record) return;
      this.#saves = this.#saves.map((save) => (save.id === record.id ? record : save));
      this.#justSaved = this.#saves.length > 0;
      await this.queue.load();
      this.#show(new Draft(record));
    });
  }

  async retry() {
    const { id, source, schema } = this.view;
    toast(`Reading ${fileName(source)} again…`, { stay: true });
    const view = await post(`records/${id}/retry`, { chosen: schema }).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
    toast(`Read ${fileName(source)} again. ${!view ? "It became other records." : waits(view) ? "It still needs a look." : `It is ${view.status}.`}`);
    await this.queue.load();
    if (this.view?.id === id) await (view ? this.#show(this.editor.draft.onto(view)) : this.#open(this.queue.rows[0]?.id));
  }

  /** Ask what has changed. Gives whether the server is still working on a save. */
  async watch() {
    const asked = this.view;
    const state = await get("state", { id: asked?.id });
    if (this.#saving || asked !== this.view) return true;
    const results = this.#hear(state);
    const moved = this.#mark !== null && this.#mark !== state.mark;
    const revised = asked && state.revision !== asked.revision;
    this.#mark = state.mark;
    if (results || moved || revised) await this.queue.load();
    if (this.#saving || asked !== this.view) return true;
    if (asked && state.revision === null) await this.#open(this.queue.rows[0]?.id, { focus: false });
    else if (revised) await this.#catchUp(this.editor.draft, { advance: true });
    else if (!asked && (results || moved)) await this.#open(this.queue.rows[0]?.id, { focus: false });
    return state.busy;
  }

  async #alone(work) {
    if (this.#saving) return;
    this.#saving = $("#panel").ariaBusy = true;
    try {
      await work();
    } finally {
      this.#saving = $("#panel").ariaBusy = false;
    }
  }

  /** Gives the saved record, or nothing if it had changed meanwhile. */
  async #send(draft, action) {
    const { id, source, revision } = draft.view;
    try {
      const { record, job, state } = await post(`records/${id}/save`, { ...draft.request, action, revision });
      const done = waits(record) && action !== "undo" ? "Saved, but it still needs a look:" : DONE[action];
      const twin = record.status === "duplicate" && action === "accept" ? " It is a duplicate, and is not exported." : "";
      this.#awaited = { job, text: `${done} ${fileName(source)}.${twin}`, undo: action !== "undo" };
      toast(this.#awaited.text, this.#awaited);
      this.#hear(state);
      return record;
    } catch (error) {
      if (error.status !== 409) throw error;
      if (await this.#catchUp(draft)) return this.#send(draft, action);
      toast(`Nothing was saved. ${error.message}`, { bad: true });
    }
  }

  /** Bring a draft up to the stored record. Gives whether that looks just the same. */
  async #catchUp(draft, { advance = false } = {}) {
    const view = await get(`records/${draft.view.id}`, { chosen: draft.view.schema });
    if (!draft.differs(view)) return Boolean((draft.view = view));
    if (draft !== this.editor.draft) return false;
    const focus = $("main").contains(document.activeElement);
    if (advance && !draft.dirty && waits(draft.view) && !waits(view) && !this.queue.filtered) {
      await this.queue.load();
      if (draft !== this.editor.draft) return false;
      await this.#advance(this.queue.rows[0], { focus });
      this.#swapped = performance.now();
    } else {
      this.#show(draft.onto(view), { focus });
      showChange(draft.view, view);
    }
    return false;
  }

  /** Show how the exports stand and, once that is known, what the last save did for other records. */
  #hear({ busy, export_error, results }) {
    const failed = Boolean(export_error) && !busy;
    write($("#exports"), failed ? export_error : busy ? "Updating the exports…" : "✓ Exports are current");
    $("#exports").classList.toggle("bad", failed);
    $("#export").hidden = !failed;
    const heard = results[this.#awaited?.job];
    if (!heard) return false;
    const { text, undo } = this.#awaited;
    const { fixed, changed, error } = heard;
    const parts = [fixed && `fixed ${counted(fixed, "other record")}`, changed > fixed && `changed ${fixed ? `${changed - fixed} more` : counted(changed, "other record")}`];
    const effect = error ?? (changed ? `That ${parts.filter(Boolean).join(" and ")}.` : "No other record changed.");
    toast(`${text} ${effect}`, { undo, bad: Boolean(error) });
    this.#awaited = null;
    return true;
  }

  /** Open a row of the queue, or the first that still waits if an earlier save has just settled that one. */
  async #advance(row, options) {
    await this.#open(row?.id, options);
    if (!this.view || waits(this.view) || this.view.id !== row?.id || this.queue.filtered) return;
    await this.queue.load();
    if (this.queue.rows[0]?.id !== row.id) await this.#advance(this.queue.rows[0], options);
  }

  async #open(id, { chosen, focus } = {}) {
    const opening = ++this.#opening;
    const draft = () => (id === this.view?.id ? this.editor.draft : this.#drafts.get(id));
    const view = id && (await get(`records/${id}`, { chosen: chosen ?? draft()?.view.schema }));
    if (opening !== this.#opening) return;
    const kept = draft();
    this.#show(view && (kept?.onto(view) ?? new Draft(view)), { focus });
    if (view && !chosen && kept?.dirty && kept.differs(view)) showChange(kept.view, view);
  }

  #show(draft, options) {
    if (this.editor.draft?.dirty) this.#drafts.set(this.view.id, this.editor.draft);
    this.#drafts.delete(draft?.view.id);
    history.replaceState(null, "", `${location.search}${draft ? `#${draft.view.id}` : ""}`);
    $("#viewer").hidden = $("#panel").hidden = !draft;
    $("#empty").hidden = Boolean(draft);
    showChange(null);
    this.queue.mark(draft?.view.id);
    if (!draft) return this.#showEmpty();
    this.editor.show(draft, options);
    const next = this.queue.beside(1);
    const ahead = () => next && (new Image().src = picture(next.id, next.page));
    $("#pages img")?.addEventListener("load", ahead, { once: true });
  }

  #showEmpty() {
    const { filtered, counts } = this.queue;
    this.editor.draft = null;
    $("#empty .seal").hidden = filtered;
    $("#empty h2").textContent = filtered ? "No record matches" : "The queue is clear";
    const unread = counts.failed ? ` ${counted(counts.failed, "file")} could not be read.` : "";
    $("#empty p").textContent = filtered ? "Try another state, or fewer words." : `${counted(counts.accepted ?? 0, "record")} accepted.${unread}`;
  }
}
