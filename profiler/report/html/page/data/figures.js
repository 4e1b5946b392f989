/* The figures of the run as a whole, for the chosen processes, label and time. */
import { Stretches } from "./stretches.js";

/** @import { State } from "../state.js" */
/** @import { Process, Profile } from "./profile.js" */
/** @import { Report } from "./report.js" */
/** @import { Filter } from "./weights.js" */

/**
 * When any sample that counts was running or waiting. An idle worker does not count.
 * @param {Profile} profile
 * @param {Filter} filter
 */
function findActiveTimes(profile, { processes, labels }) {
  const { stack, label, startUs, endUs } = profile.samples;
  /** @type {number[][]} */
  const ranges = [];
  for (const process of processes) {
    if (process.kind !== "profiled" && !process.isHelper && labels?.has(process.label) !== false) {
      ranges.push([process.startUs, process.endUs]);
    }
    for (const thread of process.threads) {
      let range = [0, -1];
      for (let i = thread.first; i < thread.last; i++) {
        if (
          stack[i] !== 0 &&
          labels?.has(label[i]) !== false &&
          !profile.isIdle(process, stack[i])
        ) {
          if (startUs[i] > range[1]) {
            ranges.push((range = [startUs[i], 0]));
          }
          range[1] = endUs[i];
        }
      }
    }
  }
  return ranges;
}

/**
 * The times to which the state narrows what has no label of its own, such as resident memory.
 * @param {Report} report
 * @param {State} state
 */
export function findChosenTimes(report, state) {
  const filter = report.filter(state);
  const [fromUs, untilUs] = filter.range;
  const ranges = report.picksSamples(state)
    ? findActiveTimes(report.profile, filter)
    : [[0, Number.MAX_SAFE_INTEGER]];
  return new Stretches(
    ranges.map(([start, end]) => [Math.max(start, fromUs), Math.min(end, untilUs)]),
  );
}

/**
 * The processes that the JSON report would list.
 * @param {Report} report
 * @param {State} state
 */
export function listPresentProcesses(report, state) {
  const { processes, labels, range } = report.filter(state);
  /** @type {(process: Process, metric: string) => boolean} */
  const has = (process, metric) => {
    const weights = report.weights({ ...state, metric, allFrames: true });
    return (weights.byProcess.get(process)?.total ?? 0) > 0;
  };
  return processes.filter((process) => {
    const livedUs = process.pauses.outside(
      Math.max(process.startUs, range[0]),
      Math.min(process.endUs, range[1]),
    );
    const isInTime = state.range.length === 0 || (process.kind !== "unseen" && livedUs > 0);
    const isInLabel =
      !labels || labels.has(process.label) || report.metrics.some((metric) => has(process, metric));
    return isInLabel && (isInTime || has(process, "cpu"));
  });
}

/**
 * A process that keeps its role across an exec counts once.
 * @param {Process[]} processes
 */
export function countProcesses(processes) {
  const ids = new Set(processes.map(({ id }) => id));
  return processes.filter(({ kind, continuesParent, parent }) => {
    return kind !== "unseen" && !(continuesParent && ids.has(parent));
  }).length;
}

/**
 * Each process has the pages that it shares, so their sizes are not summed. Runs that overlap are
 * summed at each one's own peak.
 * @param {Profile} profile
 * @param {Filter} filter
 * @param {Stretches} times
 */
function findPeakBytes({ runs }, { processes, namesProcesses, range }, times) {
  const peaks = namesProcesses
    ? processes.map(({ memory }) => memory.peakIn(times).bytes)
    : runs.map(({ memory }) => {
        const { startUs, bytes } = memory.peakIn(times);
        const timeUs = Math.max(startUs, range[0]);
        const others = bytes > 0 ? runs.filter((other) => other.memory !== memory) : [];
        return others.reduce((sum, other) => sum + other.memory.at(timeUs), bytes);
      });
  return peaks.reduce((most, bytes) => Math.max(most, bytes), 0);
}

/**
 * From the first start to the last end of the chosen processes, within the chosen time.
 * @param {Profile} profile
 * @param {Filter} filter
 */
export function findElapsed({ span, runs }, { processes, namesProcesses, range }) {
  const [firstUs, lastUs] = namesProcesses
    ? processes.reduce(
        ([first, last], { startUs, endUs }) => [Math.min(first, startUs), Math.max(last, endUs)],
        [Infinity, 0],
      )
    : span;
  const [startUs, endUs] = [Math.max(firstUs, range[0]), Math.min(lastUs, range[1])];
  const pausedUs = (namesProcesses ? processes : runs).reduce((most, { pauses }) => {
    return Math.max(most, pauses.inside(startUs, endUs));
  }, 0);
  return { elapsedUs: Math.max(0, endUs - startUs), pausedUs };
}

/**
 * @param {Report} report
 * @param {State} state
 */
export function findFigures(report, state) {
  const { profile } = report;
  const { filter, split } = report.weights({ ...state, metric: "cpu" });
  const times = findChosenTimes(report, state);
  const { elapsedUs, pausedUs } = report.picksSamples(state)
    ? { elapsedUs: times.inside(0, Infinity), pausedUs: 0 }
    : findElapsed(profile, filter);
  return {
    elapsedUs,
    pausedUs,
    cpuUs: split.total,
    cores: elapsedUs > pausedUs ? split.total / (elapsedUs - pausedUs) : 0,
    processCount: countProcesses(listPresentProcesses(report, state)),
    peakBytes: findPeakBytes(profile, filter, times),
  };
}
