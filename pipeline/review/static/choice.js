// Typing into a field of fixed choices. Left to the browser, the C of a stray "Coolblue" would choose "credit note".

import { toast } from "./toast.js";

/** By menu: what has been typed into it, and what it held before that. */
const typing = new WeakMap();

/** Choose the option that starts with all that was typed. If there is none, the menu goes back to what it held. */
export function typeInto(menu, text) {
  const { typed = "", before = menu.value } = typing.get(menu) ?? {};
  const whole = typed + text;
  const option = [...menu.options].find(({ label }) => label.toLowerCase().startsWith(whole.toLowerCase()));
  menu.value = option?.value ?? before;
  menu.dispatchEvent(new Event("input"));
  typing.set(menu, { typed: whole, before });
  if (!option) toast(`“${whole}” is none of this field's choices. Press Backspace to start again.`, { bad: true });
}

export function readTypingWhole(menu) {
  menu.addEventListener("keydown", (event) => {
    const { key, ctrlKey, altKey, metaKey } = event;
    const opens = key === " " && !typing.has(menu);
    if (key.length === 1 && !(ctrlKey || altKey || metaKey || opens)) {
      event.preventDefault();
      typeInto(menu, key);
    } else if (key === "Backspace" || key === "Escape") {
      typing.delete(menu);
    }
  });
  for (const name of ["input", "blur"]) menu.addEventListener(name, () => typing.delete(menu));
}
