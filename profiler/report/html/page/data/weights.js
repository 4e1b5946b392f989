/* Sums what the filters leave of a profile. Every view but the timeline is drawn from the result. */
import { METRICS, PARTS, Split, findOrAdd, partNamed } from "./measures.js";
import { unpackColumns } from "./payload.js";
import { IS_IDLE } from "./profile.js";
import { shareInRange } from "./samples.js";

/** @import { Place } from "./layout.js" */
/** @import { Process, Profile } from "./profile.js" */

/**
 * @typedef {object} Filter
 * @property {string} metric
 * @property {boolean} showsAllFrames
 * @property {Process[]} processes
 * @property {boolean} namesProcesses They were picked, so helpers count too.
 * @property {Set<number> | undefined} labels
 * @property {number[] | undefined} range
 */

/** @typedef {(stack: number, label: number, part: number, amount: number) => void} Charge */

const UNSPLIT = partNamed("cpu");

/**
 * @param {Profile} profile
 * @param {Filter} filter
 * @returns {(process: Process, charge: Charge) => void}
 */
function timeReader({ samples, foldings }, { metric, range, showsAllFrames }) {
  return (process, charge) => {
    if (process.kind !== "profiled" && metric === "cpu") {
      const share = range ? shareInRange(process.startUs, process.endUs + 1, range) : 1;
      charge(0, 0, UNSPLIT, process.cpuUs * share);
    }
    const { flags } = foldings[process.creditMode];
    for (const { first, last } of process.threads) {
      for (let i = first; i < last; i++) {
        const share = range ? shareInRange(samples.startUs[i], samples.endUs[i], range) : 1;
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
  };
}

/**
 * @param {Profile} profile
 * @param {Filter} filter
 * @returns {(process: Process, charge: Charge) => void}
 */
function amountReader({ data }, { metric, range }) {
  /** @type {Map<number, Parameters<Charge>[]>} */
  const byProcess = new Map();
  /** @type {(columns: Float64Array[], partName: string, share: (row: number) => number) => void} */
  const read = ([ids, stacks, labels, amounts], partName, share) => {
    const part = partNamed(partName);
    for (let i = 1; i < ids.length; i++) {
      const rows = findOrAdd(byProcess, ids[i], () => []);
      rows.push([stacks[i], labels[i], part, share(i) * amounts[i]]);
    }
  };
  if (METRICS[metric].isInBytes) {
    const all = unpackColumns(data.amounts[metric] ?? "", 4);
    const native = unpackColumns(data.amounts[`native_${metric}`] ?? "", 4);
    read(all, metric === "leak" ? "growth" : "python-memory", () => 1);
    read(native, "python-memory", () => -1);
    read(native, "native-memory", () => 1);
  } else {
    const columns = unpackColumns(data.awaits, 6);
    const [starts, ends] = columns.slice(4);
    read(columns, "await", (i) => (range ? shareInRange(starts[i], ends[i] + 1, range) : 1));
  }
  return (process, charge) => byProcess.get(process.id)?.forEach((row) => charge(...row));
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
  /** @type {Map<number, Split>} */
  byLabel = new Map();

  /**
   * @param {Profile} profile
   * @param {Place[]} places
   * @param {Filter} filter
   */
  constructor(profile, places, filter) {
    this.profile = profile;
    this.filter = filter;
    const isOfThreads = filter.metric === "cpu" || filter.metric === "wall";
    const read = (isOfThreads ? timeReader : amountReader)(profile, filter);
    /** @type {Map<Place, Process[]>} */
    const byPlace = new Map();
    for (const process of filter.processes) {
      findOrAdd(byPlace, places[process.id], () => []).push(process);
    }
    const sums = new Float64Array(profile.stacks.parent.length * PARTS.length);
    for (const [place, processes] of byPlace) {
      /** @type {number[]} */
      const touched = [];
      for (const process of processes) {
        this.#sumProcess(process, read, sums, touched);
      }
      this.#takeSums(place, sums, touched);
    }
  }

  /**
   * A helper's frames are folded into one amount, and its waiting holds nothing up.
   * @param {Process} process
   * @param {(process: Process, charge: Charge) => void} read
   * @param {Float64Array} sums
   * @param {number[]} touched
   */
  #sumProcess(process, read, sums, touched) {
    const { labels, metric, showsAllFrames, namesProcesses } = this.filter;
    const isFolded = process.isHelper && !showsAllFrames && !namesProcesses;
    if (isFolded && metric === "wall") {
      return;
    }
    const split = new Split();
    read(process, (stack, label, part, amount) => {
      if (amount === 0 || (labels && !labels.has(label))) {
        return;
      }
      const slot = (isFolded ? 0 : stack) * PARTS.length + part;
      if (sums[slot] === 0) {
        touched.push(slot);
      }
      sums[slot] += amount;
      split.add(part, amount);
      if (label !== 0) {
        findOrAdd(this.byLabel, label, () => new Split()).add(part, amount);
      }
    });
    this.byProcess.set(process, split);
  }

  /**
   * Leaves the sums zeroed.
   * @param {Place} place
   * @param {Float64Array} sums
   * @param {number[]} touched
   */
  #takeSums(place, sums, touched) {
    for (const slot of touched) {
      if (sums[slot] > 0) {
        this.place.push(place);
        this.stack.push(Math.floor(slot / PARTS.length));
        this.part.push(slot % PARTS.length);
        this.amount.push(sums[slot]);
        this.split.add(slot % PARTS.length, sums[slot]);
      }
      sums[slot] = 0;
    }
  }
}
