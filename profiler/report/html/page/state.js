/* What the reader has chosen. It is mirrored in the URL's fragment, where there is a URL. */

/**
 * @typedef {object} State
 * @property {string} view
 * @property {string} metric
 * @property {boolean} allFrames
 * @property {string} process An id or a role.
 * @property {string} label
 * @property {number[]} range Empty, or the start and end in microseconds.
 * @property {number[]} span The same, for what the timeline shows.
 * @property {boolean} hideIdle
 * @property {string} search
 * @property {boolean} byProcess
 * @property {boolean} inverted
 * @property {boolean} colorByKind
 * @property {boolean} sizeByBase
 * @property {number[]} zoom The steps to a box of the flame graph.
 * @property {number} function The key of the chosen one.
 * @property {string} sort A column, after "-" if it is reversed.
 * @property {number} file
 * @property {number} line
 * @property {string} theme
 */

/** @type {State} */
export const DEFAULT_STATE = {
  view: "overview",
  metric: "cpu",
  allFrames: false,
  process: "",
  label: "",
  range: [],
  span: [],
  hideIdle: false,
  search: "",
  byProcess: false,
  inverted: false,
  colorByKind: false,
  sizeByBase: false,
  zoom: [],
  function: 0,
  sort: "self",
  file: 0,
  line: 0,
  theme: "",
};

const SEPARATOR = "_";

/** @param {State[keyof State]} value */
function encodeValue(value) {
  return Array.isArray(value) ? value.join(SEPARATOR) : String(value);
}

/**
 * @param {string} text
 * @param {State[keyof State]} example
 */
function decodeValue(text, example) {
  if (Array.isArray(example)) {
    return text.split(SEPARATOR).map(Number).filter(Number.isFinite);
  }
  if (typeof example === "number") {
    return Number.parseInt(text, 10) || example;
  }
  return typeof example === "boolean" ? text === "true" : text;
}

/** @param {State} defaults */
export function readState(defaults) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(defaults).map(([name, value]) => {
    const text = fields.get(name);
    return [name, text !== null ? decodeValue(text, value) : value];
  });
  return /** @type {State} */ (Object.fromEntries(entries));
}

/**
 * @param {State} state
 * @param {State} defaults
 * @param {boolean} isNewEntry The browser's Back button then undoes the change.
 */
export function writeState(state, defaults, isNewEntry) {
  const fields = new URLSearchParams();
  for (const name of /** @type {(keyof State)[]} */ (Object.keys(defaults))) {
    if (encodeValue(state[name]) !== encodeValue(defaults[name])) {
      fields.set(name, encodeValue(state[name]));
    }
  }
  // In a notebook's frame the history is the notebook's.
  if (location.protocol === "about:" || fields.toString() === location.hash.slice(1)) {
    return;
  }
  try {
    history[isNewEntry ? "pushState" : "replaceState"](null, "", `#${fields}`);
  } catch {
    // A sandbox forbids it, or the browser limits how often. The page works without.
  }
}
