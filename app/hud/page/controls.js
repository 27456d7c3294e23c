// The run's own controls: its pace, its seed and its parameters.
import { coalesced, command, run } from "./api.js";
import { buttonsOf, byId, element, field, say } from "./dom.js";
import { recall, remember } from "./preferences.js";

/** @typedef {import("./api.js").Control} Control */

const FASTEST = 2 ** 20;
const SPEEDS = [1 / 16, 1 / 4, 1 / 2, 1, 2, 4, 16, FASTEST];

const set = coalesced("set", (/** @type {Record<string, number>} */ a, b) => ({ ...a, ...b }));

/** @type {Map<string, (HTMLInputElement | HTMLSelectElement)[]>} */
const inputs = new Map();

/**
 * Gives a slider to whatever has a useful range. One that lacks a bound, or has a far one, is scaled to its present value.
 * @param {Control} control
 * @param {number} value
 * @returns {HTMLInputElement[]}
 */
function numberInputs({ min, max, kind }, value) {
  const step = kind === "real" ? "any" : "1";
  const box = element("input", { type: "number", step, min: String(min ?? ""), max: String(max ?? "") });
  if (kind !== "real" && !((max ?? Infinity) - (min ?? 0) <= 100)) return [box];
  const reach = 2 * Math.abs(value) || 1;
  const high = max !== undefined && max <= 6 * reach ? max : value + reach / 2;
  return [element("input", { type: "range", step, min: String(Math.max(min ?? -Infinity, value - 6 * reach, min === undefined ? Math.min(0, value - reach / 2) : -Infinity)), max: String(high) }), box];
}

/**
 * @param {string} name
 * @param {Control} control
 * @returns {HTMLElement}
 */
function parameter(name, control) {
  const { choices, kind, about, unit } = control;
  const made = choices ? [element("select", {}, ...choices.map((choice, i) => new Option(choice, String(i))))]
    : kind === "bool" ? [element("input", { type: "checkbox" })] : numberInputs(control, run.latest?.params[name] ?? 0);
  for (const input of made) {
    // A whole number may well be a size, whose every change starts the run again.
    input.addEventListener(input.type === "range" && kind === "real" ? "input" : "change", () => {
      const typed = input instanceof HTMLInputElement && kind === "bool" ? Number(input.checked) : Number(input.value);
      if (input.value !== "") set({ [name]: input.type === "range" ? Number(typed.toPrecision(4)) : typed });
    });
    input.ariaLabel = name;
  }
  made[made.length - 1].id = `param-${name}`;
  inputs.set(name, made);
  const note = [about, unit && `(${unit})`].filter(Boolean).join(" ");
  return element("div", { className: "param" }, element("label", { htmlFor: `param-${name}` }, name), ...made, ...(note ? [element("small", {}, note)] : []));
}

let builtFor = "";

/** @param {import("./api.js").Description} description */
export function buildControls({ controls, paintable }) {
  // Building the same ones again would take a field from under whoever is typing in it.
  const wanted = JSON.stringify([controls, paintable]);
  if (wanted === builtFor) return;
  builtFor = wanted;
  const all = Object.entries(controls);
  inputs.clear();
  byId("params").replaceChildren(...all.filter(([, c]) => !c.action).map(([name, c]) => parameter(name, c)));
  byId("actions").replaceChildren(...all.filter(([, c]) => c.action).map(([name, c]) =>
    element("button", { id: `action-${name}`, title: c.about ?? "", onclick: () => set({ [name]: 0 }) }, name.replaceAll("_", " "))));
  const target = field("brush-target").value;
  byId("brush-target").replaceChildren(...paintable.map(({ name, buffer, scalar }) => {
    const value = JSON.stringify({ buffer, scalar });
    return new Option(name, value, false, value === target);
  }));
  for (const part of [byId("brush"), ...buttonsOf("tools").filter((button) => button.value === "brush")]) part.hidden = paintable.length === 0;
  if (run.latest) showValues(run.latest);
}

/** @param {import("./api.js").Glance} glance */
function showValues({ params, seed, speed, paused }) {
  say("pause", paused ? "Play" : "Pause");
  for (const [name, made] of inputs) {
    for (const input of made.filter((one) => one !== document.activeElement)) {
      if (input.type === "checkbox") Object.assign(input, { checked: params[name] !== 0 });
      else input.value = String(params[name]);
    }
  }
  if (field("seed") !== document.activeElement) field("seed").value = String(seed);
  if (field("speed") !== document.activeElement) field("speed").value = String(speed);
}

/** @param {number} by */
export function shiftSpeed(by) {
  const speed = SPEEDS[SPEEDS.indexOf(run.latest?.speed ?? 1) + by];
  if (speed) command("pace", { speed });
}

export function startControls() {
  byId("speed").replaceChildren(...SPEEDS.map((speed) => new Option(speed === FASTEST ? "flat out" : speed < 1 ? `1/${1 / speed}×` : `${speed}×`, String(speed))));
  byId("speed").onchange = () => command("pace", { speed: Number(field("speed").value) });
  byId("pause").onclick = () => command("pace", { paused: !run.latest?.paused });
  byId("step").onclick = () => command("pace", { step: true });
  byId("reset").onclick = () => command("reset", {});
  byId("seed").onchange = () => field("seed").reportValidity() && command("reset", { seed: Number(field("seed").value) });
  byId("new-seed").onclick = () => command("reset", { seed: Math.floor(1e6 * Math.random()) });
  for (const id of ["brush-size", "brush-value"]) {
    field(id).value = recall(id, field(id).value);
    byId(id).onchange = () => remember(id, field(id).value);
  }
  run.watchers.push(showValues);
}
