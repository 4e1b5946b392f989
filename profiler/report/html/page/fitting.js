/* Checks a state against the report. A URL may have been typed, or made for another report. */
import { METRICS } from "./data/measures.js";
import { formatRange } from "./parts/format.js";
import { decodeNumbers } from "./state.js";

/** @import { Report } from "./data/report.js" */
/** @import { State } from "./state.js" */

/**
 * @param {number[]} range
 * @param {number[]} span
 */
function checkTime(range, span) {
  if (range.length === 0) {
    return false;
  }
  if (range.length !== 2 || range[0] >= range[1]) {
    return `time "${range.join(" to ")}"`;
  }
  return (range[0] >= span[1] || range[1] <= span[0]) && `time from ${formatRange(range)}`;
}

/**
 * For each choice that the report lacks, words for it.
 * @param {Report} report
 * @param {string[]} viewNames
 * @param {State} state
 * @returns {Partial<Record<keyof State, string | false>>}
 */
function findMisfits(report, viewNames, state) {
  const { profile, functions, metrics } = report;
  const { view, metric, process, label } = state;
  const { processes, labels } = report.filter(state);
  const leastCount = process !== "" ? Math.max(1, new Set(decodeNumbers(process)).size) : 0;
  const metricTitle = Object.hasOwn(METRICS, metric) ? METRICS[metric].title : metric;
  return {
    view: !viewNames.includes(view) && `view "${view}"`,
    metric: !metrics.includes(metric) && `metric "${metricTitle}"`,
    process: processes.length < leastCount && `process "${process}"`,
    label: labels?.size === 0 && `label "${label}"`,
    range: checkTime(state.range, profile.span),
    span: checkTime(state.span, profile.span),
    function: !functions[state.function] && `function ${state.function}`,
    find: !functions[state.find] && `function ${state.find}`,
    file: state.file !== 0 && !profile.files[state.file - 1] && `file ${state.file}`,
  };
}

/**
 * Puts the default in place of each choice that does not fit, and says which those were.
 * @param {Report} report
 * @param {string[]} viewNames
 * @param {State} wanted
 * @param {State} defaults
 */
export function fitState(report, viewNames, wanted, defaults) {
  const misfits = Object.entries(findMisfits(report, viewNames, wanted)).filter(
    ([, words]) => words,
  );
  const replacements = Object.entries(defaults).filter(([name]) =>
    misfits.some(([misfit]) => misfit === name),
  );
  /** @type {State} */
  const state = { ...wanted, ...Object.fromEntries(replacements) };
  return { state, misfits: [...new Set(misfits.map(([, words]) => String(words)))] };
}
