// Everything is set as text, so that no name or message can become markup.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * An input, select or text area.
 * @param {string} id
 * @returns {HTMLInputElement}
 */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string[]} cells
 * @returns {HTMLElement}
 */
export const row = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

/**
 * Leaves an element alone if it says that already, which keeps selections and spares screen readers.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * @param {string} group
 * @returns {HTMLButtonElement[]}
 */
export const buttonsOf = (group) => [...byId(group).querySelectorAll("button")];

/**
 * @param {string} group
 * @param {string} value
 */
export function press(group, value) {
  for (const button of buttonsOf(group)) button.ariaPressed = String(button.value === value);
}

/**
 * @param {number | null | undefined} x
 * @returns {string}
 */
export const figure = (x) => (x === null || x === undefined ? "–" : Number.isInteger(x) ? x.toLocaleString("en") : String(Number(x.toPrecision(4))));

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
