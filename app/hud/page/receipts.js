// Turns receipts into elements. Everything is set as text, so that no name or message can become markup.

/** @typedef {{samples: number, median: number, p95: number}} Timing */
/** @typedef {{element: string, found: string, expected: string}} Difference */
/** @typedef {{lowering: string, passed: boolean, first_difference?: Difference}} Attempt */
/** @typedef {{backend: string, reason: string, step: number}} Decision */
/**
 * @typedef {{backend: string, state: string, note?: string, adapter?: string, driver?: string, software?: boolean,
 *   parity?: Attempt[], upload: Timing, compute: Timing, download: Timing, cached_calibration?: boolean}} Candidate
 */
/**
 * @typedef {{requested: string, decision: Decision, history: Decision[], candidates: Candidate[],
 *   generation: number, accepted: number, stale: number, failed: number}} Receipts
 */

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {"td" | "th"} tag
 * @param {string[]} cells
 * @returns {HTMLElement}
 */
export function row(tag, ...cells) {
  return element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
}

/**
 * @param {number} seconds
 * @returns {string}
 */
function duration(seconds) {
  if (seconds >= 0.9995) return `${seconds.toFixed(2)} s`;
  return seconds >= 0.9995e-3 ? `${(seconds * 1e3).toPrecision(3)} ms` : `${(seconds * 1e6).toPrecision(3)} µs`;
}

/**
 * @param {Attempt} attempt
 * @returns {string}
 */
function parity({ lowering, first_difference: first }) {
  return first ? `Parity failed under ${lowering}: ${first.element} is ${first.found}, not ${first.expected}` : `Parity passed under ${lowering}`;
}

/**
 * @param {Candidate} candidate
 * @param {boolean} running
 * @returns {HTMLElement}
 */
export function card(candidate, running) {
  /** @type {[string, Timing][]} */
  const timings = [["upload the state", candidate.upload], ["compute a step", candidate.compute], ["download the state", candidate.download]];
  const rows = timings.filter(([, t]) => t.samples > 0).map(([name, t]) => row("td", name, duration(t.median), duration(t.p95), String(t.samples)));
  const notes = [
    [candidate.adapter, candidate.software && "a software adapter", candidate.driver].filter(Boolean).join(" · "),
    ...(candidate.parity ?? []).map(parity),
    candidate.cached_calibration ? "Chosen on the timings of an earlier run" : "",
    candidate.note ?? "",
  ];
  return element(
    "section", running ? "candidate running" : "candidate",
    element("h3", "", `${candidate.backend} · ${running ? "running" : candidate.state}`),
    ...notes.filter(Boolean).map((note) => element("p", "quiet", note)),
    element("table", "", ...(rows.length > 0 ? [row("th", "", "median", "p95", "samples"), ...rows] : [])),
  );
}
