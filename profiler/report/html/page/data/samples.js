/* The samples of all threads, placed in time. */
import { partNamed } from "./measures.js";
import { unpack, unpackColumns } from "./payload.js";

/** @import { ProfileData } from "./payload.js" */
/** @import { Stretches } from "./stretches.js" */

/**
 * @typedef {object} Thread
 * @property {number} process
 * @property {number} nativeId
 * @property {string} name Empty if it is not known.
 * @property {number} startUs
 * @property {number} endUs
 * @property {number} typicalStack That of its longest sample.
 * @property {number} first Its samples are `first` up to, but without, `last`.
 * @property {number} last
 */

const ACTIVITIES = 16;
const LABEL_FOLLOWS = 16;
const STACK_SCALE = 32;

/**
 * By activity: the part that its CPU time counts for, and that for the rest of its wall time.
 * @param {ProfileData} data
 */
export function readActivities({ activities, hasActivities }) {
  return {
    running: activities.map(({ running }) => partNamed(hasActivities ? running : "cpu")),
    waiting: activities.map(({ waiting }) => partNamed(waiting)),
  };
}

export class Samples {
  /**
   * @param {ProfileData} data
   * @param {{pauses: Stretches}[]} processes
   */
  constructor(data, processes) {
    const [owners, nativeIds, starts, counts] = unpackColumns(data.threads, 4);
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
      process: owners[i + 1],
      nativeId: nativeIds[i + 1],
      name: data.threadNames[i] ?? "",
      startUs: starts[i + 1],
      endUs: starts[i + 1],
      typicalStack: 0,
      first: last,
      last: (last += size),
    }));
    this.#read(data);
    for (const thread of this.threads) {
      this.#place(thread, processes[thread.process - 1].pauses);
    }
  }

  /** @param {ProfileData} data */
  #read(data) {
    const numbers = unpack(data.samples);
    const { running, waiting } = readActivities(data);
    let label = 0;
    for (let i = 0, at = 0; i < this.stack.length; i++) {
      const key = numbers[at++];
      const activity = key % ACTIVITIES;
      label = key & LABEL_FOLLOWS ? numbers[at++] : label;
      this.stack[i] = key / STACK_SCALE;
      this.label[i] = label;
      this.runningPart[i] = running[activity];
      this.waitingPart[i] = waiting[activity];
      this.cpuUs[i] = numbers[at++] * data.unitUs;
      this.wallUs[i] = numbers[at++] * data.unitUs;
    }
  }

  /**
   * Wall times follow each other. Where a pause interrupted a sample, the time that passes over the
   * pause comes after it.
   * @param {Thread} thread
   * @param {Stretches} pauses
   */
  #place(thread, pauses) {
    let mostUs = -1;
    for (let i = thread.first; i < thread.last; i++) {
      const wallUs = this.wallUs[i];
      this.startUs[i] = thread.endUs;
      thread.endUs += wallUs;
      const endUs = this.stack[i] !== 0 ? pauses.pass(this.startUs[i], wallUs) : thread.endUs;
      this.endUs[i] = Math.max(endUs, this.startUs[i] + 1);
      if (this.stack[i] !== 0 && wallUs > mostUs) {
        mostUs = wallUs;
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
