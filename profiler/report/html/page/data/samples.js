/* The samples of all threads, placed in time. */
import { partNamed } from "./measures.js";
import { unpack, unpackColumns } from "./payload.js";

/** @import { ProfileData } from "./payload.js" */

/**
 * @typedef {object} Thread
 * @property {number} process
 * @property {number} nativeId
 * @property {number} startUs
 * @property {number} endUs
 * @property {number} cpuUs
 * @property {number} typicalStack That of its longest sample.
 * @property {number} first Its samples are `first` up to, but without, `last`.
 * @property {number} last
 */

const ACTIVITIES = 8;
const LABEL_FOLLOWS = 8;
const STACK_SCALE = 16;

export class Samples {
  /** @param {ProfileData} data */
  constructor(data) {
    const [processes, nativeIds, starts, counts] = unpackColumns(data.threads, 4);
    const count = counts.reduce((sum, value) => sum + value, 0);
    this.stack = new Int32Array(count);
    this.label = new Int32Array(count);
    this.runningPart = new Uint8Array(count);
    this.waitingPart = new Uint8Array(count);
    this.cpuUs = new Float64Array(count);
    this.wallUs = new Float64Array(count);
    this.startUs = new Float64Array(count);
    this.endUs = new Float64Array(count);

    let last = 0;
    /** @type {Thread[]} */
    this.threads = Array.from(counts.subarray(1), (size, i) => ({
      process: processes[i + 1],
      nativeId: nativeIds[i + 1],
      startUs: starts[i + 1],
      endUs: starts[i + 1],
      cpuUs: 0,
      typicalStack: 0,
      first: last,
      last: (last += size),
    }));
    this.#read(data);
    for (const thread of this.threads) {
      this.#place(thread, data.processes[thread.process - 1]);
      this.#sumUp(thread);
    }
  }

  /** @param {ProfileData} data */
  #read(data) {
    const numbers = unpack(data.samples);
    const [running, waiting] = unpackColumns(data.activities, 2);
    const unsplit = partNamed("cpu");
    let label = 0;
    for (let i = 0, at = 0; i < this.stack.length; i++) {
      const key = numbers[at++];
      const row = (key % ACTIVITIES) + 1;
      label = key & LABEL_FOLLOWS ? numbers[at++] : label;
      this.stack[i] = key / STACK_SCALE;
      this.label[i] = label;
      this.runningPart[i] = data.hasActivities ? running[row] : unsplit;
      this.waitingPart[i] = waiting[row];
      this.cpuUs[i] = numbers[at++] * data.unitUs;
      this.wallUs[i] = numbers[at++] * data.unitUs;
    }
  }

  /**
   * A sample covers its wall time, or as long as its CPU time needs. A thread's last one without
   * wall time is what was never sampled, and may have been at any time.
   * @param {Thread} thread
   * @param {{startUs: number, endUs: number}} process
   */
  #place(thread, process) {
    for (let i = thread.first; i < thread.last; i++) {
      thread.endUs += this.wallUs[i];
      this.startUs[i] = Math.max(0, thread.endUs - Math.max(this.wallUs[i], this.cpuUs[i], 1));
      this.endUs[i] = Math.max(thread.endUs, this.startUs[i] + 1);
    }
    const i = thread.last - 1;
    if (i >= thread.first && this.wallUs[i] === 0) {
      this.startUs[i] = process.startUs;
      this.endUs[i] = Math.max(process.endUs, process.startUs + 1);
    }
  }

  /** @param {Thread} thread */
  #sumUp(thread) {
    let mostUs = -1;
    for (let i = thread.first; i < thread.last; i++) {
      thread.cpuUs += this.stack[i] !== 0 ? this.cpuUs[i] : 0;
      if (this.stack[i] !== 0 && this.wallUs[i] > mostUs) {
        mostUs = this.wallUs[i];
        thread.typicalStack = this.stack[i];
      }
    }
  }

  /**
   * The sample that covers a time, or -1.
   * @param {Thread} thread
   * @param {number} timeUs
   */
  at(thread, timeUs) {
    for (let i = thread.first; i < thread.last && timeUs >= thread.startUs; i++) {
      if (this.endUs[i] > timeUs && this.wallUs[i] > 0) {
        return this.stack[i] !== 0 ? i : -1;
      }
    }
    return -1;
  }
}

/**
 * How much of a span lies in a range, from 0 to 1.
 * @param {number} startUs
 * @param {number} endUs
 * @param {number[]} range
 */
export function shareInRange(startUs, endUs, range) {
  const overlapUs = Math.min(endUs, range[1]) - Math.max(startUs, range[0]);
  return overlapUs > 0 ? overlapUs / (endUs - startUs) : 0;
}
