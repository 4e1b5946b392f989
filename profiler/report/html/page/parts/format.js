/* How the page words amounts, functions and processes. */
import { countProcesses } from "../data/figures.js";
import { METRICS } from "../data/measures.js";

/** @import { Code, Process, Profile } from "../data/profile.js" */
/** @import { Report } from "../data/report.js" */
/** @import { Filter } from "../data/weights.js" */

export const US_PER_MS = 1e3;
export const US_PER_S = 1e6;
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];
const BYTE_UNIT_STEP = 1000;
const MOST_DECIMALS = 6;

/**
 * Three digits, or all before the point.
 * @param {number} value
 */
function round(value) {
  return value.toFixed(value < 9.995 ? 2 : Number(value < 99.95));
}

/** @param {number} timeUs */
export function formatTime(timeUs) {
  if (timeUs === 0) {
    return "0";
  }
  const timeMs = timeUs / US_PER_MS;
  return timeMs < 999.5
    ? `${timeMs.toFixed(Number(timeMs < 9.95))} ms`
    : `${round(timeUs / US_PER_S)} s`;
}

/**
 * A time in the run, exact enough to tell it from one that is `stepUs` away.
 * @param {number} timeUs
 * @param {number} stepUs
 */
export function formatRunTime(timeUs, stepUs) {
  const decimals = Math.ceil(Math.log10(US_PER_S / stepUs) - 1e-9);
  return `${(timeUs / US_PER_S).toFixed(Math.min(Math.max(decimals, 0), MOST_DECIMALS))} s`;
}

/** @param {number[]} range */
export function formatRange([startUs, endUs]) {
  const stepUs = (endUs - startUs) / 20;
  return `${formatRunTime(startUs, stepUs)} to ${formatRunTime(endUs, stepUs)}`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  let unit = 0;
  let value = bytes;
  for (; value >= BYTE_UNIT_STEP - 0.5 && unit < BYTE_UNITS.length - 1; unit++) {
    value /= BYTE_UNIT_STEP;
  }
  return `${unit > 0 ? Number(round(value)) : Math.round(value)} ${BYTE_UNITS[unit]}`;
}

/**
 * @param {number} amount
 * @param {string} metric
 */
export function formatAmount(amount, metric) {
  const text = METRICS[metric].isInBytes ? formatBytes(amount) : formatTime(amount);
  return metric === "leak" ? `${text}/s` : text;
}

/** @param {Filter} filter */
export function formatMetric({ metric, namesProcesses, processes }) {
  if (metric === "peak" && namesProcesses) {
    return processes.length > 1 ? "Memory at each one's own peak" : "Memory at its own peak";
  }
  return METRICS[metric].title;
}

/**
 * @param {number} change
 * @param {string} metric
 */
export function formatChange(change, metric) {
  const sign = change < 0 ? "−" : "+";
  return change === 0 ? "0" : sign + formatAmount(Math.abs(change), metric);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(Number(percent < 9.95))}%`;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} several
 */
export function formatCount(count, one, several) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : several}`;
}

/**
 * @param {Code} code
 * @param {number} line
 */
export function formatPlace({ file, line: firstLine, meaning = "" }, line = firstLine) {
  if (!file) {
    return meaning;
  }
  return file.origin === "native" ? file.module : `${file.path}${line > 0 ? `:${line}` : ""}`;
}

/**
 * What a figure is about, if no choice in the page narrows it.
 * @param {Report} report
 */
export function formatWholeRun({ base, payload }) {
  const run = base ? "new run" : "run";
  return payload.selection.hasSpan ? `this part of the ${run}` : `the whole ${run}`;
}

/** @param {Process} process */
export function formatProcess({ role, id }) {
  return `${role} #${id}`;
}

/**
 * Such as "8 × loky worker".
 * @param {Process[]} processes
 */
export function formatGroup(processes) {
  const count = countProcesses(processes);
  return `${count > 1 ? `${count} × ` : ""}${processes[0].role}`;
}

/**
 * The line that started a process, if that is known.
 * @param {Profile} profile
 * @param {Process} process
 */
export function formatLaunch(profile, { launchStack }) {
  const line = profile.stacks.line[launchStack];
  return launchStack !== 0 ? formatPlace(profile.codeAt(launchStack), line) : "";
}

/**
 * Such as "not profiled: PyPy". Empty if they all are profiled.
 * @param {Process[]} processes
 */
export function formatUnprofiled(processes) {
  const missed = processes.filter(({ kind }) => kind !== "profiled");
  const reasons = [...new Set(missed.map(({ obstacle }) => obstacle))].filter(Boolean);
  const count = missed.length < processes.length ? `${missed.length} ` : "";
  const because = reasons.length > 0 ? `: ${reasons.join(", ")}` : "";
  return missed.length > 0 ? `${count}not profiled${because}` : "";
}
