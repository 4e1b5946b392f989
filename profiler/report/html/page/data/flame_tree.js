/* The boxes of a flame graph. A box finds its children only when asked, so the cost follows what is
 * on the screen and not the size of the profile. */
import { Split, findOrAdd } from "./measures.js";

/** @import { Comparison } from "./comparison.js" */
/** @import { Weights } from "./weights.js" */

const END = Number.MIN_SAFE_INTEGER;

export class Box {
  split = new Split();
  /** The part of that in the processes which this function started. */
  inWorkers = 0;
  /** What the base profile had here. */
  base = 0;
  /** @type {number[]} Indexes into the weights, the base's as negative numbers from -1. */
  entries = [];
  /** @type {Box[] | undefined} */
  children;
  /** Known once the children are. */
  self = 0;

  /**
   * @param {Box | undefined} parent
   * @param {number} step
   */
  constructor(parent, step) {
    this.parent = parent;
    this.step = step;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** The boxes from below the root down to this one. */
  path() {
    const boxes = [];
    for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) {
      boxes.push(box);
    }
    return boxes.reverse();
  }
}

export class FlameTree {
  root = new Box(undefined, END);

  /**
   * @param {Weights} weights
   * @param {{comparison: Comparison | undefined, isInverted: boolean, isSizedByBase: boolean}} options
   */
  constructor(weights, { comparison, isInverted, isSizedByBase }) {
    this.layout = weights.layout;
    this.weights = weights;
    this.base = comparison?.base ?? weights;
    this.comparison = comparison;
    this.isInverted = isInverted;
    this.isSizedByBase = isSizedByBase;
    weights.amount.forEach((_, i) => this.#add(this.root, i));
    comparison?.base.amount.forEach((_, i) => this.#add(this.root, ~i));
  }

  /** @param {Box} box */
  size(box) {
    return this.isSizedByBase ? box.base : box.split.total;
  }

  /**
   * @param {Box} box
   * @param {number} entry
   */
  #add(box, entry) {
    box.entries.push(entry);
    if (entry >= 0) {
      box.split.add(this.weights.part[entry], this.weights.amount[entry]);
    } else {
      box.base += this.base.amount[~entry];
    }
  }

  /**
   * An entry's path is that of its group, and then the frames that its process did not inherit.
   * @param {number} entry
   * @param {number} position
   */
  #stepOf(entry, position) {
    const { tree } = this.layout;
    const weights = entry >= 0 ? this.weights : this.base;
    const i = entry >= 0 ? entry : ~entry;
    const { group, nodes, forkNode } = weights.place[i];
    const node = nodes[weights.stack[i]];
    const inherited = forkNode !== 0 ? tree.sharedDepth(node, forkNode) : 0;
    const length = group.path.length + tree.depth[node] - inherited;
    if (position >= length) {
      return { step: END, isOfStarter: false };
    }
    const at = this.isInverted ? length - 1 - position : position;
    if (at < group.path.length) {
      return { step: group.path[at], isOfStarter: group.path[at] > 0 };
    }
    const step = tree.step[tree.ancestor(node, at - group.path.length + inherited + 1)];
    return { step, isOfStarter: false };
  }

  /**
   * Widest first.
   * @param {Box} box
   */
  childrenOf(box) {
    if (!box.children) {
      /** @type {Map<number, Box>} */
      const byStep = new Map();
      for (const entry of box.entries) {
        const { step, isOfStarter } = this.#stepOf(entry, box.depth);
        const child = findOrAdd(byStep, step, () => new Box(box, step));
        this.#add(child, entry);
        child.inWorkers += isOfStarter && entry >= 0 ? this.weights.amount[entry] : 0;
      }
      box.self = byStep.get(END)?.split.total ?? 0;
      byStep.delete(END);
      box.children = [...byStep.values()]
        .filter((child) => this.size(child) > 0)
        .sort((a, b) => this.size(b) - this.size(a) || Math.abs(a.step) - Math.abs(b.step));
    }
    return box.children;
  }

  /**
   * The box at the end of these steps, or the last one that exists.
   * @param {number[]} steps
   */
  find(steps) {
    let box = this.root;
    for (const step of steps) {
      const child = this.childrenOf(box).find((candidate) => candidate.step === step);
      if (!child) {
        break;
      }
      box = child;
    }
    return box;
  }

  /**
   * The amount in matching functions and processes, and that in the workers which such functions
   * started.
   * @param {(step: number) => boolean} matches
   */
  sumMatches(matches) {
    const { tree } = this.layout;
    const hasMatch = new Uint8Array(tree.step.length);
    for (let node = 1; node < hasMatch.length; node++) {
      hasMatch[node] = hasMatch[tree.parent[node]] || Number(matches(tree.step[node]));
    }
    /** @param {number} sign That of a step. */
    const findGroups = (sign) =>
      new Set(
        this.layout.groups.filter(({ path }) =>
          path.some((step) => step * sign > 0 && matches(step)),
        ),
      );
    const [inMatchingProcess, startedByMatch] = [findGroups(-1), findGroups(1)];
    const { place, stack, amount } = this.weights;
    const sums = { total: 0, inWorkers: 0 };
    amount.forEach((value, i) => {
      if (hasMatch[place[i].nodes[stack[i]]] || inMatchingProcess.has(place[i].group)) {
        sums.total += value;
      } else if (startedByMatch.has(place[i].group)) {
        sums.inWorkers += value;
      }
    });
    return sums;
  }
}
