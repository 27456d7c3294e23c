import { command, run } from "./api.js";
import { buttonsOf, byId, element, press, say } from "./dom.js";

/** @typedef {import("./api.js").Candidate} Candidate */
/** @typedef {import("./api.js").Glance} Glance */

/**
 * @param {number} seconds
 * @returns {string}
 */
function duration(seconds) {
  if (seconds >= 0.9995) return `${seconds.toFixed(2)} s`;
  return seconds >= 0.9995e-3 ? `${(seconds * 1e3).toPrecision(3)} ms` : `${(seconds * 1e6).toPrecision(3)} µs`;
}

/**
 * @param {string} name
 * @param {number} seconds
 * @param {number} longest
 * @returns {HTMLElement}
 */
function bar(name, seconds, longest) {
  const length = element("i", {});
  length.style.width = `${100 * seconds / longest}%`;
  return element("div", { className: /load/.test(name) ? "bar transfer" : "bar" }, element("span", {}, name), length, element("span", {}, duration(seconds)));
}

/**
 * @param {Candidate} c
 * @returns {[string, import("./api.js").Timing][]}
 */
function timingsOf(c) {
  /** @type {[string, import("./api.js").Timing | undefined][]} */
  const all = [["upload the state", c.upload], ["compute a step", c.compute], ["download the state", c.download], ["draw a frame", c.frame]];
  return all.flatMap(([name, timing]) => (timing?.samples ? [/** @type {[string, import("./api.js").Timing]} */ ([name, timing])] : []));
}

/**
 * @param {Candidate} candidate
 * @param {boolean} running
 * @param {Map<string, number>} longest Bars of one name share a scale, and so do the transfers and the step.
 * @returns {HTMLElement}
 */
function card(candidate, running, longest) {
  const notes = [
    [candidate.adapter, candidate.software && "a software adapter", candidate.driver].filter(Boolean).join(" · "),
    candidate.cached_calibration ? "Chosen on the timings of an earlier run" : "",
    candidate.note ?? "",
  ];
  return element(
    "section", { className: running ? "candidate running" : "candidate" },
    element("h3", {}, `${candidate.backend} · ${running ? "running" : candidate.state}`),
    ...notes.filter(Boolean).map((note) => element("p", { className: "quiet" }, note)),
    ...(candidate.parity ?? []).map(({ lowering, first_difference: first }) => element("p", { className: first ? "bad" : "good" },
      first ? `Parity failed under ${lowering}: ${first.element} is ${first.found}, not ${first.expected}` : `Parity passed under ${lowering}`)),
    ...timingsOf(candidate).map(([name, t]) =>
      Object.assign(bar(name, t.median, longest.get(scaleOf(name)) ?? 1), { title: `median of ${t.samples}; 95th percentile ${duration(t.p95)}` })),
  );
}

/**
 * @param {string} name
 * @returns {string}
 */
const scaleOf = (name) => (name.includes("frame") ? "frame" : "state");

/** @param {Glance} glance */
function showVerdict({ inexact, receipts: { decision, candidates, may_not_repeat: unordered } }) {
  const running = candidates.find((c) => c.backend === decision.backend);
  const exactness = inexact ? "INEXACT" : unordered ? "unordered: may not repeat" : running?.parity ? "bit-exact, parity passed" : "bit-exact";
  say("verdict", `${decision.backend} · ${running?.adapter ?? ""} · ${exactness}`);
  byId("verdict").className = inexact || unordered ? "bad" : "good";
}

/** @param {Glance} glance */
function showReceipts({ receipts, queue, steps }) {
  const { decision, candidates, history, generation, accepted, stale, failed } = receipts;
  press("backends", receipts.requested);
  say("decision", `Running on ${decision.backend}: ${decision.reason}`);
  say("tally", `Generation ${generation}: ${accepted} results accepted, ${stale} stale, ${failed} failed. ${queue} of 2 frames queued.`);
  const longest = new Map();
  for (const [name, { median }] of candidates.flatMap(timingsOf)) longest.set(scaleOf(name), Math.max(median, longest.get(scaleOf(name)) ?? 0));
  byId("candidates").replaceChildren(...candidates.map((c) => card(c, c.backend === decision.backend, longest)));
  const recent = history.slice(-8);
  byId("timeline").replaceChildren(...recent.map((d, i) => {
    const stretch = element("span", { className: d.backend }, d.backend);
    stretch.style.flex = String(Math.max((recent[i + 1]?.step ?? steps) - d.step, 1));
    return stretch;
  }));
  byId("moves").replaceChildren(...recent.map((d) => element("li", {}, element("b", {}, `${d.backend}, step ${d.step}: `), d.reason)));
  byId("passes").replaceChildren(...Object.entries({ "A step": receipts.passes ?? [], "A frame": receipts.frame_passes ?? [] }).flatMap(([title, passes]) => [
    element("p", { className: "quiet" }, passes.length > 0 ? title : `${title} has not been timed`),
    ...passes.map(({ name, seconds }) => bar(name, seconds, Math.max(...passes.map((pass) => pass.seconds)))),
  ]));
}

export function startReceipts() {
  for (const button of buttonsOf("backends")) button.onclick = () => command("backend", { name: button.value });
  byId("recalibrate").onclick = () => command("backend", { name: "recalibrate" });
  run.watchers.push(showVerdict, (glance) => byId("receipts").checkVisibility() && showReceipts(glance));
}
