// Without storage, as in some private windows, preferences last as long as the page.

/**
 * @param {string} name
 * @param {string} otherwise
 * @returns {string}
 */
export function recall(name, otherwise) {
  try {
    return localStorage.getItem(`twinsim ${name}`) ?? otherwise;
  } catch {
    return otherwise;
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  try {
    localStorage.setItem(`twinsim ${name}`, value);
  } catch {
    // see above
  }
}
