// How sure the reading is, and why the chosen field holds its value: what `rowmill explain` says, in a clerk's words.

import { get } from "./api.js";
import { $, fillIfChanged, h, write } from "./dom.js";
import { within } from "./draft.js";
import { counted, label, percent, shown, worded } from "./format.js";

const LISTED = 3;
/** A value that is less likely than this is no rival worth naming. */
const LEAST_PROBABILITY = 0.01;
/** The problems that a low confidence raises. Any other knows more than the confidence, which would mislead beside it. */
const UNSURE = ["weak_support", "close_rival", "missed_value", "unsure_absence", "unsure_rows"];
const WITNESSES = {
  person: "a person",
  xml: "the file's XML",
  layout: "its place in earlier documents",
  labels: "its caption",
  sums: "the sums",
  page: "the page as a whole",
  model: "the language model",
  scorer: "its look and place",
};

const objects = ({ code }) => !UNSURE.includes(code);
const witness = (name) => WITNESSES[name] ?? name;

/** Of the values as they were read. None for a spot check, whose verdict it would sway. */
export function showConfidence({ view, dirty }) {
  $("#confidence").hidden = view.confidence == null || view.spot_check || dirty || view.verdict.problems.some(objects);
  write($("#confidence"), `Whole record: ${percent(view.confidence)} sure`);
}

/** The same for one field. A value that a person gave needs none. */
export function fieldConfidence({ view, typed }, path) {
  const { confidence, by = [] } = view.evidence[path] ?? {};
  const edited = Object.keys(typed).some((each) => within(each, path));
  const vetoed = view.verdict.problems.some((problem) => within(problem.field, path) && objects(problem));
  return confidence == null || view.spot_check || edited || vetoed || by.includes("person") ? "" : percent(confidence);
}

export class Reasons {
  /** The view that was asked about, and once it has come the answer: its `fields`, or an `error`. */
  #asked = {};
  #draft = null;
  #path = null;

  constructor() {
    $("#reasons").addEventListener("toggle", () => this.#draw());
  }

  toggle() {
    $("#reasons").toggleAttribute("open");
  }

  /** `path` is the chosen field or cell, if there is one. */
  show(draft, path) {
    [this.#draft, this.#path] = [draft, path && draft.top(path).path];
    this.#draw();
  }

  #draw() {
    const [{ view }, path] = [this.#draft, this.#path];
    $("#reasons").hidden = !view.schema;
    if (!$("#reasons").open || !view.schema) return;
    if (this.#asked.view !== view) this.#ask(view);
    const { fields, error } = this.#asked;
    const waiting = error ?? (path ? "Reading the document…" : "Choose a field.");
    const lines = fields?.[path] ? sentences(view, path, fields[path]) : [waiting];
    fillIfChanged($("#reasons ul"), lines.filter(Boolean).map((line) => h("li", {}, line)));
  }

  /** Only while the pane is open, as the server reads the whole document again. */
  async #ask(view) {
    const asked = (this.#asked = { view });
    const answer = get(`records/${view.id}/explanation`, { chosen: view.schema });
    Object.assign(asked, await answer.catch(({ message }) => ({ error: message })));
    this.#draw();
  }
}

function sentences(view, path, { value, options, candidates, claims, withdrawn, table }) {
  const [stored, { by = [], text: printed } = {}] = [view.values[path], view.evidence[path]];
  const grounds = by.length && shown(stored) ? `, going by ${by.map(witness).join(" and ")}` : "";
  const likely = options.filter(({ probability }) => probability >= LEAST_PROBABILITY).slice(0, LISTED);
  const own = candidates.find(({ text }) => text === printed);
  const captioned = candidates.filter(({ score, caption }) => own && score >= own.score && caption).slice(0, LISTED);
  const dissenting = claims.filter((claim) => worded(claim.value) !== worded(value));
  return [
    [h("b", {}, label(path)), `: ${worded(stored)}${grounds}.`],
    worded(value) !== worded(stored) && `Read again today, it would be ${worded(value)}.`,
    likely.length > 0 && `Likeliest: ${likely.map((each) => `${worded(each.value)} (${percent(each.probability)})`).join(", ")}.`,
    ...new Set(dissenting.map((claim) => `Going by ${witness(claim.witness)}, it would be ${worded(claim.value)}.`)),
    ...withdrawn,
    ...captioned.map(({ text, page, caption }) => `Page ${page} prints ${text} ${caption}.`),
    ...(table?.left_out ?? []).map(([text, cause]) => `Left out (${cause}): ${text}`),
  ];
}
