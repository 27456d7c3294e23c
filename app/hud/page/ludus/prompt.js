// The patch line, with completion and history.

/**
 * @param {HTMLInputElement} line
 * @param {() => string[]} completions
 * @param {(text: string) => void} list shows the choices when there are several
 * @param {(text: string) => void} submit
 */
export function readPatches(line, completions, list, submit) {
  /** @type {string[]} */
  const typed = [];
  let recalled = 0;
  line.form?.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!line.value.trim()) return;
    recalled = typed.push(line.value);
    submit(line.value);
    line.value = "";
  });
  line.addEventListener("keydown", (event) => {
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      recalled = Math.min(Math.max(recalled + (event.key === "ArrowUp" ? -1 : 1), 0), typed.length);
      line.value = typed[recalled] ?? "";
    } else if (event.key === "Tab" && !event.shiftKey) {
      const matches = completions().filter((whole) => whole.toLowerCase().startsWith(line.value.toLowerCase()));
      let shared = matches[0] ?? line.value;
      while (!matches.every((whole) => whole.startsWith(shared))) shared = shared.slice(0, -1);
      if (matches.length > 1 && shared.length <= line.value.length) list(matches.join("\n"));
      if (shared.length >= line.value.length) line.value = shared;
    } else return;
    event.preventDefault();
  });
}
