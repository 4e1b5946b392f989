/* All that the page knows, and the sums that follow from a state. Each is kept until the state
 * asks for another. */
import { totalsByFunction, totalsByLine } from "./code_totals.js";
import { Layout } from "./layout.js";
import { METRICS, findOrAdd } from "./measures.js";
import { unpack, unpackColumns } from "./payload.js";
import { Profile } from "./profile.js";
import { Weights } from "./weights.js";

/** @import { State } from "../state.js" */
/** @import { Payload } from "./payload.js" */

const KEPT_WEIGHTS = 12;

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
  functionTotals = onceForWeights(totalsByFunction);
  lineTotals = onceForWeights(totalsByLine);

  /** @param {Payload} payload */
  constructor(payload) {
    this.payload = payload;
    this.profile = new Profile(payload.current);
    this.base = payload.base && new Profile(payload.base);
    /** By key. */
    this.functions = [...this.profile.functions];
    const matches = unpack(payload.matches ?? "");
    this.base?.functions.slice(1).forEach((code, i) => {
      code.key = matches[i] || this.functions.push(code) - 1;
    });
    const [files, lines] = unpackColumns(payload.sourcePlaces, 2);
    payload.sourceTexts.forEach((text, i) => {
      this.profile.files[files[i + 1] - 1].lines.set(lines[i + 1], text);
    });
    this.hasLabels = this.profile.samples.label.some((label) => label !== 0);
    this.metrics = Object.keys(METRICS).filter((name) => {
      const { amounts, awaits } = payload.current;
      return METRICS[name].isInBytes ? amounts[name] : name !== "await" || awaits;
    });
  }

  /**
   * The state's `process` is an id or a role.
   * @param {State} state
   * @param {Profile} profile
   */
  filter(state, profile = this.profile) {
    const processes = profile.shownProcesses.filter(({ id, role }) => {
      return state.process === "" || state.process === role || state.process === String(id);
    });
    return {
      metric: state.metric,
      showsAllFrames: state.allFrames,
      processes,
      namesProcesses: state.process !== "" || processes.length === 1,
      labels: state.label !== "" ? profile.labelsWithin(state.label) : undefined,
      range: state.range.length > 0 ? state.range : undefined,
    };
  }

  /**
   * @param {State} state
   * @param {boolean} isByProcess
   */
  layout(state, isByProcess) {
    const profiles = this.base ? [this.profile, this.base] : [this.profile];
    return findOrAdd(this.#layouts, [state.allFrames, isByProcess].join(), () => {
      return new Layout(profiles, state.allFrames, isByProcess);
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
      const places = this.layout(state, isByProcess).places.get(profile) ?? [];
      return new Weights(profile, places, this.filter(state, profile));
    });
  }

  /**
   * A span of time, or one process, has no partner in the base.
   * @param {State} state
   */
  baseWeights(state) {
    const isOneProcess = this.profile.processes.some(({ id }) => String(id) === state.process);
    const isComparable = state.range.length === 0 && !isOneProcess;
    return this.base && isComparable ? this.weights(state, false, this.base) : undefined;
  }
}
