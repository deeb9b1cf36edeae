// Starts the page, and binds its buttons and keys.

import { post } from "./api.js";
import { Controller } from "./controller.js";
import { $, fill, h, write } from "./dom.js";
import { showError } from "./toast.js";

const controller = new Controller();
const { editor, queue } = controller;

// `field` keys work only in a text field, and those marked `always` even with no record open.
const COMMANDS = [
  { keys: "Enter", does: "Confirm this field and go on", field: true, once: true, run: () => editor.next({ confirm: true }) },
  { keys: "ArrowDown", does: "Next candidate", field: true, run: () => editor.candidate(1) },
  { keys: "ArrowUp", does: "Previous candidate", field: true, run: () => editor.candidate(-1) },
  { keys: "Escape", does: "Put this field back", field: true, run: () => editor.revert() },
  { keys: "Alt+P", does: "Next problem", run: () => editor.next() },
  { keys: "Control+Enter", does: "Accept the values shown", button: "#accept", once: true, run: () => controller.save("accept") },
  { keys: "Alt+X", does: "Reject: it is no such document", button: "#reject", once: true, run: () => controller.save("reject") },
  { keys: "Alt+K", does: "Keep: it is not a duplicate", button: "#keep", once: true, run: () => controller.save("not_duplicate") },
  { keys: "Alt+R", does: "Retry with the model", button: "#retry", once: true, run: () => controller.retry() },
  { keys: "Alt+Z", does: "Undo", button: "#undo", always: true, once: true, run: () => controller.undo() },
  { keys: "Alt+ArrowDown", does: "Next document", run: () => controller.visit(queue.beside(1)?.id) },
  { keys: "Alt+ArrowUp", does: "Previous document", run: () => controller.visit(queue.beside(-1)?.id) },
  { keys: "PageDown", does: "Scroll the document down", run: () => editor.viewer.turn(1) },
  { keys: "PageUp", does: "Scroll the document up", run: () => editor.viewer.turn(-1) },
  { keys: "Alt+I", does: "Zoom in", button: "#larger", run: () => editor.viewer.zoom(1.25) },
  { keys: "Alt+O", does: "Zoom out", button: "#smaller", run: () => editor.viewer.zoom(0.8) },
  { keys: "Alt+S", does: "Search", always: true, run: () => $("#search").select() },
  { keys: "F1", does: "Show the keys", button: "#help", always: true, run: () => $("#keys").showModal() },
];

const SYMBOLS = { Control: "Ctrl", ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" };
const written = (keys) => keys.split("+").map((key) => SYMBOLS[key] ?? key).join(" ");

async function run(work) {
  try {
    await work();
  } catch (error) {
    showError(error);
  }
  watch(150);
}

function pressed({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  // With Option held, a Mac gives a symbol for the letter.
  const name = /^[a-z]$/i.test(key) ? key.toUpperCase() : altKey && code.startsWith("Key") ? code.slice(3) : key;
  return [(ctrlKey || metaKey) && "Control", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || $("#keys").open) return;
  if (event.repeat && event.key === "Enter") return event.preventDefault(); // A held key must not accept the queue.
  const command = COMMANDS.find(({ keys }) => keys === pressed(event));
  const inField = event.target.matches(event.key.startsWith("Arrow") ? "#fields input" : "#fields :is(input, select)");
  if (!command || (command.field && !inField)) return;
  event.preventDefault();
  const usable = command.always || (controller.view && !(command.button && $(command.button).matches(":disabled, [hidden]")));
  if (usable && !(command.once && event.repeat)) run(command.run);
});

for (const command of COMMANDS.filter(({ button }) => button)) {
  const button = $(command.button);
  button.addEventListener("click", ({ detail }) => (command.once && detail > 1) || run(command.run));
  button.title = `${command.does} (${written(command.keys)})`;
  button.ariaKeyShortcuts = command.keys;
}
fill($("#keys dl"), COMMANDS.map(({ keys, does }) => [h("dt", {}, h("kbd", {}, written(keys))), h("dd", {}, does)]));
$("#keys button").addEventListener("click", () => $("#keys").close());
$("#fit").addEventListener("click", () => editor.viewer.zoom());
$("#toast-undo").addEventListener("click", () => run(() => controller.undo({ saved: true })));
$("#export").addEventListener("click", () => run(() => post("export")));
addEventListener("beforeunload", (event) => controller.unsaved && event.preventDefault());
document.addEventListener("visibilitychange", () => watch(0));

let timer;

function watch(delay) {
  clearTimeout(timer);
  if (document.hidden) return;
  timer = setTimeout(async () => {
    const busy = await controller.watch().catch((error) => {
      write($("#exports"), error.message);
      $("#exports").classList.add("bad");
    });
    watch(busy ? 400 : 2500);
  }, delay);
}

run(() => controller.start(location.hash.slice(1).replace(/\W/g, "")));
