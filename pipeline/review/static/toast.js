// The one message at the foot of the page.

import { $ } from "./dom.js";

let timer;

export function toast(text, { bad = false, stay = false } = {}) {
  clearTimeout(timer);
  $("#toast").textContent = text;
  $("#toast").classList.toggle("bad", bad);
  if (text && !stay) timer = setTimeout(() => toast(""), bad ? 15000 : 5000);
}

export function showError(error) {
  toast(error.message, { bad: true });
  if (error.name !== "Error") reportError(error); // A fault of the page's own code belongs in the console too.
}
