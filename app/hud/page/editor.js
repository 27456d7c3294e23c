// A plain text area over a coloured listing of the same text.
import { command, run } from "./api.js";
import { byId, element, field, say } from "./dom.js";

const TOKENS = /(?<comment>\/\/.*|#\s.*)|(?<keyword>@\w+|\b(?:fn|let|var|const|override|struct|alias|import|return|if|else|for|while|loop|switch|case|default|break|continue)\b|^\[.*\]$)|(?<literal>\b\d[\w.]*|"[^"]*")|\w+|./g;
const MOST_COLOURED_LINES = 3000;

const source = field("source");
/** @type {Record<string, string>} The server's texts. */
let texts = {};
/** @type {Map<string, string>} What has been typed here, and not applied. */
const typed = new Map();
/** The revision from which the typing started. */
let base = 0;
let onDisk = false;
let problem = "";

/**
 * The places that the problem names.
 * @returns {{file: string, line: number}[]}
 */
function faults() {
  return [...problem.matchAll(/([^\s:]+):(\d+)/g)].flatMap(([, path, line]) => {
    const file = Object.keys(texts).find((name) => name.split(/[\\/ ]/).pop() === path.split(/[\\/]/).pop());
    return file ? [{ file, line: Number(line) }] : [];
  });
}

/**
 * @param {string} line
 * @returns {(Node | string)[]}
 */
function coloured(line) {
  return [...line.matchAll(TOKENS)].map((match) => {
    const className = Object.entries(match.groups ?? {}).find(([, text]) => text)?.[0];
    return className ? element("span", { className }, match[0]) : match[0];
  });
}

function list() {
  const faulty = faults().filter(({ file }) => file === field("file").value).map(({ line }) => line);
  const lines = document.createDocumentFragment();
  source.value.split("\n").forEach((line, i) =>
    lines.append(element("div", { className: faulty.includes(i + 1) ? "faulty" : "" }, ...(i < MOST_COLOURED_LINES && line.length < 1000 ? coloured(line) : [line]))));
  lines.normalize();
  byId("listing").replaceChildren(lines);
  byId("listing").scrollTo(source.scrollLeft, source.scrollTop);
}

function open() {
  const text = typed.get(field("file").value) ?? texts[field("file").value] ?? "";
  if (source.value !== text) source.value = text;
  list();
}

/** @param {import("./api.js").Description} description */
export function loadTexts(description) {
  const names = Object.keys(description.texts);
  const chosen = names.includes(field("file").value) ? field("file").value : names.find((name) => name.endsWith(".wgsl"));
  ({ texts, on_disk: onDisk } = description);
  if (typed.size === 0) base = description.revision;
  byId("file").replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  say("save-code", onDisk ? "Save" : "Download");
  open();
}

/** @param {import("./api.js").Glance} glance */
function showProblem(glance) {
  if (glance.problem === problem) return;
  problem = glance.problem;
  say("problem", problem && `The old code runs on.\n${problem}`);
  const [first] = faults();
  if (first) field("file").value = first.file;
  open();
  if (first) source.scrollTop = source.scrollHeight * first.line / source.value.split("\n").length - source.clientHeight / 2;
}

/**
 * @param {boolean} save
 * @returns {Promise<void>}
 */
export async function apply(save) {
  const sent = Object.fromEntries(typed);
  if (save && !onDisk) {
    const href = URL.createObjectURL(new Blob([source.value]));
    element("a", { href, download: field("file").value }).click();
    URL.revokeObjectURL(href);
  }
  if (!(await command("edit", { texts: sent, save: save && onDisk, revision: base }))) return;
  Object.assign(texts, sent);
  for (const [name, text] of typed) if (text === sent[name]) typed.delete(name);
}

export function startEditor() {
  source.oninput = () => {
    typed.set(field("file").value, source.value);
    list();
  };
  source.onscroll = () => byId("listing").scrollTo(source.scrollLeft, source.scrollTop);
  byId("file").onchange = open;
  byId("apply").onclick = () => apply(false);
  byId("save-code").onclick = () => apply(true);
  byId("revert").onclick = () => {
    typed.clear();
    base = run.latest?.revision ?? base;
    open();
  };
  addEventListener("beforeunload", (event) => typed.size > 0 && event.preventDefault());
  run.watchers.push(showProblem);
}
