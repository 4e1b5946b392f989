/* Spreads samples over the columns of a plot. */
import { PARTS, partNamed } from "./measures.js";
import { shareBetween } from "./stretches.js";

/** @import { Process, Profile } from "./profile.js" */
/** @import { Thread } from "./samples.js" */

const IDLE = partNamed("idle");

/**
 * The part that a sample's waiting is drawn in.
 * @param {Profile} profile
 * @param {Process} process
 * @param {number} sample
 */
export function waitingPartOf(profile, process, sample) {
  const { stack, waitingPart } = profile.samples;
  return profile.isIdle(process, stack[sample]) ? IDLE : waitingPart[sample];
}

/** For each part and column, how many threads were in that state on average. */
export class TimeBins {
  #profile;
  #labels;

  /**
   * @param {Profile} profile
   * @param {Set<number> | undefined} labels
   * @param {number[]} span
   * @param {number} count
   */
  constructor(profile, labels, [startUs, endUs], count) {
    this.#profile = profile;
    this.#labels = labels;
    this.startUs = startUs;
    this.count = count;
    this.binUs = (endUs - startUs) / count;
    this.series = PARTS.map(() => new Float64Array(count));
  }

  /**
   * CPU time that is counted at one instant was spent just before it.
   * @param {Process} process
   * @param {number} part
   * @param {number} startUs
   * @param {number} endUs
   * @param {number} amountUs
   */
  #spread({ pauses }, part, startUs, endUs, amountUs) {
    const { binUs } = this;
    const firstUs = endUs - startUs > 1 ? startUs : endUs - amountUs;
    const values = this.series[part];
    const end = Math.min((endUs - this.startUs) / binUs, this.count);
    for (let bin = Math.max(0, Math.floor((firstUs - this.startUs) / binUs)); bin < end; bin++) {
      const fromUs = this.startUs + bin * binUs;
      values[bin] +=
        (amountUs * shareBetween(pauses, firstUs, endUs, fromUs, fromUs + binUs)) / binUs;
    }
  }

  /**
   * @param {Thread} thread
   * @param {boolean} countsWaiting
   */
  addThread(thread, countsWaiting) {
    const { stack, label, runningPart, startUs, endUs, cpuUs, wallUs } = this.#profile.samples;
    const process = this.#profile.process(thread.process);
    for (let i = thread.first; i < thread.last; i++) {
      if (stack[i] === 0 || (this.#labels && !this.#labels.has(label[i]))) {
        continue;
      }
      if (cpuUs[i] > 0) {
        this.#spread(process, runningPart[i], startUs[i], endUs[i], cpuUs[i]);
      }
      if (countsWaiting && wallUs[i] > cpuUs[i]) {
        const part = waitingPartOf(this.#profile, process, i);
        this.#spread(process, part, startUs[i], endUs[i], wallUs[i] - cpuUs[i]);
      }
    }
  }

  /**
   * The CPU time that is in none of the process's samples.
   * @param {Process} process
   */
  addRest(process) {
    for (const { label, part, amount, span } of this.#profile.amountsOf(process, "cpu")) {
      if (span && (!this.#labels || this.#labels.has(label))) {
        this.#spread(process, part, span[0], span[1], amount);
      }
    }
  }

  /**
   * A sample does not say when, within its wall time, the thread ran. So columns can add up to more
   * than was possible. This moves the excess to the nearest ones with room, the earlier first.
   * @param {number} most
   */
  limit(most) {
    const { series } = this;
    const carried = series.map(() => 0);
    const bins = [...series[0].keys()];
    for (const bin of [...bins.toReversed(), ...bins]) {
      const own = series.reduce((sum, values) => sum + values[bin], 0);
      const waiting = carried.reduce((sum, value) => sum + value, 0);
      const given = own > most ? 1 - most / own : 0;
      const taken = own < most && waiting > 0 ? Math.min(1, (most - own) / waiting) : 0;
      series.forEach((values, part) => {
        const moved = values[bin] * given - carried[part] * taken;
        values[bin] -= moved;
        carried[part] += moved;
      });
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
