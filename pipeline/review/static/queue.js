// The list on the left, and its filters.

import { post } from "./api.js";
import { $, fill, h } from "./dom.js";
import { STATES, counted, fileName, label, shown } from "./format.js";

const MORE = 100;

export class Queue {
  rows = [];
  counts = {};
  current = null;
  #groups = 25;
  #unfolded = {};
  #asked = 0;
  #drawn = "";

  constructor({ onOpen, onFilter }) {
    this.onOpen = onOpen;
    let timer;
    $("#filters").addEventListener("input", ({ target }) => {
      clearTimeout(timer);
      timer = setTimeout(onFilter, target.id === "search" ? 200 : 0);
    });
  }

  get filtered() {
    return Boolean($("#search").value.trim() || $("#schema").value || $("#state").value !== "queue");
  }

  async load() {
    const asked = ++this.#asked;
    const list = await post("queue", {
      state: $("#state").value,
      schema_name: $("#schema").value,
      text: $("#search").value,
      groups: this.#groups,
      rows: this.#unfolded,
    });
    if (asked < this.#asked || this.#drawn === (this.#drawn = JSON.stringify(list))) return;
    this.rows = list.groups.flatMap((group) => group.rows);
    this.counts = list.counts;
    $("#total").textContent = counted(list.total, "record");
    $("#schema").hidden = list.schemas.length < 2;
    if ($("#schema").length !== list.schemas.length + 1) {
      const options = list.schemas.map((name) => new Option(name, name, false, name === $("#schema").value));
      fill($("#schema"), new Option("All schemas", ""), options);
    }
    const focused = document.activeElement.dataset.id;
    const more = list.more > 0 && this.#more(counted(list.more, "more layout"), () => (this.#groups += MORE));
    fill($("#groups"), list.groups.map((group) => this.#group(group)), more);
    if (focused) this.#button(focused)?.focus();
  }

  mark(id) {
    this.#button(this.current)?.setAttribute("aria-current", false);
    this.current = id;
    this.#button(id)?.setAttribute("aria-current", true);
    this.#button(id)?.scrollIntoView({ block: "nearest" });
  }

  beside(step) {
    return this.rows[this.rows.findIndex((row) => row.id === this.current) + step];
  }

  #button(id) {
    return id && $(`#groups [data-id="${CSS.escape(id)}"]`);
  }

  #more(text, widen) {
    return h("button", { class: "quiet", onclick: () => (widen(), this.load()) }, text);
  }

  #group({ key, title, count, rows }) {
    const left = count - rows.length;
    return [
      h("h2", {}, h("span", { class: "clip", title }, title), h("span", {}, count.toLocaleString("en"))),
      h("ul", {}, rows.map((row) => h("li", {}, this.#row(row)))),
      left > 0 && this.#more(`${left.toLocaleString("en")} more`, () => (this.#unfolded[key] = rows.length + MORE)),
    ];
  }

  #row({ id, source, page, status, doubted, clash, amount }) {
    const doubts = ["review", "retry"].includes(status) && doubted.map(label).join(", ");
    const state = { "data-id": id, "data-status": status, "aria-current": id === this.current };
    return h(
      "button",
      { class: "row", title: source, onclick: () => this.onOpen(id), ...state },
      h("span", { class: "name clip" }, fileName(source), page > 1 && `, page ${page}`),
      h("small", { class: "clip" }, doubts ? `${doubts}?` : (clash ? "May be a duplicate" : STATES[status])),
      h("small", {}, shown(amount)),
    );
  }
}
