import { chooseTool, drag, holdKey, zoom } from "./camera.js";
import { shiftSpeed } from "./controls.js";
import { buttonsOf, byId, row } from "./dom.js";
import { apply } from "./editor.js";
import { closeInspector, inspect } from "./inspector.js";
import { canvas } from "./picture.js";

/**
 * @param {string} id
 * @returns {() => void}
 */
const click = (id) => () => byId(id).click();

/** @type {{shown: string, does: string, keys?: string[], act?: (which: number, event: KeyboardEvent) => void}[]} */
const SHORTCUTS = [
  { shown: "Space", does: "Pause or play", keys: [" "], act: click("pause") },
  { shown: ".", does: "One step", keys: ["."], act: click("step") },
  { shown: "R", does: "Reset", keys: ["r"], act: click("reset") },
  { shown: "[ ]", does: "Slower, faster", keys: ["[", "]"], act: (which) => shiftSpeed(2 * which - 1) },
  { shown: "1 2 3 4", does: "Orbit, pan, fly, brush", keys: ["1", "2", "3", "4"], act: (which) => buttonsOf("tools")[which].hidden || chooseTool(buttonsOf("tools")[which].value) },
  {
    shown: "Drag, arrows", does: "Use that tool. With Shift or the right button, pan instead of orbit, or the reverse", keys: ["arrowleft", "arrowright", "arrowup", "arrowdown"],
    act: (which, event) => drag([0.04, -0.04, 0, 0][which], [0, 0, 0.04, -0.04][which], event.shiftKey),
  },
  { shown: "Wheel, pinch, − +", does: "Zoom", keys: ["-", "+", "="], act: (which) => zoom(which === 0 ? -0.25 : 0.25) },
  { shown: "W A S D, Q E", does: "Fly; down and up" },
  { shown: "0, T, O", does: "Home, top, perspective", keys: ["0", "t", "o"], act: (which) => byId(["home", "top-view", "projection"][which]).click() },
  { shown: "Click, I", does: "Inspect a cell or agent; the one in the middle", keys: ["i"], act: () => inspect([canvas.width / canvas.height / 2, 0.5]) },
  { shown: "Escape", does: "Close the inspector", keys: ["escape"], act: closeInspector },
  { shown: "P", does: "Save a picture", keys: ["p"], act: click("save-picture") },
  { shown: "H", does: "Hide or show the panel", keys: ["h"], act: click("toggle-panel") },
  { shown: "F", does: "Full screen", keys: ["f"], act: () => (document.fullscreenElement ? document.exitFullscreen() : byId("stage").requestFullscreen?.()) },
  { shown: "Ctrl+Enter, Ctrl+S", does: "In the editor: apply; save" },
  { shown: "?", does: "This sheet", keys: ["?"], act: click("show-help") },
];

/**
 * Whether the focused element has its own use for a key.
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
function isTaken({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.matches("textarea, select, input[type=number], dialog *")) return true;
  return target.matches("input") ? key === " " || key.startsWith("Arrow") : key === " " && target.matches("button, a");
}

export function startKeys() {
  byId("shortcuts").replaceChildren(...SHORTCUTS.map(({ shown, does }) => row(shown, does)));
  byId("show-help").onclick = () => /** @type {HTMLDialogElement} */ (byId("help")).showModal();
  document.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    const shortcut = SHORTCUTS.find(({ keys }) => keys?.includes(key));
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (event.altKey || event.target !== byId("source") || (key !== "enter" && key !== "s")) return;
      apply(key === "s");
    } else if (isTaken(event) || (!shortcut && !holdKey(key))) return;
    else shortcut?.act?.(shortcut.keys?.indexOf(key) ?? 0, event);
    event.preventDefault();
  };
}
