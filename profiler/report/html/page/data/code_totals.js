/* Weights summed by function and by line. Recursion counts once. */
import { Split, findOrAdd } from "./measures.js";

/** @import { Code, SourceFile } from "./profile.js" */
/** @import { Weights } from "./weights.js" */

/**
 * @typedef {object} Totals
 * @property {Code} code
 * @property {number} line 0 in totals by function.
 * @property {Split} self
 * @property {Split} total
 * @property {number} lastEntry
 */

/** @typedef {Totals & {callees: Map<Code, number>}} LineTotals */

/**
 * @param {Weights} weights
 * @param {(frames: number[], owner: number, entry: number) => void} visit
 */
function forEachStack({ profile, filter, place, stack }, visit) {
  for (let i = 0; i < stack.length; i++) {
    if (stack[i] !== 0) {
      const { frames, owner } = profile.framesOf(
        place[i].creditMode,
        stack[i],
        filter.showsAllFrames,
      );
      visit(frames, owner, i);
    }
  }
}

/**
 * @param {Code} code
 * @param {number} line
 * @returns {Totals}
 */
function emptyTotals(code, line) {
  return { code, line, self: new Split(), total: new Split(), lastEntry: -1 };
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
 * By the function's key.
 * @param {Weights} weights
 */
export function totalsByFunction(weights) {
  /** @type {Map<number, Totals>} */
  const byKey = new Map();
  /** @param {number} frame */
  const find = (frame) => {
    const code = weights.profile.codeAt(frame);
    return findOrAdd(byKey, code.key, () => emptyTotals(code, 0));
  };
  forEachStack(weights, (frames, owner, entry) => {
    find(owner).self.add(weights.part[entry], weights.amount[entry]);
    for (const frame of frames) {
      countOnce(find(frame), weights, entry);
    }
  });
  return byKey;
}

/**
 * By file, and then by line. Native code counts for the Python line that called it.
 * @param {Weights} weights
 */
export function totalsByLine(weights) {
  const { profile } = weights;
  /** @type {Map<SourceFile | undefined, Map<number, LineTotals>>} */
  const byFile = new Map();
  /** @type {Map<number, LineTotals>} */
  const byFrame = new Map();
  /** @param {number} frame */
  const find = (frame) =>
    findOrAdd(byFrame, frame, () => {
      const code = profile.codeAt(frame);
      const line = profile.stacks.line[frame];
      const lines = findOrAdd(byFile, code.file, () => new Map());
      return findOrAdd(lines, line, () => ({ ...emptyTotals(code, line), callees: new Map() }));
    });
  forEachStack(weights, (frames, owner, entry) => {
    const credited = profile.isNative(owner) ? frames.find((at) => !profile.isNative(at)) : owner;
    find(credited ?? owner).self.add(weights.part[entry], weights.amount[entry]);
    frames.forEach((frame, i) => {
      const totals = find(frame);
      if (countOnce(totals, weights, entry) && i > 0) {
        const callee = profile.codeAt(frames[i - 1]);
        totals.callees.set(callee, (totals.callees.get(callee) ?? 0) + weights.amount[entry]);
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
  const { profile } = weights;
  /** @type {Map<Code, Totals>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** @type {(side: Map<Code, Totals>, frame: number | undefined, entry: number) => void} */
  const count = (side, frame, entry) => {
    const code = profile.codeAt(frame ?? 0);
    if (frame !== undefined && code.key !== key) {
      const totals = findOrAdd(side, code, () => emptyTotals(code, 0));
      countOnce(totals, weights, entry);
    }
  };
  forEachStack(weights, (frames, _, entry) => {
    frames.forEach((frame, i) => {
      if (profile.codeAt(frame).key === key) {
        count(callers, frames[i + 1], entry);
        count(callees, frames[i - 1], entry);
      }
    });
  });
  /** @param {Map<Code, Totals>} side */
  const ranked = (side) => [...side.values()].sort((a, b) => b.total.total - a.total.total);
  return { callers: ranked(callers), callees: ranked(callees) };
}
