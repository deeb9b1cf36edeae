// The list on the left, and its filters.

import { post } from "./api.js";
import { $, arrange, fill, h } from "./dom.js";
import { isWaiting } from "./draft.js";
import { STATES, counted, fileName, label, shown } from "./format.js";
import { showError } from "./toast.js";

const MORE = 100;
const SEARCH_PAUSE = 200; // Milliseconds without a key, after which the search runs.

export class Queue {
  counts = {};
  #rows = [];
  #current = null;
  /** By a group's key or a record's id, when it was first listed. The list keeps that order while a person works. */
  #ranks = new Map();
  /** The ranks of the open record's group and row, which outlast the row itself. */
  #position = [-1, -1];
  #groups = 25;
  #unfolded = {};
  #latest = null;
  #drawn = "";
  /** By a group's key, its element and what that was drawn from. */
  #sections = new Map();

  /** `hidden` has the ids of the records that are being saved, which are never next. */
  constructor({ onOpen, onFilter, hidden }) {
    Object.assign(this, { onOpen, hidden });
    let timer;
    let searching = false;
    $("#search").addEventListener("focus", () => (searching = Boolean($("#search").value)));
    $("#filters").addEventListener("input", ({ target }) => {
      const typing = target.id === "search";
      const began = typing && !searching;
      if (typing) searching = Boolean(target.value);
      if (began) $("#state").value = "all"; // A search looks everywhere, until a person narrows it.
      if (typing && !searching && $("#state").value === "all") $("#state").value = "queue";
      clearTimeout(timer);
      if (began || !typing) onFilter({ replace: false });
      else timer = setTimeout(() => onFilter({ replace: true }), SEARCH_PAUSE);
    });
  }

  get filtered() {
    return Boolean($("#search").value.trim() || $("#schema").value || $("#state").value !== "queue");
  }

  /** Resolves once the list is current. Gives false if a later call took over. */
  async load({ reorder = false } = {}) {
    const filter = { state: $("#state").value, schema_name: $("#schema").value, text: $("#search").value };
    const request = post("queue", { ...filter, groups: this.#groups, rows: this.#unfolded }).then(async (list) => {
      if (request !== this.#latest) return (await this.#latest, false);
      if (reorder) this.#ranks.clear();
      this.#show(list);
      return true;
    });
    return (this.#latest = request);
  }

  mark(id) {
    this.#button(this.#current)?.setAttribute("aria-current", false);
    this.#current = id;
    this.#position = this.#rows.find((row) => row.id === id)?.position ?? [-1, -1];
    this.#button(id)?.setAttribute("aria-current", true);
    this.#button(id)?.scrollIntoView({ block: "nearest" });
  }

  has(id) {
    return this.#rows.some((row) => row.id === id);
  }

  /** Forget a record that was settled, before the server's list says so. */
  drop(id) {
    this.#rows = this.#rows.filter((row) => row.id !== id);
  }

  first() {
    return this.#rows.find(({ id }) => !this.hidden.has(id));
  }

  /** The other records: those below the open one, and then those above it. */
  upcoming() {
    return [...this.#others(1), ...this.#others(-1)];
  }

  next() {
    return this.upcoming()[0];
  }

  /** The record just below (1) or above (-1) the open one. */
  beside(step) {
    return this.#others(step).at(step > 0 ? 0 : -1);
  }

  #others(side) {
    const [group, row] = this.#position;
    const isOnSide = ({ position }) => Math.sign(position[0] - group || position[1] - row) === side;
    return this.#rows.filter((each) => each.id !== this.#current && !this.hidden.has(each.id) && isOnSide(each));
  }

  #inOrder(items, name) {
    for (const item of items) if (!this.#ranks.has(item[name])) this.#ranks.set(item[name], this.#ranks.size);
    return items.sort((a, b) => this.#ranks.get(a[name]) - this.#ranks.get(b[name]));
  }

  #show(list) {
    const position = (group, row) => [this.#ranks.get(group.key), this.#ranks.get(row.id)];
    this.#rows = this.#inOrder(list.groups, "key").flatMap((group) =>
      this.#inOrder(group.rows, "id").map((row) => ({ ...row, position: position(group, row) })));
    this.#position = this.#rows.find(({ id }) => id === this.#current)?.position ?? this.#position;
    this.counts = list.counts;
    if (this.#drawn === (this.#drawn = JSON.stringify(list))) return;
    $("#state [value=spot_checks]").textContent = `Spot checks${list.counts.spot_checks ? ` (${list.counts.spot_checks})` : ""}`;
    $("#total").textContent = counted(list.total, "record");
    $("#schema").hidden = list.schemas.length < 2;
    const options = list.schemas.map((name) => new Option(name, name, false, name === $("#schema").value));
    if ($("#schema").length !== options.length + 1) fill($("#schema"), new Option("All schemas", ""), options);
    const focused = document.activeElement.dataset.id;
    const more = list.more > 0 && this.#more(counted(list.more, "more layout"), () => (this.#groups += MORE));
    this.#sections = new Map(list.groups.map((group) => [group.key, this.#section(group)]));
    arrange($("#groups"), [...this.#sections.values()].map(({ element }) => element).concat(more || []));
    if (focused) this.#button(focused)?.focus();
  }

  #button(id) {
    return id && $(`#groups [data-id="${CSS.escape(id)}"]`);
  }

  #more(text, widen) {
    return h("button", { class: "quiet", onclick: () => (widen(), this.load().catch(showError)) }, text);
  }

  /** A group that has not changed is not drawn again. Drawing hundreds of rows after each save would delay the next key. */
  #section(group) {
    const [known, drawn] = [this.#sections.get(group.key), JSON.stringify(group)];
    return known?.drawn === drawn ? known : { drawn, element: h("section", {}, this.#group(group)) };
  }

  #group({ key, title, count, rows }) {
    const left = count - rows.length;
    return [
      h("h2", {}, h("span", { class: "clip", title }, title), h("span", {}, count.toLocaleString("en"))),
      h("ul", {}, rows.map((row) => h("li", {}, this.#row(row)))),
      left > 0 && this.#more(`${left.toLocaleString("en")} more`, () => (this.#unfolded[key] = rows.length + MORE)),
    ];
  }

  #row(row) {
    const { id, source, page, status, doubted, clash, held, sender, number, date, amount } = row;
    const doubts = held ? "Held" : isWaiting(row) && doubted.length > 0 && `${doubted.map(label).join(", ")}?`;
    const file = `${fileName(source)}${page > 1 ? `, page ${page}` : ""}`;
    const state = { "data-id": id, "data-status": status, "aria-current": id === this.#current };
    const line = (tag, left, right) => h(tag, { class: "line" }, h("span", { class: "clip" }, left), h("span", {}, right));
    return h(
      "button",
      { class: "row", title: source, onclick: () => this.onOpen(id), ...state },
      line("span", shown(sender) || file, shown(amount)),
      Boolean(number || date) && line("small", shown(number), shown(date)),
      line("small", [doubts || (clash ? "May be a duplicate" : STATES[status]), Boolean(sender) && ` · ${file}`], ""),
    );
  }
}
