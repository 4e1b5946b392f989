/* Resident memory over time. Each point holds until the next, and the last until the end. */
import { unpack } from "./payload.js";

export class MemorySeries {
  /** @type {{startUs: number, endUs: number, bytes: number}[]} */
  #steps = [];

  /** @param {{resident: string, endUs: number}} owner A process or a run. */
  constructor({ resident, endUs }) {
    const numbers = unpack(resident);
    for (let i = 0, startUs = 0; i < numbers.length; i += 2) {
      startUs += numbers[i];
      const nextUs = i + 2 < numbers.length ? startUs + numbers[i + 2] : endUs;
      this.#steps.push({ startUs, endUs: Math.max(nextUs, startUs + 1), bytes: numbers[i + 1] });
    }
  }

  /** @param {number[]} range */
  peakIn([startUs, endUs]) {
    const within = this.#steps.filter((step) => step.startUs <= endUs && step.endUs > startUs);
    return Math.max(0, ...within.map(({ bytes }) => bytes));
  }

  /**
   * The most in each of `count` columns, so that no spike is missed.
   * @param {number} elapsedUs
   * @param {number} count
   */
  columns(elapsedUs, count) {
    const values = new Float64Array(count);
    const binUs = elapsedUs / count;
    for (const { startUs, endUs, bytes } of this.#steps) {
      for (let bin = Math.floor(startUs / binUs); bin < Math.min(endUs / binUs, count); bin++) {
        values[bin] = Math.max(values[bin], bytes);
      }
    }
    return values;
  }
}
