/* Sums what the filters leave of a profile. Every amount on the page comes from the result. */
import { PARTS, Split, findOrAdd } from "./measures.js";
import { IS_IDLE, IS_IN_NATIVE_THREAD } from "./profile.js";
import { shareBetween } from "./stretches.js";

/** @import { Layout, Place } from "./layout.js" */
/** @import { Process, Profile } from "./profile.js" */
/** @import { Thread } from "./samples.js" */

/**
 * @typedef {object} Filter
 * @property {string} metric
 * @property {boolean} showsAllFrames
 * @property {Process[]} processes
 * @property {boolean} namesProcesses They were picked. So helpers count, and peaks are their own.
 * @property {Set<number> | undefined} labels
 * @property {number[]} range It has no ends if no time is chosen.
 */

/** @typedef {(stack: number, label: number, part: number, amount: number) => void} Charge */

/**
 * @param {Profile} profile
 * @param {Filter} filter
 * @param {Thread} thread
 * @param {Charge} charge
 */
function chargeSamples(profile, { metric, range, showsAllFrames }, thread, charge) {
  const { samples } = profile;
  const { pauses, creditMode } = profile.process(thread.process);
  const { flags } = profile.foldings[creditMode];
  const [fromUs, untilUs] = range;
  for (let i = thread.first; i < thread.last; i++) {
    const share = shareBetween(pauses, samples.startUs[i], samples.endUs[i], fromUs, untilUs);
    const stack = samples.stack[i];
    if (share === 0 || stack === 0) {
      continue;
    }
    const wallUs = samples.wallUs[i];
    const cpuUs = metric === "cpu" ? samples.cpuUs[i] : Math.min(samples.cpuUs[i], wallUs);
    charge(stack, samples.label[i], samples.runningPart[i], cpuUs * share);
    if (metric === "wall" && (showsAllFrames || !(flags[stack] & IS_IDLE))) {
      charge(stack, samples.label[i], samples.waitingPart[i], (wallUs - cpuUs) * share);
    }
  }
}

/**
 * @param {Profile} profile
 * @param {Filter} filter
 * @param {Process} process
 * @param {Charge} charge
 */
function chargeAmounts(profile, filter, process, charge) {
  const { metric, range, namesProcesses, showsAllFrames } = filter;
  const { flags } = profile.foldings[process.creditMode];
  const skipsIdle = metric === "await" && !showsAllFrames;
  const kind = metric === "peak" && namesProcesses ? "ownPeak" : metric;
  for (const { stack, label, part, amount, span } of profile.amountsOf(process, kind)) {
    const share = span ? shareBetween(process.pauses, span[0], span[1], range[0], range[1]) : 1;
    if (!(skipsIdle && flags[stack] & IS_IDLE)) {
      charge(stack, label, part, amount * share);
    }
  }
}

/** Entries of a place, a stack, a part and an amount. Stack 0 is a process's time without frames. */
export class Weights {
  /** @type {Place[]} */
  place = [];
  /** @type {number[]} */
  stack = [];
  /** @type {number[]} */
  part = [];
  /** @type {number[]} */
  amount = [];
  split = new Split();
  /** @type {Map<Process, Split>} */
  byProcess = new Map();
  /** @type {Map<Thread, number>} Of its samples. */
  byThread = new Map();
  /** @type {Map<number, Split>} With the labels inside each. */
  byLabel = new Map();
  /** @type {Map<number, Split>} The same, but only of the threads that set the label themselves. */
  bySetLabel = new Map();
  /** By stack and part, for the place that is being summed. */
  #sums;
  /** @type {number[]} Those that are not 0. */
  #touched = [];

  /**
   * @param {Profile} profile
   * @param {Layout} layout
   * @param {Filter} filter
   */
  constructor(profile, layout, filter) {
    this.profile = profile;
    this.layout = layout;
    this.filter = filter;
    const places = layout.places.get(profile) ?? [];
    /** @type {Map<Place, Process[]>} */
    const byPlace = new Map();
    for (const process of filter.processes) {
      findOrAdd(byPlace, places[process.id], () => []).push(process);
    }
    this.#sums = new Float64Array(profile.stacks.parent.length * PARTS.length);
    for (const [place, processes] of byPlace) {
      processes.forEach((process) => this.#sumProcess(process));
      this.#takeSums(place);
    }
    this.#sums = new Float64Array(0);
  }

  /**
   * A helper's frames are folded into one amount, and its waiting holds nothing up.
   * @param {Process} process
   */
  #sumProcess(process) {
    const { profile, filter } = this;
    const { labels, metric, showsAllFrames, namesProcesses } = filter;
    const isFolded = process.isHelper && !showsAllFrames && !namesProcesses;
    if (isFolded && metric === "wall") {
      return;
    }
    const { flags } = profile.foldings[process.creditMode];
    const split = new Split();
    /** @type {Map<number, Split>[]} By innermost label: of Python's threads, and of libraries'. */
    const labelled = [new Map(), new Map()];
    /** @type {Charge} */
    const charge = (stack, label, part, amount) => {
      if (amount === 0 || (labels && !labels.has(label))) {
        return;
      }
      const slot = (isFolded ? 0 : stack) * PARTS.length + part;
      if (this.#sums[slot] === 0) {
        this.#touched.push(slot);
      }
      this.#sums[slot] += amount;
      split.add(part, amount);
      if (label !== 0) {
        const isLibrarys = !showsAllFrames && (flags[stack] & IS_IN_NATIVE_THREAD) !== 0;
        findOrAdd(labelled[Number(isLibrarys)], label, () => new Split()).add(part, amount);
      }
    };
    for (const thread of metric === "cpu" || metric === "wall" ? process.threads : []) {
      const before = split.total;
      chargeSamples(profile, filter, thread, charge);
      this.byThread.set(thread, split.total - before);
    }
    chargeAmounts(profile, filter, process, charge);
    this.byProcess.set(process, split);
    labelled.forEach((splits) => this.#addToLabels(this.byLabel, splits, 0));
    this.#addToLabels(this.bySetLabel, labelled[0], process.label);
  }

  /**
   * @param {Map<number, Split>} sums
   * @param {Map<number, Split>} splits Each is added to its label, and to those around that.
   * @param {number} outer The first label that is left out.
   */
  #addToLabels(sums, splits, outer) {
    const { parent } = this.profile.stacks;
    for (const [label, split] of splits) {
      for (let at = label; at !== 0 && at !== outer; at = parent[at]) {
        findOrAdd(sums, at, () => new Split()).include(split);
      }
    }
  }

  /** @param {Place} place */
  #takeSums(place) {
    for (const slot of this.#touched.splice(0)) {
      this.place.push(place);
      this.stack.push(Math.floor(slot / PARTS.length));
      this.part.push(slot % PARTS.length);
      this.amount.push(this.#sums[slot]);
      this.split.add(slot % PARTS.length, this.#sums[slot]);
      this.#sums[slot] = 0;
    }
  }
}
