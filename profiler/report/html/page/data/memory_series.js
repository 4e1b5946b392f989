/* Resident memory over time. Each point holds until the next, and the last until the end. */
import { unpack } from "./payload.js";

/** @import { Stretches } from "./stretches.js" */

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

  /** @param {number} timeUs */
  at(timeUs) {
    return (
      this.#steps.findLast((step) => step.startUs <= timeUs && timeUs < step.endUs)?.bytes ?? 0
    );
  }

  /**
   * The most that was resident in those times, and when that size was reached.
   * @param {Stretches} times
   */
  peakIn(times) {
    return this.#steps.reduce(
      (peak, step) =>
        step.bytes > peak.bytes && times.inside(step.startUs, step.endUs) > 0 ? step : peak,
      { startUs: 0, endUs: 0, bytes: 0 },
    );
  }

  /**
   * The most in each of `count` columns, so that no spike is missed.
   * @param {number[]} span
   * @param {number} count
   */
  columns([fromUs, untilUs], count) {
    const values = new Float64Array(count);
    const binUs = (untilUs - fromUs) / count;
    for (const { startUs, endUs, bytes } of this.#steps) {
      const end = Math.min((endUs - fromUs) / binUs, count);
      for (let bin = Math.max(0, Math.floor((startUs - fromUs) / binUs)); bin < end; bin++) {
        values[bin] = Math.max(values[bin], bytes);
      }
    }
    return values;
  }
}
