/* What the reader has chosen. It is mirrored in the URL's fragment, where there is a URL. */

/**
 * @typedef {object} State
 * @property {string} view
 * @property {string} metric
 * @property {boolean} allFrames
 * @property {string} process A role, or ids as encodeValue() joins them.
 * @property {string} label
 * @property {number[]} range Empty, or the start and end in microseconds.
 * @property {number[]} span The same, for what the timeline shows.
 * @property {number} scroll How far the timeline is scrolled, in pixels.
 * @property {boolean} hideIdle
 * @property {boolean} showPath
 * @property {boolean} onlyPath The timeline has only the lanes that the critical path visits.
 * @property {string} search
 * @property {number} find The key of the function that the flame graph picks out.
 * @property {boolean} flatLabels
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
  scroll: 0,
  hideIdle: false,
  showPath: true,
  onlyPath: false,
  search: "",
  find: 0,
  flatLabels: false,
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
export function encodeValue(value) {
  return Array.isArray(value) ? value.join(SEPARATOR) : String(value);
}

/**
 * Empty unless the whole text is a list of numbers.
 * @param {string} text
 */
export function decodeNumbers(text) {
  const numbers = text.split(SEPARATOR).map((part) => (part !== "" ? Number(part) : NaN));
  return numbers.every(Number.isFinite) ? numbers : [];
}

/**
 * @param {string} text
 * @param {State[keyof State]} example
 */
function decodeValue(text, example) {
  if (Array.isArray(example)) {
    return decodeNumbers(text);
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
