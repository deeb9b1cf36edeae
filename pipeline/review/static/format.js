// How names, values and counts are written for people.

export const STATES = {
  review: "To review",
  retry: "Waiting for a retry",
  accepted: "Accepted",
  duplicate: "Duplicate",
  skipped: "Skipped",
  failed: "Unreadable",
};

/** `lines.0.unit_price` is "Lines 1 unit price". */
export function label(path) {
  const steps = path.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) + 1 : step));
  const text = steps.join(" ").replaceAll("_", " ").replace(/\b(id|iban|url)\b/g, (word) => word.toUpperCase());
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const shown = (value) => (value == null ? "" : typeof value === "object" ? JSON.stringify(value) : `${value}`);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A value within a sentence. */
export const worded = (value) => (Array.isArray(value) ? counted(value.length, "row") : shown(value) || "nothing");

/** Rounded down, so that only what is certain reads 100%. */
export const percent = (share) => `${Math.floor(share * 100 + 1e-9)}%`;

export const fileName = (source) => source.split("/").at(-1);

/** A message with the names in the schema's code, such as net_total, as plain words. */
export function plainly(message, fields) {
  const paths = fields.flatMap(({ path, columns }) => [path, ...(columns ?? []).map((c) => `${path}.${c.path}`)]);
  const text = message.replace(/\w+(?:[._]\w+)+/g, (name) => (paths.includes(name) ? label(name).toLowerCase() : name));
  return paths.includes(message.split(" ", 1)[0]) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}
