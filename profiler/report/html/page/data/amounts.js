/* What a profile has beside its samples: CPU time that no sample holds, awaits and allocations. */
import { findOrAdd, partNamed } from "./measures.js";
import { unpackColumns } from "./payload.js";
import { readActivities } from "./samples.js";

/** @import { Packed, ProfileData } from "./payload.js" */

/**
 * @typedef {object} Amount
 * @property {number} process
 * @property {number} stack
 * @property {number} label
 * @property {number} part
 * @property {number} amount
 * @property {number[]} [span] When it grew. What is held has no place in time.
 */

/** In the order of their columns. */
const HOLDINGS = ["peak", "ownPeak", "live", "leak"];

/**
 * @param {Packed} packed
 * @param {(stack: number, activity: number) => number} findPart
 * @returns {Amount[]}
 */
function readSpans(packed, findPart) {
  const [processes, stacks, labels, activities, amounts, starts, lengths] = unpackColumns(
    packed,
    7,
  );
  return Array.from(processes, (process, i) => ({
    process,
    stack: stacks[i],
    label: labels[i],
    part: findPart(stacks[i], activities[i]),
    amount: amounts[i],
    span: [starts[i], starts[i] + Math.max(lengths[i], 1)],
  }));
}

/**
 * @param {Packed} packed
 * @param {string} kind
 * @returns {Amount[]}
 */
function readHoldings(packed, kind) {
  const [processes, stacks, labels, isNative, ...amounts] = unpackColumns(packed, 8);
  const parts = kind === "leak" ? ["growth", "growth"] : ["python-memory", "native-memory"];
  return Array.from(processes, (process, i) => ({
    process,
    stack: stacks[i],
    label: labels[i],
    part: partNamed(parts[isNative[i]]),
    amount: amounts[HOLDINGS.indexOf(kind)][i],
  }));
}

/**
 * @param {ProfileData} data
 * @param {string} kind
 */
function readKind(data, kind) {
  const { spans } = data;
  const { running } = readActivities(data);
  switch (kind) {
    case "cpu":
      return readSpans(spans.cpu, (stack, activity) => {
        return stack !== 0 ? running[activity] : partNamed("cpu");
      });
    case "wall":
      return [];
    case "await":
      return readSpans(spans.await, () => partNamed("await"));
    case "allocated":
      return [
        ...readSpans(spans.pythonBytes, () => partNamed("python-memory")),
        ...readSpans(spans.nativeBytes, () => partNamed("native-memory")),
      ];
    default:
      return readHoldings(data.holdings, kind);
  }
}

/**
 * By process.
 * @param {ProfileData} data
 * @param {string} kind A metric, or "ownPeak".
 */
export function readAmounts(data, kind) {
  /** @type {Map<number, Amount[]>} */
  const byProcess = new Map();
  for (const amount of readKind(data, kind)) {
    if (amount.amount > 0) {
      findOrAdd(byProcess, amount.process, () => []).push(amount);
    }
  }
  return byProcess;
}
