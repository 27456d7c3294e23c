import { ask } from "./api.js";
import { byId, row, say } from "./dom.js";

/** @type {object | undefined} What is being followed. */
let followed;

/** @param {{hit?: object, at?: number[]}} request */
async function look(request) {
  /** @type {{hit: object | null, follows: boolean, step: number, values: {name: string, text: string}[] | null} | undefined} */
  const found = await ask("inspect", request);
  if (request.hit && request.hit !== followed) return;
  if (!request.hit) followed = found?.follows && found.hit ? found.hit : undefined;
  byId("inspector").hidden = !found?.values;
  say("inspected", `At step ${found?.step.toLocaleString("en")}`);
  byId("inspection").replaceChildren(...(found?.values ?? []).map(({ name, text }) => row(name, text)));
}

/**
 * @param {number[]} at
 * @returns {Promise<void>}
 */
export const inspect = (at) => look({ at });

/** @returns {Promise<void>} */
export async function refreshInspector() {
  if (followed) await look({ hit: followed });
}

export function closeInspector() {
  followed = undefined;
  byId("inspector").hidden = true;
}
