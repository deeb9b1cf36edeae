// Starts the page, and binds its buttons and keys.

import { post } from "./api.js";
import { Controller } from "./controller.js";
import { $, fill, h, keepFocus, write } from "./dom.js";
import { askName, askNameOnce } from "./reviewer.js";
import { showError } from "./toast.js";
import { Typeahead, keyName } from "./typeahead.js";

/** Milliseconds until the server is asked what has changed. */
const POLL = { afterCommand: 150, busy: 400, idle: 2500 };
const TEXT_BOX = "#fields :is(input, textarea)";
const FIELD = "#fields :is(input, textarea, select)";

// A key with `where` works only there. Those marked `always` work with no record open, and `once` ones do not repeat.
const COMMANDS = [
  { keys: "Enter", does: "Confirm this field, and go to the next", where: `${FIELD}, #form`, once: true, run: () => editor.confirm() },
  { keys: "Shift+Enter", does: "Go to the previous field", where: FIELD, run: () => editor.previous() },
  { keys: "ArrowDown", does: "Next candidate", where: TEXT_BOX, run: () => editor.candidate(1) },
  { keys: "ArrowUp", does: "Previous candidate", where: TEXT_BOX, run: () => editor.candidate(-1) },
  { keys: "Escape", does: "Put this field back", where: FIELD, run: () => editor.revert() },
  { keys: "Alt+P", does: "Next problem", run: () => editor.nextProblem() },
  { keys: "Alt+Q", does: "Show or hide why this field holds its value", once: true, run: () => editor.reasons.toggle() },
  { keys: "Control+Enter", does: "Accept the values shown", button: "#accept", once: true, run: () => controller.save("accept") },
  { keys: "Alt+X", does: "Reject it as no such document, or dismiss an unreadable file", button: "#reject", once: true, run: () => controller.save("reject") },
  { keys: "Alt+Y", does: "Yes, it is a duplicate", button: "#duplicate", once: true, run: () => controller.save("duplicate") },
  { keys: "Alt+K", does: "Keep it: it is not a duplicate", button: "#keep", once: true, run: () => controller.save("not_duplicate") },
  { keys: "Alt+L", does: "Type the reason to release a hold", run: () => $("#release input")?.focus() },
  { keys: "Alt+R", does: "Retry with the model", button: "#retry", once: true, run: () => controller.retry() },
  { keys: "Alt+Z", does: "Undo one step in this record", button: "#undo", once: true, run: () => controller.undo() },
  { keys: "Alt+W", does: "Close the warning that the record changed", button: "#changed button", run: () => editor.dismissChange() },
  { keys: "Alt+ArrowDown", does: "Next document", run: () => controller.open(queue.beside(1)?.id) },
  { keys: "Alt+ArrowUp", does: "Previous document", run: () => controller.open(queue.beside(-1)?.id) },
  { keys: "PageDown", does: "Scroll the document down", run: () => editor.viewer.turn(1) },
  { keys: "PageUp", does: "Scroll the document up", run: () => editor.viewer.turn(-1) },
  { keys: "Alt+I", does: "Zoom in", button: "#larger", run: () => editor.viewer.zoom(1.25) },
  { keys: "Alt+O", does: "Zoom out", button: "#smaller", run: () => editor.viewer.zoom(0.8) },
  { keys: "Alt+S", does: "Search", always: true, run: () => ($("#search").focus(), $("#search").select()) },
  { keys: "F1", does: "Show the keys", button: "#help", always: true, run: () => $("#keys").showModal() },
];

const SYMBOLS = { Control: "Ctrl", ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" };
const written = (keys) => keys.split("+").map((key) => SYMBOLS[key] ?? key).join(" ");

const typeahead = new Typeahead({ isCommand: (name) => COMMANDS.some(({ keys }) => keys === name), runCommand });
const controller = new Controller(typeahead);
const { editor, queue } = controller;
let timer;

/** Run a key's command, if it has one where the focus is. Gives whether it has. */
function runCommand(name, { repeat = false } = {}) {
  const command = COMMANDS.find(({ keys }) => keys === name);
  if (!command || (command.where && !document.activeElement.matches(command.where))) return false;
  const switchedOff = command.button && $(command.button).matches(":disabled, [hidden], [hidden] *");
  const usable = command.always || (controller.view && !$("main").inert && !switchedOff);
  if (usable && !(command.once && repeat)) run(command.run);
  return true;
}

async function run(work) {
  try {
    await work();
  } catch (error) {
    showError(error);
  }
  pollIn(POLL.afterCommand);
}

/** An earlier poll that is due stays due, so that steady typing does not put it off for ever. */
function pollIn(delay) {
  if (timer?.due <= performance.now() + delay) return;
  clearTimeout(timer?.id);
  timer = document.hidden ? null : { id: setTimeout(poll, delay), due: performance.now() + delay };
}

async function poll() {
  const busy = await controller.poll().catch((error) => {
    write($("#exports"), error.message);
    $("#exports").classList.add("bad");
  });
  timer = null;
  pollIn(busy ? POLL.busy : POLL.idle);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || $("dialog[open]")) return;
  const heldEnter = event.repeat && event.key === "Enter"; // On a button, it must not accept the whole queue.
  if (heldEnter || runCommand(keyName(event), event)) event.preventDefault();
});

for (const command of COMMANDS.filter(({ button }) => button)) {
  const button = $(command.button);
  button.addEventListener("mousedown", keepFocus);
  button.addEventListener("click", ({ detail }) => (command.once && detail > 1) || run(command.run));
  button.title = `${command.does} (${written(command.keys)})`;
  button.ariaKeyShortcuts = command.keys;
}
fill($("#keys dl"), COMMANDS.map(({ keys, does }) => [h("dt", {}, h("kbd", {}, written(keys))), h("dd", {}, does)]));
$("#keys button").addEventListener("click", () => $("#keys").close());
$("#reasons summary").addEventListener("mousedown", keepFocus);
$("#fit").addEventListener("mousedown", keepFocus);
$("#fit").addEventListener("click", () => editor.viewer.zoom());
$("#export").addEventListener("click", () => run(() => post("export")));
$("#reviewer").addEventListener("click", askName);
$("#read-as select").addEventListener("change", ({ target }) => run(() => controller.readAs(target.value)));
addEventListener("beforeunload", (event) => controller.unsaved && event.preventDefault());
addEventListener("popstate", () => run(() => controller.followAddress()));
document.addEventListener("visibilitychange", () => pollIn(0));

run(() => askNameOnce().then(() => controller.followAddress()));
