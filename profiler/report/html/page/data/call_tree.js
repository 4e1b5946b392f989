/* Paths of functions, shared by all processes and by both profiles of a comparison. A path is a
 * node, and each of its steps is a function's key. */
import { findOrAdd } from "./measures.js";

/** @import { Profile } from "./profile.js" */

const STEPS = 2 ** 23; // More than two profiles have functions.

export class CallTree {
  parent = [0];
  step = [0];
  depth = [0];
  /** An ancestor, chosen so that any other is reached in a logarithmic count of moves. */
  #jump = [0];
  /** @type {Map<number, number>} */
  #children = new Map();

  /**
   * @param {number} parent
   * @param {number} step
   */
  child(parent, step) {
    return findOrAdd(this.#children, parent * STEPS + step, () => {
      const { depth } = this;
      const near = this.#jump[parent];
      const far = this.#jump[near];
      this.#jump.push(depth[parent] - depth[near] === depth[near] - depth[far] ? far : parent);
      this.parent.push(parent);
      this.step.push(step);
      return depth.push(depth[parent] + 1) - 1;
    });
  }

  /**
   * @param {number} node
   * @param {number} depth At most the node's.
   */
  ancestor(node, depth) {
    let found = node;
    while (this.depth[found] > depth) {
      const far = this.#jump[found];
      found = this.depth[far] >= depth ? far : this.parent[found];
    }
    return found;
  }

  /**
   * How many steps two paths have in common.
   * @param {number} one
   * @param {number} other
   */
  sharedDepth(one, other) {
    const depth = Math.min(this.depth[one], this.depth[other]);
    let left = this.ancestor(one, depth);
    let right = this.ancestor(other, depth);
    while (left !== right) {
      left = this.parent[left];
      right = this.parent[right];
    }
    return this.depth[left];
  }

  /**
   * The steps of a node, outermost first.
   * @param {number} node
   * @param {number} skipped How many to leave out.
   */
  steps(node, skipped) {
    const steps = [];
    for (let at = node; this.depth[at] > skipped; at = this.parent[at]) {
      steps.push(this.step[at]);
    }
    return steps.reverse();
  }

  /**
   * Adds a table of a profile, and gives the node of each row.
   * @param {Profile} profile
   * @param {{parent: Float64Array, function: Float64Array}} table
   */
  #addTable(profile, table) {
    const nodes = new Int32Array(table.parent.length);
    for (let id = 1; id < nodes.length; id++) {
      nodes[id] = this.child(nodes[table.parent[id]], profile.functions[table.function[id]].key);
    }
    return nodes;
  }

  /**
   * Gives the node of each stack, by credit mode.
   * @param {Profile} profile
   * @param {boolean} showsAllFrames
   */
  addProfile(profile, showsAllFrames) {
    if (showsAllFrames) {
      const nodes = this.#addTable(profile, profile.stacks);
      return profile.foldings.map(() => nodes);
    }
    const folded = this.#addTable(profile, profile.nodes);
    return profile.foldings.map(({ node }) => new Int32Array(node).map((id) => folded[id]));
  }
}
