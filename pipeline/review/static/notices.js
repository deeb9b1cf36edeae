// What is said about a whole record: its equations, its twin, its history and the problems of no one field.

import { $, fill, h } from "./dom.js";
import { fileName, label, plainly, shown } from "./format.js";

export function showSums({ sums }) {
  const line = ({ terms, holds, gap }) => {
    const parts = terms.map(({ path, amount }, index) => [
      index > 0 && h("span", { class: "soft" }, index < terms.length - 1 ? "+" : holds ? "=" : "≠"),
      h("span", { class: "term" }, h("small", { class: "clip" }, label(path)), amount),
    ]);
    const outcome = !holds ? `Off by ${gap}` : gap ? `✓ Adjusted by ${gap}` : "✓ Adds up";
    return h("li", { class: holds ? "holds" : "fails" }, parts, h("span", { class: "pill" }, outcome));
  };
  replace($("#sums"), sums.map(line));
}

export function showNotices(draft, { onOpen, onSchema }) {
  const { view, verdict } = draft;
  const general = [...view.notices, ...verdict.problems, ...verdict.warnings].filter(({ field }) => !draft.top(field));
  const notices = [...new Set(general.map(({ message }) => plainly(message, view.fields)))];
  if (view.duplicate) {
    const { id, source, differs } = view.duplicate;
    const values = Object.entries(differs).map(([path, value]) => `${label(path).toLowerCase()} ${shown(value) || "empty"}`);
    const relation = view.status === "duplicate" ? "This repeats an accepted record" : "An accepted record has the same key";
    notices.unshift([
      `${relation}${values.length ? `, but with ${values.join("; ")}` : ""}.`,
      h("button", { class: "clip", title: source, onclick: () => onOpen(id) }, `Open ${fileName(source)}`),
    ]);
  }
  if (view.schemas.length > 1) {
    const options = view.schemas.map((name) => new Option(name, name, false, name === view.schema));
    notices.push(h("label", {}, "Read it as", h("select", { onchange: (event) => onSchema(event.target.value) }, options)));
  }
  replace($("#notices"), notices.map((notice) => h("div", { class: "notice" }, notice)));
}

export function showHistory({ history }) {
  const edit = ({ at, who, action, changes }) => {
    const changed = Object.entries(changes).filter(([, [old, now]]) => shown(old) !== shown(now));
    const lines = changed.map(([path, pair]) => {
      const [old, now] = pair.map((value) => shown(value) || "empty");
      return h("div", {}, `${label(path)}: ${pair.some(Array.isArray) ? "rows changed" : `${old} → ${now}`}`);
    });
    const kept = Object.entries(changes).filter(([, [old, now]]) => action !== "undo" && shown(old) === shown(now));
    const values = kept.map(([path, [, now]]) => (Array.isArray(now) ? label(path) : `${label(path)} ${shown(now) || "empty"}`));
    if (kept.length) lines.push(h("div", { class: "soft" }, `Confirmed: ${values.join(" · ")}`));
    return h("li", {}, `${at.slice(0, 16).replace("T", " ")} · ${who} · ${action}`, lines);
  };
  $("#history").hidden = !history.length;
  fill($("#history ol"), history.map(edit));
}

/** Say what another tab or a run did to the record while it was open. */
export function showChange(before, after) {
  $("#changed").hidden = !before;
  if (!before) return;
  const changed = after.fields.filter(({ path }) => shown(before.values[path]) !== shown(after.values[path]));
  const who = after.history.length > before.history.length ? "Someone saved this record" : "This record was read again";
  const now = changed.map(({ path, columns }) => ` ${label(path)} ${columns ? "changed" : `is now ${shown(after.values[path]) || "empty"}`}.`);
  $("#changed").textContent = `${who} while you had it open.${now.join("")} Look it over before you accept.`;
}

/** What reads the same stays, with its focus, and is not announced again. */
function replace(parent, children) {
  const markup = children.map((child) => child.outerHTML).join("");
  if (parent.innerHTML !== markup || parent.dataset.record !== location.hash) fill(parent, children);
  parent.dataset.record = location.hash;
}
