/* Weights summed by function and by line. Recursion counts once. */
import { Split, findOrAdd } from "./measures.js";

/** @import { Code, SourceFile } from "./profile.js" */
/** @import { Weights } from "./weights.js" */

/**
 * @typedef {object} Totals
 * @property {Code} code
 * @property {Split} self
 * @property {Split} total
 * @property {number} lastEntry
 */

/** @typedef {Totals & {inWorkers: number}} FunctionTotals The workers are those that it started. */
/** @typedef {Totals & {line: number, callees: Map<Code, number>}} LineTotals */

/**
 * @param {Code} code
 * @returns {Totals}
 */
export function emptyTotals(code) {
  return { code, self: new Split(), total: new Split(), lastEntry: -1 };
}

/**
 * Returns false if this entry was already counted.
 * @param {Totals} totals
 * @param {Weights} weights
 * @param {number} entry
 */
function countOnce(totals, weights, entry) {
  if (totals.lastEntry === entry) {
    return false;
  }
  totals.lastEntry = entry;
  totals.total.add(weights.part[entry], weights.amount[entry]);
  return true;
}

/**
 * The keys of an entry's functions in its own process, as the flame graph has them.
 * @param {Weights} weights
 * @param {number} entry
 */
function keysOf({ layout, place, stack }, entry) {
  return layout.tree.steps(place[entry].nodes[stack[entry]], 0).filter((key) => key !== 0);
}

/**
 * By the function's key.
 * @param {Weights} weights
 */
export function totalsByFunction(weights) {
  const { profile, layout, filter, place, part, amount } = weights;
  /** @type {Map<number, FunctionTotals>} */
  const byKey = new Map();
  /** @param {number} key */
  const find = (key) =>
    findOrAdd(byKey, key, () => ({ ...emptyTotals(layout.functions[key]), inWorkers: 0 }));
  weights.stack.forEach((stack, entry) => {
    if (stack !== 0) {
      const owners = find(
        profile.creditedCode(place[entry].creditMode, stack, filter.showsAllFrames).key,
      );
      owners.self.add(part[entry], amount[entry]);
      countOnce(owners, weights, entry);
      keysOf(weights, entry).forEach((key) => countOnce(find(key), weights, entry));
    }
    for (const step of place[entry].group.path) {
      const starters = step > 0 ? find(step) : undefined;
      if (starters && starters.lastEntry !== entry) {
        starters.lastEntry = entry;
        starters.inWorkers += amount[entry];
      }
    }
  });
  return byKey;
}

/**
 * By file, and then by line. Native code counts for the Python line that called it.
 * @param {Weights} weights
 */
export function totalsByLine(weights) {
  const { profile, filter, place, part, amount } = weights;
  /** @type {Map<SourceFile | undefined, Map<number, LineTotals>>} */
  const byFile = new Map();
  /** @type {Map<number, LineTotals>} */
  const byFrame = new Map();
  /** @param {number} frame */
  const find = (frame) =>
    findOrAdd(byFrame, frame, () => {
      const code = profile.hostAt(frame);
      const line = profile.stacks.line[frame];
      const lines = findOrAdd(byFile, code.file, () => new Map());
      return findOrAdd(lines, line, () => ({
        ...emptyTotals(code),
        line,
        callees: new Map(),
      }));
    });
  weights.stack.forEach((stack, entry) => {
    const frames = profile.framesOf(place[entry].creditMode, stack, filter.showsAllFrames);
    const owner = profile.ownerOf(place[entry].creditMode, stack, filter.showsAllFrames);
    const credited = profile.isNative(owner) ? frames.find((at) => !profile.isNative(at)) : owner;
    find(credited ?? owner).self.add(part[entry], amount[entry]);
    frames.forEach((frame, i) => {
      const totals = find(frame);
      if (countOnce(totals, weights, entry) && i > 0) {
        const callee = profile.codeAt(frames[i - 1]);
        totals.callees.set(callee, (totals.callees.get(callee) ?? 0) + amount[entry]);
      }
    });
  });
  for (const file of byFile.keys()) {
    if (!file || file.origin === "native") {
      byFile.delete(file);
    }
  }
  return /** @type {Map<SourceFile, Map<number, LineTotals>>} */ (byFile);
}

/**
 * What passed through each caller and each callee of a function, most first.
 * @param {Weights} weights
 * @param {number} key
 */
export function findNeighbours(weights, key) {
  /** @type {Map<number, Totals>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** @type {(side: Map<number, Totals>, other: number | undefined, entry: number) => void} */
  const count = (side, other, entry) => {
    if (other !== undefined && other !== key) {
      const totals = findOrAdd(side, other, () => emptyTotals(weights.layout.functions[other]));
      countOnce(totals, weights, entry);
    }
  };
  weights.stack.forEach((_, entry) => {
    keysOf(weights, entry).forEach((step, i, keys) => {
      if (step === key) {
        count(callers, keys[i - 1], entry);
        count(callees, keys[i + 1], entry);
      }
    });
  });
  /** @param {Map<number, Totals>} side */
  const ranked = (side) => [...side.values()].sort((a, b) => b.total.total - a.total.total);
  return { callers: ranked(callers), callees: ranked(callees) };
}
