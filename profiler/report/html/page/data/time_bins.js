/* Spreads samples over the columns of a plot. */
import { PARTS, partNamed } from "./measures.js";

/** @import { Process, Profile } from "./profile.js" */
/** @import { Thread } from "./samples.js" */

/** For each part and column, how many threads were in that state on average. */
export class TimeBins {
  /**
   * @param {number[]} range
   * @param {number} count
   */
  constructor([startUs, endUs], count) {
    this.startUs = startUs;
    this.count = count;
    this.binUs = (endUs - startUs) / count;
    this.series = PARTS.map(() => new Float64Array(count));
  }

  /**
   * @param {number} part
   * @param {number} startUs
   * @param {number} endUs
   * @param {number} amountUs
   */
  #spread(part, startUs, endUs, amountUs) {
    const from = (startUs - this.startUs) / this.binUs;
    const to = (endUs - this.startUs) / this.binUs;
    const level = amountUs / (endUs - startUs);
    const values = this.series[part];
    for (let bin = Math.max(0, Math.floor(from)); bin < to && bin < this.count; bin++) {
      values[bin] += level * (Math.min(to, bin + 1) - Math.max(from, bin));
    }
  }

  /**
   * @param {Profile} profile
   * @param {Thread} thread
   * @param {Set<number> | undefined} labels
   * @param {boolean} countsWaiting
   */
  addThread({ samples }, thread, labels, countsWaiting) {
    const { startUs, endUs, cpuUs, wallUs } = samples;
    for (let i = thread.first; i < thread.last; i++) {
      if (samples.stack[i] === 0 || (labels && !labels.has(samples.label[i]))) {
        continue;
      }
      if (cpuUs[i] > 0) {
        this.#spread(samples.runningPart[i], startUs[i], endUs[i], cpuUs[i]);
      }
      if (countsWaiting && wallUs[i] > cpuUs[i]) {
        this.#spread(samples.waitingPart[i], startUs[i], endUs[i], wallUs[i] - cpuUs[i]);
      }
    }
  }

  /**
   * Of a process that is not profiled, only the average is known.
   * @param {Profile} profile
   * @param {Process} process
   * @param {Set<number> | undefined} labels
   * @param {boolean} countsWaiting
   */
  addProcess(profile, process, labels, countsWaiting) {
    if (process.kind !== "profiled" && !labels) {
      this.#spread(partNamed("cpu"), process.startUs, process.endUs + 1, process.cpuUs);
    }
    for (const thread of process.threads) {
      this.addThread(profile, thread, labels, countsWaiting);
    }
  }
}

/**
 * @param {Float64Array[]} series
 * @param {number} count
 */
export function sumSeries(series, count) {
  const sums = new Float64Array(count);
  for (const values of series) {
    values.forEach((value, bin) => (sums[bin] += value));
  }
  return sums;
}
