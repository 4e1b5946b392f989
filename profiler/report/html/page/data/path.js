/* Where the critical path is, and when. */
import { unpackColumns } from "./payload.js";

/** @import { PathData } from "./payload.js" */
/** @import { Process, Profile } from "./profile.js" */
/** @import { Thread } from "./samples.js" */

/**
 * @typedef {object} PathStretch
 * @property {Thread | Process} owner A process that was not profiled has no thread.
 * @property {number} startUs
 * @property {number} endUs
 */

/**
 * @param {PathData | undefined} data
 * @param {Profile} profile
 * @returns {PathStretch[]} In time order.
 */
export function readPath(data, profile) {
  const [processes, threads, starts, lengths] = unpackColumns(data?.stretches ?? "", 4);
  return Array.from(starts, (startUs, i) => {
    const process = profile.process(processes[i]);
    const owner = profile.samples.threads[threads[i] - 1] ?? process?.threads[0] ?? process;
    return { owner, startUs, endUs: startUs + lengths[i] };
  }).slice(1);
}
