// What is said about a whole record: its equations, its duplicate, its history and the problems of no one field.

import { comparison } from "./comparison.js";
import { $, fill, fillIfChanged, h, write } from "./dom.js";
import { STATES, label, plainly, shown } from "./format.js";

export function showSums({ sums }) {
  const line = ({ terms, holds, gap }) => {
    const parts = terms.map(({ path, amount, sign }, index) => [
      (index > 0 || sign) && h("span", { class: "soft" }, index < terms.length - 1 ? (sign ?? "+") : holds ? "=" : "≠"),
      h("span", { class: "term" }, h("small", { class: "clip" }, label(path)), amount),
    ]);
    const outcome = !holds ? `Off by ${gap}` : gap ? `✓ Adjusted by ${gap}` : "✓ Adds up";
    return h("li", { class: holds ? "holds" : "fails" }, parts, h("span", { class: "pill" }, outcome));
  };
  fillIfChanged($("#sums"), sums.map(line));
}

/** Each gives the content of one notice above the fields, or nothing. A new kind of notice is one more of these. */
const NOTICES = [
  ({ view }) => view.spot_check && "Spot check: compare every value with the document. Correct what is wrong, then accept.",
  ({ view }, { onOpen }) => view.duplicate && comparison(view, onOpen),
  ({ view }, { offer }) => view.contradicted && offer(view.contradicted),
  ({ view }, { onRelease }) => view.holds.length > 0 && releaseForm(view.holds, onRelease),
  ({ view }, { onUnlock }) => view.locked && passwordForm(onUnlock),
];

export function showNotices(draft, links) {
  const { view, verdict } = draft;
  const general = [...view.notices, ...verdict.problems, ...verdict.warnings].filter(({ field }) => !draft.top(field));
  const messages = new Set(general.map(({ message }) => plainly(message, view.fields)));
  for (const message of view.holds) messages.delete(plainly(message, view.fields)); // The form for its release has it.
  const notices = [...messages, ...NOTICES.map((notice) => notice(draft, links))].filter(Boolean);
  fillIfChanged($("#notices"), notices.map((notice) => h("div", { class: "notice" }, notice)));
  $("#read-as").hidden = view.schemas.length < 2;
  const option = (name) => h("option", { value: name, selected: name === view.schema ? "" : null }, name);
  fillIfChanged($("#read-as select"), view.schemas.map(option));
}

/** For another record, whose notices may read the same and yet lead elsewhere. */
export function clearNotices() {
  fill($("#notices"));
  fill($("#read-as select"));
}

function passwordForm(onUnlock) {
  const box = h("input", { type: "password", autocomplete: "off", required: "" });
  const onsubmit = (event) => {
    event.preventDefault();
    box.select(); // If it is wrong, the next try replaces it.
    onUnlock(box.value);
  };
  return h("form", { class: "inline", onsubmit }, h("label", {}, "Password", box), h("button", {}, "Open the file"));
}

function releaseForm(holds, onRelease) {
  const box = h("input", { autocomplete: "off", maxlength: 1000, required: "" });
  const onsubmit = (event) => (event.preventDefault(), onRelease(box.value));
  return [
    h("b", {}, "Held until someone releases it"),
    h("ul", { class: "reasons" }, holds.map((message) => h("li", {}, message))),
    h("form", { id: "release", class: "inline", onsubmit }, h("label", {}, "Reason", box), h("button", {}, "Release")),
  ];
}

export function showHistory({ history }) {
  const edit = ({ at, who, action, changes, holds = [], reason }) => {
    const changed = Object.entries(changes).filter(([, [old, now]]) => shown(old) !== shown(now));
    const lines = changed.map(([path, pair]) => {
      const [old, now] = pair.map((value) => shown(value) || "empty");
      return h("div", {}, `${label(path)}: ${pair.some(Array.isArray) ? "rows changed" : `${old} → ${now}`}`);
    });
    const kept = Object.entries(changes).filter(([, [old, now]]) => action !== "undo" && shown(old) === shown(now));
    const values = kept.map(([path, [, now]]) => (Array.isArray(now) ? label(path) : `${label(path)} ${shown(now) || "empty"}`));
    if (kept.length) lines.push(h("div", { class: "soft" }, `Confirmed: ${values.join(" · ")}`));
    lines.push(holds.map((message) => h("div", { class: "soft" }, message)), reason && h("div", {}, `Reason: ${reason}`));
    return h("li", {}, `${at.slice(0, 16).replace("T", " ")} · ${who} · ${action}`, lines);
  };
  $("#history").hidden = !history.length;
  fill($("#history ol"), history.map(edit));
}

/** Say what another tab, a run or an earlier save did to the record while it was open. */
export function showChange({ change, view }) {
  $("#changed").hidden = !change;
  if (!change) return;
  const { before, byPerson } = change;
  const value = ({ values }, path) => shown(values[path]) || "empty";
  const changed = view.fields.filter(({ path }) => value(before, path) !== value(view, path));
  const now = changed.map(({ path, columns }) =>
    `${label(path)} ${columns ? "changed" : `is now ${value(view, path)}, and was ${value(before, path)}`}.`);
  const cause = byPerson ? `${view.history.at(-1)?.who ?? "Someone"} saved this record` : "This record was read again";
  const state = view.status === before.status ? [] : [`Its state is now “${STATES[view.status]}”.`];
  $("#changed").classList.toggle("bad", byPerson);
  write($("#changed span"), [`${cause} while you had it open.`, ...now, ...state].join(" "));
}
