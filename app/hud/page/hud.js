import { card, element, row } from "./receipts.js";

/**
 * @typedef {{model: string, description: string, steps: number, total_seconds: number, inexact: boolean, paused: boolean,
 *   has_view: boolean, failure?: string, params: Record<string, number>, observables: Record<string, number | null>,
 *   receipts: import("./receipts.js").Receipts}} Glance
 */

/** @type {Glance | undefined} */
let latest;
/** @type {Glance | undefined} What the rate is measured from. */
let earlier;
let refusal = "";

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {string} message */
function showError(message) {
  byId("error").hidden = message === "";
  if (byId("error").textContent !== message) byId("error").textContent = message;
}

/** @param {Glance} glance */
function showRate(glance) {
  const seconds = glance.total_seconds - (earlier?.total_seconds ?? 0);
  if (earlier && seconds >= 0 && seconds < 1) return;
  const rate = Math.max(0, glance.steps - (earlier?.steps ?? 0)) / seconds;
  byId("rate").textContent = Math.round(Math.max(rate, 0)).toLocaleString("en");
  earlier = glance;
}

/** @param {Glance} glance */
function show(glance) {
  const { decision, candidates, history, requested, generation, accepted, stale, failed } = glance.receipts;
  latest = glance;
  document.title = `${glance.model} · twinsim`;
  for (const [id, text] of Object.entries({
    model: glance.model,
    description: glance.description,
    steps: glance.steps.toLocaleString("en"),
    pause: glance.paused ? "Play" : "Pause",
    decision: `Running on ${decision.backend}: ${decision.reason}`,
    tally: `Generation ${generation}: ${accepted} results accepted, ${stale} stale, ${failed} failed`,
  })) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
  showRate(glance);
  showError(glance.failure ?? refusal);
  byId("inexact").hidden = !glance.inexact;
  byId("picture").hidden = !glance.has_view;
  byId("no-view").hidden = glance.has_view;
  for (const button of byId("backends").querySelectorAll("button")) button.ariaPressed = String(button.value === requested);
  byId("candidates").replaceChildren(...candidates.map((c) => card(c, c.backend === decision.backend)));
  byId("history").replaceChildren(...history.slice(-8).map((d) => element("li", "", element("b", "", `${d.backend}, step ${d.step}: `), d.reason)));
  const values = [...Object.entries(glance.observables), ...Object.entries(glance.params)];
  byId("values").replaceChildren(...values.map(([name, value]) => row("td", name, value === null ? "not finite" : String(Number(value.toPrecision(7))))));
}

/** @param {string} action */
async function command(action) {
  try {
    const answer = await (await fetch(`api/${action}`, { method: "POST" })).json();
    refusal = answer.error ?? "";
    if (answer.error) showError(refusal);
    else show(answer);
  } catch {
    showError("The run has ended, or cannot be reached.");
  }
}

async function followStatus() {
  for (;; await pause(250)) {
    try {
      if (!document.hidden) show(await (await fetch("api/glance")).json());
    } catch {
      showError("The run has ended, or cannot be reached.");
      await pause(2000);
    }
  }
}

async function followPictures() {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("picture"));
  for (let number = "0"; ; await new Promise(requestAnimationFrame)) {
    try {
      const response = await fetch(`api/frame?after=${number}`);
      if (response.status !== 200) continue;
      number = response.headers.get("Frame-Number") ?? "0";
      canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(await createImageBitmap(await response.blob()));
      canvas.dataset.step = response.headers.get("Frame-Step") ?? "";
    } catch {
      await pause(2000);
    }
  }
}

byId("pause").onclick = () => command(latest?.paused ? "play" : "pause");
byId("step").onclick = () => command("step");
byId("reset").onclick = () => command("reset");
for (const button of byId("backends").querySelectorAll("button")) button.onclick = () => command(`backend/${button.value}`);
document.onkeydown = (event) => {
  const id = { " ": "pause", ".": "step", r: "reset" }[event.key];
  if (!id || event.ctrlKey || event.metaKey || event.altKey || (event.key === " " && event.target !== document.body)) return;
  event.preventDefault();
  byId(id).click();
};
followStatus();
followPictures();
