/* What changed between the base and the new profile, by the rules of the text's comparison. */
import { METRICS, findOrAdd } from "./measures.js";

/** @import { LineTotals } from "./code_totals.js" */
/** @import { Code, SourceFile } from "./profile.js" */
/** @import { Report } from "./report.js" */
/** @import { Weights } from "./weights.js" */

/**
 * @typedef {object} LineChange
 * @property {SourceFile} file
 * @property {number} line In the new source. One that is gone would stand here.
 * @property {string | undefined} goneText
 * @property {number} self
 * @property {number} total
 */

const LEAST_SHARE = 0.01;
/** A line without samples is looked for this far from its old place in its function. */
const MOST_MOVED_LINES = 20;

/** @param {LineTotals} totals */
function textOf({ code, line }) {
  return code.file?.lines.get(line)?.trim() ?? "";
}

/**
 * Where a line of the base is in the new source.
 * @param {LineTotals} old
 * @param {Code} code Its function in the new profile.
 */
function locate(old, code) {
  const expected = code.line + old.line - old.code.line;
  for (let distance = 0; distance <= MOST_MOVED_LINES; distance++) {
    const line = [expected - distance, expected + distance].find((candidate) => {
      return (
        candidate >= code.line && (code.file?.lines.get(candidate)?.trim() ?? "") === textOf(old)
      );
    });
    if (line !== undefined) {
      return { line, goneText: undefined };
    }
  }
  return { line: expected, goneText: old.code.file?.lines.get(old.line) ?? "" };
}

export class Comparison {
  #report;
  #least;

  /**
   * @param {Report} report
   * @param {Weights} weights
   * @param {Weights} base
   */
  constructor(report, weights, base) {
    this.#report = report;
    this.weights = weights;
    this.base = base;
    const oneSample = METRICS[weights.filter.metric].isInBytes
      ? 0
      : weights.profile.data.intervalUs;
    const whole = Math.max(weights.split.total, base.split.total);
    this.#least = Math.max(oneSample + 1, LEAST_SHARE * whole);
  }

  /**
   * 0 if it is noise: one sample, or under 1% of the total.
   * @param {number} now
   * @param {number} before
   */
  change(now = 0, before = 0) {
    return Math.abs(now - before) >= this.#least ? now - before : 0;
  }

  /**
   * Lines are the same if their functions and their texts are. Those of a function that is gone
   * have no place.
   * @returns {LineChange[]}
   */
  lines() {
    const report = this.#report;
    /** @type {Map<string, LineTotals[][]>} */
    const pairs = new Map();
    [this.weights, this.base].forEach((weights, side) => {
      for (const lines of report.lineTotals(weights).values()) {
        for (const totals of lines.values()) {
          const key = `${totals.code.key} ${textOf(totals) || totals.line - totals.code.line}`;
          findOrAdd(pairs, key, () => [[], []])[side].push(totals);
        }
      }
    });
    return [...pairs.values()].flatMap(([now, before]) => {
      const [self, total] = /** @type {const} */ (["self", "total"]).map((field) => {
        /** @param {LineTotals[]} side */
        const sum = (side) => side.reduce((found, totals) => found + totals[field].total, 0);
        return this.change(sum(now), sum(before));
      });
      const code = report.functions[(now[0] ?? before[0]).code.key];
      if ((self === 0 && total === 0) || !code.file || !report.hasSource(code)) {
        return [];
      }
      const [hottest] = now.sort((a, b) => b.total.total - a.total.total);
      const place = hottest ? { line: hottest.line, goneText: undefined } : locate(before[0], code);
      return [{ file: code.file, ...place, self, total }];
    });
  }
}
