/* Hangs each group of equal processes under the function that started it, as the text tree does.
 * A group is a step too: a negative one. */
import { CallTree } from "./call_tree.js";
import { findOrAdd } from "./measures.js";

/** @import { Code, Process, Profile } from "./profile.js" */

/**
 * @typedef {object} Group
 * @property {number[]} path The steps that lead to it, and its own.
 * @property {Profile} profile That of its first process.
 * @property {Process[]} processes Those of that profile.
 */

/**
 * @typedef {object} Place
 * @property {Group} group
 * @property {number} forkNode It inherited this path.
 * @property {Int32Array} nodes By stack.
 * @property {number} creditMode
 */

export class Layout {
  tree = new CallTree();
  /** @type {Group[]} */
  groups = [];
  /** @type {Map<Profile, Place[]>} By process id. Processes that read alike share a place. */
  places = new Map();
  /** @type {Map<string, Group>} */
  #groupsByKey = new Map();

  /**
   * @param {Profile[]} profiles
   * @param {Code[]} functions By key.
   * @param {boolean} showsAllFrames
   * @param {boolean} isByProcess
   */
  constructor(profiles, functions, showsAllFrames, isByProcess) {
    this.functions = functions;
    this.showsAllFrames = showsAllFrames;
    this.isByProcess = isByProcess;
    this.isComparison = profiles.length > 1;
    for (const profile of profiles) {
      this.places.set(profile, this.#placeAll(profile));
    }
  }

  /** @param {number} step */
  groupAt(step) {
    return this.groups[-step - 1];
  }

  /** @param {Profile} profile */
  #placeAll(profile) {
    const nodesByMode = this.tree.addProfile(profile, this.showsAllFrames);
    /** @type {Place[]} */
    const places = [];
    /** @type {Map<string, Place>} */
    const shared = new Map();
    for (const process of profile.shownProcesses) {
      const { creditMode } = process;
      const nodes = nodesByMode[creditMode];
      const group = this.#findGroup(profile, process, places);
      const forkNode = this.#taskNode(nodes, process.forkStack);
      const key = [group.path.at(-1), creditMode, forkNode].join();
      places[process.id] = findOrAdd(shared, key, () => ({ group, forkNode, nodes, creditMode }));
    }
    return places;
  }

  /**
   * The node of a stack, or 0 if no task runs there.
   * @param {Int32Array} nodes
   * @param {number} stack
   */
  #taskNode(nodes, stack) {
    return this.tree.step[this.tree.ancestor(nodes[stack], 1)] !== 0 ? nodes[stack] : 0;
  }

  /**
   * @param {Process} process
   * @param {Place[]} places
   */
  #findAnchor(process, places) {
    const starter = places[process.starter];
    const parent = process.kind !== "unseen" ? places[process.parent] : undefined;
    if (!starter || (parent && !this.#passesOn(parent) && process.starter !== process.parent)) {
      return parent?.group.path ?? [];
    }
    const node = this.#taskNode(starter.nodes, process.launchStack);
    const inherited = this.tree.sharedDepth(node, starter.forkNode);
    return [...starter.group.path, ...this.tree.steps(node, inherited)];
  }

  /**
   * The workers of a fork server belong under the line that asked for them.
   * @param {Place} place
   */
  #passesOn(place) {
    return !this.showsAllFrames && place.group.processes[0].isHelper;
  }

  /**
   * @param {Profile} profile
   * @param {Process} process
   * @param {Place[]} places
   */
  #findGroup(profile, process, places) {
    if (process.continuesParent && places[process.parent]) {
      return places[process.parent].group;
    }
    const anchor = this.#findAnchor(process, places);
    const stack = process.launchStack;
    const line = this.isComparison ? 0 : profile.stacks.line[stack];
    const own = this.isByProcess ? process.id : 0;
    const key = [anchor, process.kind, profile.codeAt(stack).key, line, own, process.role].join(
      "|",
    );
    const group = findOrAdd(this.#groupsByKey, key, () => {
      const added = { path: [...anchor, -this.groups.length - 1], profile, processes: [] };
      this.groups.push(added);
      return added;
    });
    if (group.profile === profile) {
      group.processes.push(process);
    }
    return group;
  }
}
