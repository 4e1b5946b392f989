/* The tasks that each worker of a pool ran. */
import { findOrAdd } from "./measures.js";
import { unpackColumns } from "./payload.js";

/** @import { ProfileData } from "./payload.js" */
/** @import { Thread } from "./samples.js" */

/**
 * @typedef {object} Task One, or `count` of them in a row.
 * @property {number} startUs
 * @property {number} endUs
 * @property {number} function
 * @property {number} count
 * @property {boolean} isEstimate
 * @property {boolean} isOpen It had not ended when its worker did, or the profile.
 * @property {number} submitter The function that submitted it, or 0 if that is unknown.
 * @property {number} submitterLine
 * @property {number} queuedUs
 */

const IS_ESTIMATE = 1;
const IS_OPEN = 2;

/**
 * @param {ProfileData} data
 * @param {Thread[]} threads
 */
export function readTasks(data, threads) {
  const [workers, starts, lengths, functions, counts, flags, submitters, lines, queued] =
    unpackColumns(data.tasks, 9);
  /** @type {Map<Thread, Task[]>} */
  const byThread = new Map();
  for (let i = 1; i < workers.length; i++) {
    findOrAdd(byThread, threads[workers[i] - 1], () => []).push({
      startUs: starts[i],
      endUs: starts[i] + lengths[i],
      function: functions[i],
      count: counts[i],
      isEstimate: (flags[i] & IS_ESTIMATE) !== 0,
      isOpen: (flags[i] & IS_OPEN) !== 0,
      submitter: submitters[i],
      submitterLine: lines[i],
      queuedUs: queued[i],
    });
  }
  return byThread;
}
