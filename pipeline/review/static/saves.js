// Saves go to the server in turn, while the person works on. This says what became of each.

import { post } from "./api.js";
import { $, fill, h, keepFocus, painted, write } from "./dom.js";
import { isWaiting } from "./draft.js";
import { counted, fileName, label, plainly, worded } from "./format.js";
import { reviewer } from "./reviewer.js";
import { toast } from "./toast.js";
import { fetchView } from "./views.js";

const DONE = {
  accept: "Accepted",
  reject: "Rejected",
  duplicate: "Filed as a duplicate:",
  not_duplicate: "Kept",
  release: "Released",
  undo: "Took back the last edit of",
};
/** What the server reports of a save's effect on other records, each kind with its heading. */
const EFFECTS = { released: "Released", changed: "Changed" };
const CHANGED = "It changed while you had it open. Look it over, and save it again.";

export class Saves {
  /** By id, the saves that the server has not answered. */
  pending = new Map();
  /** By id, the records that a save did not settle: their source and the reason. */
  #failures = new Map();
  /** By the server's number for it, each save whose effect on other records is not all known: its source, and what is shown. */
  #jobs = new Map();
  #last = Promise.resolve();

  constructor({ onOpen }) {
    this.onOpen = onOpen;
  }

  /** Resolves when every save so far has been answered. */
  get done() {
    return this.#last;
  }

  /** Gives the saved record, or nothing if it was refused. Never rejects. */
  add(draft, action, more) {
    const { id, source } = draft.view;
    const unseen = draft.changedUnseen;
    const attempt = async () => {
      try {
        if (unseen) throw new Error(CHANGED);
        return this.#report(await this.#send(draft, action, more), action);
      } catch (error) {
        this.#fail(id, source, `was not saved. ${plainly(error.message, draft.view.fields)}`);
      } finally {
        this.pending.delete(id);
      }
    };
    this.#last = Promise.all([this.#last, painted()]).then(attempt);
    this.pending.set(id, this.#last);
    return this.#last;
  }

  /** Show how the exports stand, and what earlier saves did to other records. Gives whether there is news of one. */
  showState({ busy, export_error, results }) {
    const failed = Boolean(export_error) && !busy;
    write($("#exports"), failed ? export_error : busy ? "Updating the exports…" : "✓ Exports are current");
    $("#exports").classList.toggle("bad", failed);
    $("#export").hidden = !failed;
    const isNews = (result, save) => result && (result.done || result.unread !== save.unread);
    const news = [...this.#jobs].filter(([job, save]) => isNews(results[job], save));
    for (const [job, save] of news) {
      if (results[job].done) this.#jobs.delete(job);
      save.unread = results[job].unread;
      this.#showEffects(save, results[job]);
    }
    return news.length > 0;
  }

  /** A record that was only read again is saved all the same, if that changed nothing but what the person typed over. */
  async #send(draft, action, more) {
    const { id, revision, schema } = draft.view;
    try {
      return await post(`records/${id}/save`, { ...draft.request, ...more, action, revision, who: reviewer() });
    } catch (error) {
      if (error.status !== 409) throw error;
      const earlier = draft.change;
      draft.rebase(await fetchView(id, schema));
      if (action === "release") throw new Error(CHANGED); // It may be held for another reason now.
      if (draft.change !== earlier && (draft.change.byPerson || draft.changedUntyped)) throw new Error(CHANGED);
      return this.#send(draft, action, more);
    }
  }

  #report({ record, job, state }, action) {
    const { id, source, schema, status } = record;
    this.#failures.delete(id);
    this.#jobs.set(job, { id, source });
    this.showState(state);
    const done = action === "reject" && !schema ? "Dismissed" : DONE[action];
    const duplicate = status === "duplicate" && action === "accept" ? " It is a duplicate, and is not exported." : "";
    const left = record.holds.length ? "is held until someone releases it" : "still needs a look";
    if (isWaiting(record) && action !== "undo") this.#fail(id, source, `was saved, but ${left}.`);
    else toast(`${done} ${fileName(source)}.${duplicate}`);
    this.#showFailures();
    return record;
  }

  #fail(id, source, reason) {
    this.#failures.set(id, { id, source, reason });
    toast(`${fileName(source)} ${reason}`, { bad: true });
    this.#showFailures();
  }

  #showFailures() {
    const item = ({ id, source, reason }) => {
      const onclick = () => (this.#failures.delete(id), this.#showFailures());
      const close = h("button", { class: "quiet close", "aria-label": "Close", onmousedown: keepFocus, onclick }, "×");
      return h("li", { class: "notice bad" }, close, this.#link({ id, source }), ` ${reason}`);
    };
    fill($("#failures"), [...this.#failures.values()].map(item));
  }

  /** The newest is on top. Only the newest says that nothing else changed. */
  #showEffects(save, result) {
    const part = ([kind, heading]) => {
      const { count = 0, records = [] } = result[kind] ?? {};
      const names = records.map((other, index) => [index > 0 && ", ", this.#link(other)]);
      return count > 0 && h("p", {}, `${heading} ${counted(count, "other record")}: `, names, count > records.length && " …");
    };
    const parts = result.error ? [h("p", { class: "bad" }, result.error)] : Object.entries(EFFECTS).map(part).filter(Boolean);
    if (result.contradicted) parts.unshift(this.offer(result.contradicted));
    $("#effects .none")?.remove();
    const body = parts.length ? parts : h("p", {}, "No other record changed.");
    const rest = `the layout's other ${counted(result.unread, "record")}`;
    const unread = result.unread > 0 && h("p", {}, result.done ? `The next run reads ${rest}.` : `Reading ${rest}…`);
    const item = h("li", { class: parts.length ? null : "none" }, "Saved ", this.#link(save), body, unread);
    if (save.item?.isConnected) {
      save.item.replaceWith(item);
    } else {
      $("#effects").prepend(item);
      $("#effects").scrollTo(0, 0);
    }
    save.item = item;
  }

  /** The accepted records that a save contradicts, with both values. They change only at the person's word. */
  offer({ cause, count, records, revision }) {
    const decide = (action) => async () => {
      try {
        const { job, state } = await post(`records/${cause.id}/save`, { action, revision, who: reviewer() });
        for (const each of document.querySelectorAll(`.contradicted[data-cause="${cause.id}"]`)) each.remove();
        this.#jobs.set(job, { ...cause });
        this.showState(state);
      } catch (error) {
        toast(error.message, { bad: true });
      }
    };
    const button = (action, text) => h("button", { onmousedown: keepFocus, onclick: decide(action) }, text);
    const change = ([path, [old, now]]) => `${label(path)} is ${worded(old)}, but would be ${worded(now)}`;
    return h(
      "div",
      { class: "contradicted", "data-cause": cause.id, "data-revision": revision },
      h("p", {}, `${counted(count, "accepted record")} would now be read differently.`),
      h("p", {}, button("siblings", "Apply to all"), " ", button("no_siblings", "Leave them")),
      records.map((other) => h("p", {}, this.#link(other), ` ${Object.entries(other.changes).map(change).join("; ")}`)),
      count > records.length && h("p", {}, "…"),
    );
  }

  #link({ id, source }) {
    return h("button", { class: "link", title: source, onclick: () => this.onOpen(id) }, fileName(source));
  }
}
