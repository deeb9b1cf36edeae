// Which record is open, what follows a save, and keeping in step with runs and other tabs.
//
// Only the person changes which record is open. A key acts at once, or else holds the keys after it until it has.

import { readAddress, writeAddress } from "./address.js";
import { get, post } from "./api.js";
import { $, painted } from "./dom.js";
import { Draft, isWaiting } from "./draft.js";
import { Editor } from "./editor.js";
import { counted, fileName, label } from "./format.js";
import { Queue } from "./queue.js";
import { Saves } from "./saves.js";
import { showError, toast } from "./toast.js";
import { ViewCache, fetchView } from "./views.js";

/** Enough for several Accepts a second while each reply takes half of one. */
const PREFETCHED = 5;

export class Controller {
  /** By id, the drafts that were left with unsaved typing or with a warning. */
  #drafts = new Map();
  #views = new ViewCache();
  /** Counts the changes of record, so that a slow answer does not replace a later one. */
  #navigation = 0;
  /** Counts the changes of filter. Only a later one ends an earlier one, and a reload in the background does not. */
  #filtering = 0;
  #marker = null;

  constructor(typeahead) {
    this.typeahead = typeahead;
    const reporting = (work) => (...values) => work(...values).catch(showError);
    const onOpen = reporting((id) => this.open(id));
    this.saves = new Saves({ onOpen });
    this.queue = new Queue({ onOpen, onFilter: reporting((options) => this.#filter(options)), hidden: this.saves.pending });
    const onRelease = reporting((reason) => this.save("release", { reason }));
    const onUnlock = reporting((password) => this.retry(password));
    this.editor = new Editor(typeahead, { onOpen, onRelease, onUnlock, offer: (found) => this.saves.offer(found) });
  }

  get view() {
    return this.editor.draft?.view;
  }

  get unsaved() {
    return this.saves.pending.size > 0 || [this.editor.draft, ...this.#drafts.values()].some((draft) => draft?.dirty);
  }

  /** Show what the address names: at the start, and after Back or Forward. */
  followAddress() {
    const id = readAddress();
    return this.#navigate(async () => {
      await this.queue.load();
      const named = id && (await Promise.resolve(this.#draftOf(id)).catch(showError));
      return named || this.#draftOf(this.queue.next()?.id);
    }, { replace: true });
  }

  async open(id) {
    if (!id) return;
    const draft = this.#draftOf(id);
    if (draft instanceof Draft) this.#show(draft);
    else await this.#navigate(() => draft);
  }

  /** Show the open record as another schema reads it. Nothing is stored until it is accepted. */
  async readAs(schema) {
    const { draft } = this.editor;
    if (draft.dirty && !confirm("Drop what you typed into this record?")) return ($("#read-as select").value = draft.view.schema);
    await this.#navigate(async () => new Draft(await fetchView(draft.view.id, schema)));
  }

  async save(action, more) {
    const { draft } = this.editor;
    const { view } = draft;
    const [error] = action === "accept" || action === "not_duplicate" ? draft.knownErrors : [];
    if (error) {
      this.editor.form.focus(error.field);
      throw new Error(`Nothing was saved. ${label(error.field)}: ${error.message}`);
    }
    if (action === "accept" && view.duplicate && isWaiting(view) && !draft.dirty && !view.verdict.problems.length) {
      throw new Error("Say whether it is a duplicate, or correct the value that makes it look like one.");
    }
    if (action === "release" && draft.dirty) throw new Error("Accept or undo what you typed first. A release covers the saved values.");
    const doubtsRemain = action === "not_duplicate" && draft.verdict.problems.length > 0;
    // Not by the record's state now, which an earlier save may change at any moment.
    const workingThrough = ["queue", "spot_checks"].includes($("#state").value) || draft.openedUnsettled;
    const movesOn = workingThrough && action !== "undo" && !doubtsRemain;
    const saved = this.saves.add(draft, action, more).then((record) => this.#afterSave(draft, record));
    if (movesOn) await this.#moveOn(view.id, saved);
    else await this.#navigate(() => saved);
  }

  /** One step of the open record: unsaved work first, then its last saved edit. */
  async undo() {
    const path = this.editor.undo();
    if (path) toast(`Took back the change to ${label(path).toLowerCase()}.`);
    else if (this.view.undoable) await this.save("undo");
  }

  /** Read the open record's file again, with the model, and with a password if it is locked. */
  async retry(password) {
    const { id, source, schema } = this.view;
    toast(`Reading ${fileName(source)} again…`, { stay: true });
    const view = await post(`records/${id}/retry`, { chosen: schema, password });
    const outcome = view.status === "failed" ? "It still cannot be read." : isWaiting(view) ? "It needs a look." : `It is ${view.status}.`;
    toast(`Read ${fileName(source)} again. ${outcome}`);
    if (this.view?.id === id && view.id === id && view.schema === schema) this.#refresh(view);
    else if (this.view?.id === id) this.#show(new Draft(view), { focus: false });
    await this.#loadQueue();
  }

  /** Ask what has changed. Gives whether the server is still working on a save. */
  async poll() {
    const asked = this.view;
    const state = await get("state", { id: asked?.id });
    const finished = this.saves.showState(state);
    const moved = this.#marker !== null && this.#marker !== state.marker;
    this.#marker = state.marker;
    const outdated = asked && state.revision && (state.revision !== asked.revision || state.status !== asked.status);
    if (finished || moved || outdated) await this.#loadQueue({ again: true });
    const undisturbed = () => asked === this.view && !$("main").inert;
    if ((outdated || (finished && asked?.contradicted)) && undisturbed()) {
      const view = await fetchView(asked.id, asked.schema);
      if (undisturbed()) this.#refresh(view);
    } else if (!asked && (finished || moved) && undisturbed()) {
      await this.#showQuietly(this.queue.next()?.id, { replace: true });
    }
    return state.busy || this.saves.pending.size > 0;
  }

  async #filter({ replace }) {
    writeAddress(this.view?.id, { replace });
    const filtering = ++this.#filtering;
    while (!(await this.#loadQueue({ reorder: true }))) if (filtering !== this.#filtering) return;
    if (!this.queue.has(this.view?.id)) await this.#showQuietly(this.queue.first()?.id, { replace: true });
  }

  /** Gives the record's draft as it now stands. One that was not saved is kept. */
  #afterSave(draft, record) {
    const { id } = draft.view;
    if (record) {
      draft.saved = true;
      this.#drafts.delete(id);
      if (!isWaiting(record)) this.queue.drop(id);
    } else if (draft !== this.editor.draft) {
      this.#drafts.set(id, draft);
    }
    this.#loadQueue().catch(showError);
    return record ? new Draft(record) : draft;
  }

  /** Open the next record without waiting for the save. With none in the list, see first what the save leaves. */
  async #moveOn(id, saved) {
    const next = this.queue.next();
    if (next) return this.open(next.id);
    let other;
    await this.#navigate(async () => {
      const draft = await saved;
      await this.queue.load();
      other = this.queue.next();
      if (other) return this.#draftOf(other.id);
      const refused = draft === this.editor.draft;
      return refused || this.queue.has(id) ? draft : null;
    }, { keysBelong: () => Boolean(other) });
  }

  /** A record's draft, with what was typed into it before. A promise of it, unless its view was fetched ahead. */
  #draftOf(id) {
    if (!id) return null;
    if (this.saves.pending.has(id)) return this.saves.done.then(() => this.#draftOf(id));
    const kept = id === this.view?.id && !this.editor.draft.saved ? this.editor.draft : this.#drafts.get(id);
    if (kept) return this.#resume(kept);
    const view = this.#views.take(id);
    return view instanceof Promise ? view.then((arrived) => new Draft(arrived)) : new Draft(view);
  }

  /** Judged before it is shown, so that the focus starts at what is wrong now. */
  async #resume(draft) {
    draft.rebase(await fetchView(draft.view.id, draft.view.schema));
    await draft.judge().catch(showError);
    return draft;
  }

  /** Show the draft that `find` gives. Meanwhile the old record takes no input, and keys are kept for the new one. */
  #navigate(find, { replace, keysBelong = () => true } = {}) {
    const navigation = ++this.#navigation;
    return this.typeahead.hold(async () => {
      $("main").inert = true;
      try {
        const draft = await find();
        if (navigation !== this.#navigation) return true;
        this.#show(draft, { replace, focus: keysBelong() && !$("#filters").contains(document.activeElement) });
        if (!keysBelong()) $("#form").focus();
        return Boolean(draft) && keysBelong();
      } finally {
        if (navigation === this.#navigation) $("main").inert = false;
      }
    });
  }

  /** For a change that the person did not ask for with a key: the focus stays where it is. */
  async #showQuietly(id, options) {
    const navigation = this.#navigation;
    const draft = await this.#draftOf(id);
    const typingInForm = $("#fields").contains(document.activeElement);
    if (navigation === this.#navigation && !typingInForm) this.#show(draft, { ...options, focus: false });
  }

  #show(draft, { focus, replace } = {}) {
    const left = this.editor.draft;
    if (left && !left.saved && (left.dirty || left.changedUnseen)) this.#drafts.set(left.view.id, left);
    this.#drafts.delete(draft?.view.id);
    this.#navigation++;
    writeAddress(draft?.view.id, { replace });
    $("main").inert = false;
    $("#viewer").hidden = $("#panel").hidden = !draft;
    $("#empty").hidden = Boolean(draft);
    this.queue.mark(draft?.view.id);
    if (!draft) return this.#showEmpty();
    if (draft.change) draft.change.seen = true; // The record opens with the warning at its top.
    this.editor.show(draft, { focus });
    painted().then(() => this.#prefetch());
  }

  #refresh(view) {
    this.editor.draft.rebase(view);
    this.editor.refresh();
  }

  async #loadQueue({ again, reorder } = {}) {
    const current = await this.queue.load({ reorder });
    this.#prefetch({ again });
    return current;
  }

  #prefetch(options) {
    this.#views.prefetch(this.queue.upcoming().slice(0, PREFETCHED).map(({ id }) => id), options);
  }

  #showEmpty() {
    const { filtered, counts } = this.queue;
    this.editor.draft = null;
    const checked = $("#state").value === "spot_checks" && !counts.spot_checks;
    $("#empty .seal").hidden = filtered && !checked;
    if (checked) {
      $("#empty h2").textContent = "No spot check is waiting";
      $("#empty p").textContent = "The report has the measured error.";
      return;
    }
    $("#empty h2").textContent = filtered ? "No record matches" : "The queue is clear";
    const unread = counts.failed ? ` ${counted(counts.failed, "file")} could not be read.` : "";
    const drawn = counts.spot_checks ? ` Choose “Spot checks” above the list to check ${counts.spot_checks} of them.` : "";
    $("#empty p").textContent = filtered ? "Try another state, or fewer words." : `${counted(counts.accepted ?? 0, "record")} accepted.${drawn}${unread}`;
  }
}
