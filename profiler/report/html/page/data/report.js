/* All that the page knows, and the sums that follow from a state. Each is kept until the state
 * asks for another. */
import { decodeNumbers } from "../state.js";
import { totalsByFunction, totalsByLine } from "./code_totals.js";
import { Comparison } from "./comparison.js";
import { Layout } from "./layout.js";
import { METRICS, findOrAdd } from "./measures.js";
import { readPath } from "./path.js";
import { unpack } from "./payload.js";
import { Profile } from "./profile.js";
import { Weights } from "./weights.js";

/** @import { State } from "../state.js" */
/** @import { Payload } from "./payload.js" */
/** @import { Code, SourceFile } from "./profile.js" */
/** @import { Filter } from "./weights.js" */

const KEPT_WEIGHTS = 20;

/**
 * @template T
 * @param {(weights: Weights) => T} compute
 * @returns {(weights: Weights) => T}
 */
function onceForWeights(compute) {
  /** @type {WeakMap<Weights, T>} */
  const results = new WeakMap();
  return (weights) => {
    const result = results.get(weights) ?? compute(weights);
    results.set(weights, result);
    return result;
  };
}

export class Report {
  /** @type {Map<string, Layout>} */
  #layouts = new Map();
  /** @type {Map<string, Weights>} */
  #weights = new Map();
  #lineWaits;
  functionTotals = onceForWeights(totalsByFunction);
  lineTotals = onceForWeights(totalsByLine);

  /** @param {Payload} payload */
  constructor(payload) {
    this.payload = payload;
    this.profile = new Profile(payload.current);
    this.base = payload.base && new Profile(payload.base);
    this.path = readPath(payload.path, this.profile);
    /** By key. */
    this.functions = [...this.profile.functions];
    const matches = unpack(payload.matches ?? "");
    this.base?.functions.slice(1).forEach((code, i) => {
      code.key = matches[i] || this.functions.push(code) - 1;
    });
    this.hasLabels =
      this.profile.samples.label.some((label) => label !== 0) ||
      this.profile.shownProcesses.some(({ label }) => label !== 0);
    this.#lineWaits = new Map(
      payload.lineWaits.map((one) => [`${one.file}:${one.line}`, one.text]),
    );
    this.metrics = Object.keys(METRICS).filter((name) => this.#hasMetric(name));
  }

  /**
   * A comparison has only what both profiles recorded.
   * @param {string} name
   */
  #hasMetric(name) {
    const { profile } = this;
    const profiles = this.base ? [profile, this.base] : [profile];
    if (METRICS[name].isInBytes && !profiles.every(({ data }) => data.hasAllocations)) {
      return false;
    }
    return (
      (name !== "await" && name !== "leak") ||
      profiles.some((one) =>
        one.processes.some((process) => one.amountsOf(process, name).length > 0),
      )
    );
  }

  /**
   * Native code has no source, and nor has code that only the base ran.
   * @param {Code} code
   */
  hasSource({ file }) {
    return (
      file !== undefined && file.origin !== "native" && this.profile.files[file.id - 1] === file
    );
  }

  /**
   * Whether the state narrows nothing, so that what the C code concluded still holds.
   * @param {State} state
   */
  isWhole({ process, label, range }) {
    return process + label === "" && range.length === 0;
  }

  /**
   * Such as "waited 2.10 s for 127.0.0.1:5432", if one cause explains the line's waiting.
   * @param {State} state
   * @param {SourceFile | undefined} file
   * @param {number} line
   */
  lineWaits(state, file, line) {
    const holds = this.isWhole(state) && state.allFrames === this.payload.showsAllFrames;
    return holds ? this.#lineWaits.get(`${file?.id}:${line}`) : undefined;
  }

  /**
   * Whether only some of the samples of any one time count.
   * @param {State} state
   */
  picksSamples(state) {
    const { label, thread, focus } = this.payload.selection;
    return [state.label, label, thread, focus].some((name) => name !== "");
  }

  /**
   * @param {State} state
   * @param {Profile} profile
   * @returns {Filter}
   */
  filter(state, profile = this.profile) {
    const ids = new Set(decodeNumbers(state.process));
    const processes = profile.shownProcesses.filter(({ id, role }) => {
      return state.process === "" || state.process === role || ids.has(id);
    });
    return {
      metric: state.metric,
      showsAllFrames: state.allFrames,
      processes,
      namesProcesses: state.process !== "" || this.payload.selection.process !== 0,
      labels: state.label !== "" ? profile.labelsWithin(state.label) : undefined,
      range: state.range.length > 0 ? state.range : [-Infinity, Infinity],
    };
  }

  /**
   * @param {State} state
   * @param {boolean} isByProcess
   */
  #layout(state, isByProcess) {
    const profiles = this.base ? [this.profile, this.base] : [this.profile];
    return findOrAdd(this.#layouts, [state.allFrames, isByProcess].join(), () => {
      return new Layout(profiles, this.functions, state.allFrames, isByProcess);
    });
  }

  /**
   * @param {State} state
   * @param {boolean} isByProcess
   * @param {Profile} profile
   */
  weights(state, isByProcess = false, profile = this.profile) {
    const { metric, allFrames, label, range, process } = state;
    const key = [
      profile === this.base,
      isByProcess,
      metric,
      allFrames,
      label,
      range,
      process,
    ].join();
    if (!this.#weights.has(key) && this.#weights.size >= KEPT_WEIGHTS) {
      this.#weights.clear();
    }
    return findOrAdd(this.#weights, key, () => {
      return new Weights(profile, this.#layout(state, isByProcess), this.filter(state, profile));
    });
  }

  /**
   * A span of time, or a process that is chosen by its id, has no partner in the base.
   * @param {State} state
   */
  comparison(state) {
    const isComparable = state.range.length === 0 && decodeNumbers(state.process).length === 0;
    return this.base && isComparable
      ? new Comparison(this, this.weights(state), this.weights(state, false, this.base))
      : undefined;
  }
}
