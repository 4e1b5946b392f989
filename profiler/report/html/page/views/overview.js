/* The run at a glance: its totals, what held it back, and where its time went. */
import { findElapsed, findFigures, listPresentProcesses } from "../data/figures.js";
import { Split, findOrAdd } from "../data/measures.js";
import { unpack } from "../data/payload.js";
import { groupByRole } from "../data/profile.js";
import { CoresPlot } from "../parts/cores_plot.js";
import { card, fill, h, keepEnd, link } from "../parts/dom.js";
import {
  US_PER_MS,
  formatAmount,
  formatBytes,
  formatChange,
  formatGroup,
  formatLaunch,
  formatMetric,
  formatPlace,
  formatRange,
  formatShare,
  formatTime,
  formatUnprofiled,
} from "../parts/format.js";
import { pathCard } from "../parts/path_card.js";
import { splitLegend } from "../parts/splits.js";
import {
  amountCells,
  cell,
  functionCell,
  hottest,
  hottestLines,
  row,
  table,
} from "../parts/table.js";
import { WorkerCurve } from "../parts/worker_curve.js";
import { encodeValue } from "../state.js";

/** @import { App } from "../app.js" */
/** @import { Finding, Hang } from "../data/payload.js" */
/** @import { Process } from "../data/profile.js" */
/** @import { Weights } from "../data/weights.js" */

/** @typedef {ReturnType<typeof findFigures>} Figures */

const ROWS = 7;
const MOST_NAMED_DEATHS = 3;
/** A program that keeps fewer cores busy mostly waits. */
const LEAST_BUSY_CORES = 0.5;
/** @type {Record<string, string>} */
const WAIT_TITLES = { wall: "Where its threads were", await: "Where its tasks awaited" };

/**
 * @param {string} title
 * @param {string} value
 * @param {string} remark
 */
function figure(title, value, remark = "") {
  const detail = remark !== "" && h("small", {}, " ", remark);
  return h("div", {}, h("dt", {}, title), h("dd", {}, value, detail));
}

/**
 * @param {App} app
 * @param {Figures} figures
 */
function listFigures({ report, state }, figures) {
  const { elapsedUs, pausedUs, cpuUs, cores, processCount, peakBytes } = figures;
  const picksSamples = report.picksSamples(state);
  const { namesProcesses, processes } = report.filter(state);
  const base = report.comparison({ ...state, metric: "cpu" })?.base;
  const baseElapsedUs =
    base && !picksSamples ? findElapsed(base.profile, base.filter).elapsedUs : undefined;
  /** @type {(now: number, before: number | undefined) => string} */
  const since = (now, before) => (before !== undefined ? formatChange(now - before, "cpu") : "");
  const timeTitle = state.range.length > 0 && !namesProcesses ? "Chosen time" : "Elapsed";
  const isAttached = report.profile.data.runs.some((run) => run.isAttached);
  const peakRemark = namesProcesses && processes.length > 1 ? "in one process" : "";
  return [
    figure(
      picksSamples ? "Active" : timeTitle,
      formatTime(elapsedUs),
      since(elapsedUs, baseElapsedUs),
    ),
    isAttached && figure("Recorded", "Attached", "from outside"),
    pausedUs > 0 && figure("Paused", formatTime(pausedUs)),
    figure("CPU time", formatTime(cpuUs), since(cpuUs, base?.split.total)),
    figure("Cores busy", cores.toFixed(cores < 0.1 ? 2 : 1)),
    figure("Processes", processCount.toLocaleString("en")),
    peakBytes > 0 && figure("Peak memory", formatBytes(peakBytes), peakRemark),
  ];
}

/** @param {Process[]} processes */
function listVersions(processes) {
  return [...new Set(processes.map(({ python }) => python))].filter((version) => version !== "");
}

/** @param {Process[]} processes */
function formatVersions(processes) {
  const versions = listVersions(processes);
  return versions.length > 0 && `Python ${versions.join(", ")}`;
}

/**
 * The text report's warnings. A process that one names becomes a link.
 * @param {App} app
 */
function listWarnings(app) {
  const { payload, profile } = app.report;
  const warnings = payload.warnings.split("\n").filter((line) => line !== "");
  return warnings.map((warning) => {
    const pieces = warning.split(/\b([Pp]rocess \d+)\b/).map((text, i) => {
      const process = profile.shownProcesses.find(
        ({ id }) => i % 2 === 1 && text.endsWith(` ${id}`),
      );
      return process ? link(text, () => app.showTimeline(String(process.id))) : text;
    });
    return h("p", { class: "warning" }, pieces);
  });
}

/**
 * A finding is about the whole run, and about wall time: its line may well take no CPU time.
 * @param {App} app
 * @param {{function: number, line: number}} frame
 */
function findingLine(app, { function: id, line }) {
  const code = app.report.profile.functions[id];
  const wholeRun = { metric: "wall", process: "", label: "", range: [] };
  return (
    id !== 0 &&
    h(
      "div",
      { class: "name" },
      link(formatPlace(code, line), () => app.showSource(code, line, wholeRun), keepEnd),
      h("code", {}, code.file?.lines.get(line)?.trim()),
    )
  );
}

/**
 * @param {App} app
 * @param {Finding | Hang} finding
 */
function describeFinding(app, finding) {
  const { title, costUs, sinceUs, untilUs } = finding;
  const sentences =
    "sentences" in finding ? finding.sentences : [{ ...finding, frames: [finding] }];
  const story = sentences.flatMap(({ text, frames }) => [
    h("p", {}, text),
    ...frames.map((frame) => findingLine(app, frame)),
  ]);
  const processes = encodeValue([...unpack(finding.processes)]);
  const range = [sinceUs, untilUs];
  const when =
    untilUs > sinceUs &&
    link(`Timeline, ${formatRange(range)}`, () => app.showTimeline(processes, range));
  return h(
    "li",
    {},
    h("div", { class: "cost" }, costUs > 0 && formatTime(costUs)),
    h("div", {}, h("h3", {}, title), story, when),
  );
}

/** @param {App} app */
function findingsCard(app) {
  const findings = [...app.report.payload.hangs, ...app.report.payload.findings];
  const remark = h("span", { class: "faint" }, "elapsed time to save, in the whole run");
  const list = h(
    "ol",
    { class: "findings" },
    findings.map((one) => describeFinding(app, one)),
  );
  return findings.length > 0 && card("What held it back", remark, list);
}

/**
 * A line for each way in which some of the processes were killed.
 * @param {App} app
 * @param {Process[]} processes
 */
function listDeaths(app, processes) {
  /** @type {Map<string, Process[]>} */
  const byDeath = new Map();
  for (const process of processes.filter(({ death }) => death !== "")) {
    findOrAdd(byDeath, process.death, () => []).push(process);
  }
  return [...byDeath].map(([death, killed]) => {
    const ids = killed.map(({ id }) => id);
    const named = ids.slice(0, MOST_NAMED_DEATHS).map((id) => `#${id}`);
    const more = ids.length > named.length ? ` and ${ids.length - named.length} more` : "";
    const who = link(named.join(", ") + more, () => app.showTimeline(encodeValue(ids)));
    const isAlarming = killed.some(({ diedUnexpectedly }) => diedUnexpectedly);
    return cell(isAlarming ? "aside grew" : "aside faint", who, ` ${death}`);
  });
}

/**
 * @param {App} app
 * @param {Weights} weights
 */
function processTable(app, weights) {
  const groups = groupByRole(listPresentProcesses(app.report, app.state)).map((processes) => {
    const split = new Split();
    processes.forEach((process) => split.include(weights.byProcess.get(process) ?? new Split()));
    return { processes, split };
  });
  groups.sort((a, b) => b.split.total - a.split.total);
  const mixesVersions = listVersions(app.report.profile.processes).length > 1;
  const rows = groups
    .filter(
      ({ processes, split }) => split.total > 0 || processes.some(({ death }) => death !== ""),
    )
    .map(({ processes, split }) => {
      const [first] = processes;
      const process = processes.length > 1 ? first.role : String(first.id);
      const launch = formatLaunch(app.report.profile, first);
      const remarks = [
        mixesVersions && formatVersions(processes),
        formatUnprofiled(processes),
        launch !== "" && `started at ${launch}`,
      ];
      const name = link(formatGroup(processes), () =>
        app.go({ view: "timeline", process, zoom: [], scroll: 0 }),
      );
      const remark = h("span", { class: "faint" }, remarks.filter(Boolean).join(", "));
      return row(
        amountCells(split, weights, groups[0].split.total),
        cell("name", name, remark),
        listDeaths(app, processes),
      );
    });
  return table(rows);
}

/**
 * @param {App} app
 * @param {Weights} weights
 */
function functionTable(app, weights) {
  const functions = hottest(app.report.functionTotals(weights).values(), ROWS);
  const rows = functions.map(({ code, self }) => {
    const name = functionCell(code, () => app.showFunction(code));
    return row(amountCells(self, weights, functions[0].self.total), name);
  });
  return table(rows);
}

/**
 * These were chosen when the file was written, so they hold only for the choices made then.
 * @param {App} app
 * @param {Weights} weights
 */
function libraryCard(app, weights) {
  const { payload, profile } = app.report;
  const { metric } = app.state;
  const isAsWritten = metric === payload.metric && app.report.isWhole(app.state);
  const rows = (isAsWritten ? payload.libraryCalls : []).map((call) => {
    const [code, caller] = [profile.functions[call.function], profile.codeAt(call.caller)];
    const name = link(code.name, () =>
      app.go({ view: "functions", function: code.key, allFrames: true, search: "" }),
    );
    const from =
      caller.file?.origin === "user"
        ? formatPlace(caller, profile.stacks.line[call.caller])
        : caller.name;
    return row(
      cell("number value", formatAmount(call.amount, metric)),
      cell("number faint share", formatShare(call.amount, weights.split.total)),
      cell("name", name, call.caller !== 0 && h("span", { class: "faint" }, `from ${from}`)),
    );
  });
  const remark = h("span", { class: "faint" }, "each with all that it calls");
  return rows.length > 0 && card("Inside libraries", remark, table(rows));
}

/**
 * CPU time says little about a program that mostly waits, or whose workers are in each other's way.
 * @param {App} app
 * @param {Figures} figures
 */
function waitCards(app, { cores }) {
  const { report, state } = app;
  if (state.metric !== "cpu" || (cores >= LEAST_BUSY_CORES && !report.payload.hasContention)) {
    return undefined;
  }
  const metrics = Object.keys(WAIT_TITLES).filter((metric) => report.metrics.includes(metric));
  return metrics.map((metric) => {
    const weights = report.weights({ ...state, metric });
    return card(WAIT_TITLES[metric], splitLegend(weights.split), hottestLines(app, weights, ROWS));
  });
}

/** @param {App} app */
function describeRun({ report: { payload, profile } }) {
  const hosts = new Set(profile.processes.map(({ host }) => host));
  const facts = [
    new Date(payload.startUnixUs / US_PER_MS).toLocaleString(),
    formatVersions(profile.processes),
    hosts.size > 1 ? `${hosts.size} hosts` : [...hosts][0],
    `the profiler took ${formatTime(payload.profilerCpuUs)} of CPU time`,
  ];
  const command = h("code", {}, profile.processes[0]?.command);
  return h("footer", {}, command, h("div", {}, facts.filter(Boolean).join(" · ")));
}

/** @param {App} app */
export function createOverview(app) {
  const { report } = app;
  const plot = new CoresPlot(app, "tall");
  const figures = h("dl", { class: "figures" });
  const plotLegend = h("div");
  const rest = h("div", { class: "cards" });
  const curve = report.payload.curve && new WorkerCurve(report, report.payload.curve);
  const wholeRun = [pathCard(app), curve?.element].filter(Boolean);
  const page = h(
    "div",
    { class: "page" },
    figures,
    listWarnings(app),
    findingsCard(app),
    card("Busy cores", plotLegend, plot.element),
    wholeRun.length > 0 && h("div", { class: "cards" }, wholeRun),
    rest,
    describeRun(app),
  );

  function update() {
    const weights = report.weights(app.state);
    const cpu = report.weights({ ...app.state, metric: "cpu" });
    const remark = () => h("span", { class: "faint" }, formatMetric(weights.filter));
    const totals = findFigures(report, app.state);
    fill(figures, listFigures(app, totals));
    fill(plotLegend, splitLegend(cpu.split));
    fill(
      rest,
      waitCards(app, totals),
      card("Hottest lines", remark(), hottestLines(app, weights, ROWS)),
      card("Hottest functions", remark(), functionTable(app, weights)),
      libraryCard(app, weights),
      card("Processes", splitLegend(weights.split), processTable(app, weights)),
    );
    plot.update();
    curve?.draw();
  }
  return { element: h("div", { class: "scroller" }, page), update };
}
