// The filters and the open record are kept in the address, so that a reload, Back and Forward find them again.

import { $ } from "./dom.js";

const FILTERS = { search: "", state: "queue", schema: "" }; // By the id of its control, each filter's default.

/** Set the filters from the address. Gives the id of the record that it names. */
export function readAddress() {
  const query = new URLSearchParams(location.search);
  const schema = query.get("schema");
  if (schema && ![...$("#schema").options].some(({ value }) => value === schema)) $("#schema").add(new Option(schema));
  for (const [name, fallback] of Object.entries(FILTERS)) $(`#${name}`).value = query.get(name) ?? fallback;
  $("#state").value ||= FILTERS.state;
  return location.hash.slice(1).replace(/\W/g, "");
}

/** With `replace`, Back passes over the address that was there. */
export function writeAddress(id, { replace = false } = {}) {
  const address = new URL(location);
  for (const [name, fallback] of Object.entries(FILTERS)) {
    if ($(`#${name}`).value === fallback) address.searchParams.delete(name);
    else address.searchParams.set(name, $(`#${name}`).value);
  }
  address.hash = id ?? "";
  if (address.href !== location.href) history[replace ? "replaceState" : "pushState"](null, "", address);
}
