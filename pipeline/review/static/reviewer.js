// The name under which edits go into the history.

import { $ } from "./dom.js";

// A cookie, because all else that a browser stores belongs to one port, and the server's port is new at each start.
const COOKIE = "rowmill_reviewer";
const A_YEAR = 365 * 24 * 3600;

const stored = () => document.cookie.split("; ").find((each) => each.startsWith(`${COOKIE}=`))?.slice(COOKIE.length + 1);

/** Empty for a person who gave none. The history then has the server's login. */
export const reviewer = () => decodeURIComponent(stored() ?? "");

export async function askName() {
  const [dialog, box] = [$("#name"), $("#name input")];
  box.value = reviewer();
  dialog.showModal();
  await new Promise((done) => {
    // Not on `close`, which comes late enough for the next key to be lost.
    dialog.oncancel = done;
    $("#name form").onsubmit = (event) => (event.preventDefault(), done());
  });
  dialog.close();
  document.cookie = `${COOKIE}=${encodeURIComponent(box.value.trim())}; max-age=${A_YEAR}; samesite=strict`;
  showName();
}

export async function askNameOnce() {
  if (stored() === undefined) await askName();
  else showName();
}

function showName() {
  $("#reviewer").textContent = reviewer() || "Your name";
}
