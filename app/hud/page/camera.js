// Turns pointers, wheels and held keys into moves of the camera and strokes of the brush.
import { coalesced, command, run } from "./api.js";
import { buttonsOf, byId, field, press } from "./dom.js";
import { inspect } from "./inspector.js";
import { canvas, spotOf } from "./picture.js";

/** @typedef {{orbit?: number[], look?: number[], pan?: number[], fly?: number[], zoom?: number, at?: number[]}} Move */
/** @typedef {{buffer: string, scalar: number, from: number[], to: number[], radius: number, value: number}} Stroke */

/** @type {(move: Move) => void} */
export const move = coalesced("camera", (/** @type {Move} */ a, b) => {
  /** @type {Move} */
  const sum = { ...a, ...b, zoom: (a.zoom ?? 0) + (b.zoom ?? 0) };
  for (const key of /** @type {const} */ (["orbit", "look", "pan", "fly"])) {
    if (a[key] && b[key]) sum[key] = a[key].map((x, i) => x + (b[key]?.[i] ?? 0));
  }
  return sum;
});

const paint = coalesced("paint", (/** @type {Stroke} */ a, b) => ({ ...b, from: a.to === b.from ? a.from : b.from }));

/** @type {Map<number, number[]>} Where each pointer that is down was last. */
const pointers = new Map();
/** @type {Set<string>} */
const held = new Set();
let travelled = 0;

/** @type {Record<string, number[]>} */
const FLIGHT = { d: [1, 0, 0], a: [-1, 0, 0], e: [0, 1, 0], q: [0, -1, 0], w: [0, 0, 1], s: [0, 0, -1] };

/** @param {string} tool */
export function chooseTool(tool) {
  canvas.dataset.tool = tool;
  press("tools", tool);
  if (tool === "fly" && !run.latest?.camera.perspective) command("camera", { to: "perspective" });
}

/**
 * @param {number} right
 * @param {number} down
 * @param {boolean} other Pan if the tool would turn, and turn if it would pan.
 */
export function drag(right, down, other) {
  const { tool } = canvas.dataset;
  if (tool === "fly" && !other) move({ look: [80 * right, -80 * down] });
  else if ((tool === "orbit" || tool === "fly") === other) move({ pan: [right, down] });
  else move({ orbit: [-180 * right, 180 * down] });
}

/**
 * @param {number} doublings
 * @param {number[]} at
 */
export function zoom(doublings, at = [canvas.width / canvas.height / 2, 0.5]) {
  move(canvas.dataset.tool === "fly" ? { fly: [0, 0, doublings / 2] } : { zoom: doublings, at });
}

/**
 * @param {number[]} from
 * @param {number[]} to
 */
function stroke(from, to) {
  paint({ ...JSON.parse(field("brush-target").value), from, to, radius: field("brush-size").valueAsNumber, value: field("brush-value").valueAsNumber || 0 });
}

/** @param {PointerEvent} event */
function follow(event) {
  const [from, to] = [pointers.get(event.pointerId), spotOf(event)];
  if (!from) return;
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  const [right, down] = [to[0] - from[0], to[1] - from[1]];
  pointers.set(event.pointerId, to);
  travelled += Math.hypot(right, down);
  if (other) {
    const apart = (/** @type {number[]} */ spot) => Math.max(Math.hypot(spot[0] - other[0], spot[1] - other[1]), 0.01);
    zoom(Math.log2(apart(to) / apart(from)), [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
    move({ pan: [right / 2, down / 2] });
  } else if (canvas.dataset.tool === "brush" && event.buttons === 1) stroke(from, to);
  else if (travelled > 0.006) drag(right, down, canvas.dataset.tool !== "brush" && (event.shiftKey || event.buttons > 1));
}

function keepMoving() {
  const SECONDS = 1 / 30;
  setInterval(() => {
    for (const key of held) move({ fly: FLIGHT[key].map((x) => x * SECONDS) });
    if (byId("turntable").ariaPressed === "true" && !document.hidden) move({ orbit: [8 * SECONDS, 0] });
  }, 1000 * SECONDS);
}

/**
 * Reports whether the key is one that flies.
 * @param {string} key
 * @returns {boolean}
 */
export function holdKey(key) {
  if (Object.hasOwn(FLIGHT, key)) held.add(key);
  return held.has(key);
}

export function startCamera() {
  canvas.onpointerdown = (event) => {
    const at = spotOf(event);
    canvas.setPointerCapture(event.pointerId);
    travelled = pointers.size;
    pointers.set(event.pointerId, at);
    if (canvas.dataset.tool === "brush" && event.buttons === 1 && pointers.size === 1) stroke(at, at);
  };
  canvas.onpointermove = follow;
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    const clicked = pointers.delete(event.pointerId) && event.type === "pointerup" && event.button === 0 && travelled <= 0.006;
    if (clicked && canvas.dataset.tool !== "brush") inspect(spotOf(event));
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(-event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 0.002 : 0.06), spotOf(event));
  }, { passive: false });
  addEventListener("keyup", (event) => held.delete(event.key.toLowerCase()));
  addEventListener("blur", () => held.clear());
  for (const button of buttonsOf("tools")) button.onclick = () => chooseTool(button.value);
  byId("home").onclick = () => command("camera", { to: "home" });
  byId("top-view").onclick = () => command("camera", { to: "top" });
  byId("projection").onclick = () => command("camera", { to: run.latest?.camera.perspective ? "orthographic" : "perspective" });
  byId("turntable").onclick = () => (byId("turntable").ariaPressed = String(byId("turntable").ariaPressed !== "true"));
  run.watchers.push((glance) => {
    byId("projection").ariaPressed = String(glance.camera.perspective);
    if (!canvas.dataset.tool) chooseTool(glance.flat ? "pan" : "orbit");
  });
  keepMoving();
}
