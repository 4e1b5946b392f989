/* Stretches of time that do not overlap, such as a run's pauses. */

export class Stretches {
  /** @type {number[]} */
  #starts = [];
  /** @type {number[]} */
  #ends = [];
  /** The length of all stretches before each one, and then of all. */
  #earlier = [0];

  /** @param {number[][]} ranges Starts and ends, in any order. They may overlap. */
  constructor(ranges) {
    for (const [startUs, endUs] of ranges.toSorted((a, b) => a[0] - b[0])) {
      const last = this.#ends.length - 1;
      if (last >= 0 && startUs <= this.#ends[last]) {
        this.#ends[last] = Math.max(this.#ends[last], endUs);
      } else if (startUs < endUs) {
        this.#starts.push(startUs);
        this.#ends.push(endUs);
      }
    }
    this.#starts.forEach((startUs, i) => {
      this.#earlier.push(this.#earlier[i] + this.#ends[i] - startUs);
    });
  }

  /**
   * The index of the first stretch that has not ended by then.
   * @param {number} timeUs
   */
  #findNext(timeUs) {
    let low = 0;
    for (let high = this.#ends.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.#ends[middle] <= timeUs) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** @param {number} timeUs */
  #lengthBefore(timeUs) {
    const next = this.#findNext(timeUs);
    const begunUs = next < this.#starts.length ? Math.max(0, timeUs - this.#starts[next]) : 0;
    return this.#earlier[next] + begunUs;
  }

  /**
   * How much of the time between the two lies in the stretches.
   * @param {number} startUs
   * @param {number} endUs
   */
  inside(startUs, endUs) {
    return endUs > startUs ? this.#lengthBefore(endUs) - this.#lengthBefore(startUs) : 0;
  }

  /**
   * How much of it does not.
   * @param {number} startUs
   * @param {number} endUs
   */
  outside(startUs, endUs) {
    return Math.max(0, endUs - startUs) - this.inside(startUs, endUs);
  }

  /**
   * When that much time outside the stretches has passed.
   * @param {number} startUs
   * @param {number} lengthUs
   */
  pass(startUs, lengthUs) {
    let endUs = startUs + lengthUs;
    for (let i = this.#findNext(startUs); i < this.#starts.length && this.#starts[i] < endUs; i++) {
      endUs += this.#ends[i] - Math.max(this.#starts[i], startUs);
    }
    return endUs;
  }
}

/**
 * The share of an amount that falls between `fromUs` and `untilUs`, if it grew evenly while
 * recording was not paused. time_window_share() does the same for --since and --until.
 * @param {Stretches} pauses
 * @param {number} startUs
 * @param {number} endUs
 * @param {number} fromUs
 * @param {number} untilUs
 */
export function shareBetween(pauses, startUs, endUs, fromUs, untilUs) {
  if (startUs >= fromUs && endUs <= untilUs) {
    return 1;
  }
  if (startUs >= untilUs || endUs <= fromUs) {
    return 0;
  }
  const partUs = pauses.outside(Math.max(startUs, fromUs), Math.min(endUs, untilUs));
  return partUs > 0 ? partUs / pauses.outside(startUs, endUs) : 0;
}
