// A record beside the accepted one that has its key.

import { h } from "./dom.js";
import { fileName, label, shown } from "./format.js";

export const differences = ({ duplicate }) => duplicate?.values.filter(({ same }) => !same) ?? [];

/** Both records' values in two columns, those that differ first. */
export function comparison(view, onOpen) {
  const { id, source, values } = view.duplicate;
  const different = differences(view);
  const row = ({ path, ours, theirs, same }) => {
    const cell = (value) => h("td", {}, h(same ? "span" : "mark", {}, shown(value) || "empty"));
    return h("tr", {}, h("th", { scope: "row" }, label(path)), cell(ours), cell(theirs));
  };
  const other = h("button", { class: "link", title: `Open ${source}`, onclick: () => onOpen(id) }, fileName(source));
  const head = h("tr", {}, h("td"), h("th", { scope: "col" }, "This one"), h("th", { scope: "col" }, other));
  const rows = [...different, ...values.filter(({ same }) => same)].map(row);
  return [
    h("b", {}, view.status === "duplicate" ? "This repeats an accepted record." : "Is this a duplicate of an accepted record?"),
    h("div", { class: "comparison" }, h("table", { "aria-label": "Comparison" }, h("thead", {}, head), h("tbody", {}, rows))),
  ];
}
