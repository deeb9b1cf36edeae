// The one message at the foot of the page.

import { $ } from "./dom.js";

let timer;

export function toast(text, { bad = false, undo = false, stay = false } = {}) {
  clearTimeout(timer);
  $("#toast span").textContent = text;
  $("#toast").classList.toggle("bad", bad);
  $("#toast-undo").hidden = !undo;
  if (text && !stay) timer = setTimeout(() => toast(""), bad ? 15000 : 8000);
}

export const showError = (error) => toast(error.message, { bad: true });
