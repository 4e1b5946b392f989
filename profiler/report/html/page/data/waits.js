/* What each thread waited for and when, and who was on the other side. */
import { findOrAdd } from "./measures.js";
import { unpackColumns } from "./payload.js";

/** @import { ProfileData } from "./payload.js" */
/** @import { Thread } from "./samples.js" */

/**
 * @typedef {object} Wait
 * @property {number} startUs
 * @property {number} endUs
 * @property {string} text Such as "for the lock that thread credit held at bank.py:9".
 * @property {boolean} isOpen It had not ended when the profile did.
 * @property {number} otherProcess On the other side, or 0 if it is unknown or there are several.
 * @property {Thread | undefined} otherThread
 * @property {number} releaseUs When the other side ended it. Failing that, its end.
 * @property {number} heldUs How long the other side had held the lock by then, or 0.
 */

/**
 * @param {ProfileData} data
 * @param {Thread[]} threads
 */
export function readWaits(data, threads) {
  const [waiters, starts, lengths, texts, opens, processes, others, wakings, holds] = unpackColumns(
    data.waits,
    9,
  );
  /** @type {Map<Thread, Wait[]>} */
  const byThread = new Map();
  for (let i = 1; i < waiters.length; i++) {
    const endUs = starts[i] + lengths[i];
    findOrAdd(byThread, threads[waiters[i] - 1], () => []).push({
      startUs: starts[i],
      endUs,
      text: data.waitTexts[texts[i] - 1],
      isOpen: opens[i] !== 0,
      otherProcess: processes[i],
      otherThread: threads[others[i] - 1],
      releaseUs: endUs - wakings[i],
      heldUs: holds[i],
    });
  }
  return byThread;
}
