/* The run at a glance: its totals, what held it back, and where its time went. */
import { METRICS, Split } from "../data/measures.js";
import { groupByRole } from "../data/profile.js";
import { CoresPlot } from "../parts/cores_plot.js";
import { card, fill, h, link } from "../parts/dom.js";
import {
  US_PER_MS,
  formatBytes,
  formatChange,
  formatGroup,
  formatLaunch,
  formatPlace,
  formatTime,
} from "../parts/format.js";
import { splitLegend } from "../parts/splits.js";
import {
  AMOUNT_COLUMNS,
  amountCells,
  cell,
  functionCell,
  hottest,
  hottestLines,
  row,
  table,
} from "../parts/table.js";

/** @import { App } from "../app.js" */
/** @import { Finding } from "../data/payload.js" */
/** @import { Process } from "../data/profile.js" */
/** @import { Weights } from "../data/weights.js" */

const ROWS = 7;
/** @type {Record<string, string>} */
const WAIT_TITLES = { wall: "Where its threads were", await: "Where its tasks awaited" };
const COLUMNS = `${AMOUNT_COLUMNS} minmax(0, 1fr)`;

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
 * @param {Weights} cpu
 */
function listFigures({ report, state }, cpu) {
  const { profile, payload } = report;
  const [startUs = 0, endUs = profile.elapsedUs] = state.range;
  const base = report.baseWeights({ ...state, metric: "cpu" });
  /** @type {(now: number, before: number | undefined) => string} */
  const since = (now, before) => (before !== undefined ? formatChange(now - before, "cpu") : "");
  const running = cpu.filter.processes.filter((process) => {
    const isCounted = process.kind !== "unseen" && !process.continuesParent;
    return isCounted && process.startUs <= endUs && process.endUs >= startUs;
  });
  return [
    figure(
      state.range.length > 0 ? "Chosen time" : "Elapsed",
      formatTime(endUs - startUs),
      since(endUs, base?.profile.elapsedUs),
    ),
    payload.pausedUs > 0 && figure("Paused", formatTime(payload.pausedUs)),
    figure("CPU time", formatTime(cpu.split.total), since(cpu.split.total, base?.split.total)),
    figure("Cores busy", (cpu.split.total / (endUs - startUs)).toFixed(1)),
    figure("Processes", running.length.toLocaleString("en")),
    payload.peakBytes > 0 && figure("Peak memory", formatBytes(payload.peakBytes)),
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

/** @param {App} app */
function listWarnings({ report }) {
  const warnings = report.payload.warnings.split("\n").filter((line) => line !== "");
  return warnings.map((text) => h("p", { class: "warning" }, text));
}

/**
 * @param {App} app
 * @param {Finding} finding
 */
function describeFinding(app, { title, text, costUs, function: id, line }) {
  const code = app.report.profile.functions[id];
  const place =
    id !== 0 &&
    h(
      "div",
      { class: "name" },
      link(formatPlace(code, line), () => app.showSource(code, line)),
      h("code", {}, code.file?.lines.get(line)?.trim()),
    );
  return h(
    "li",
    {},
    h("div", { class: "cost" }, formatTime(costUs)),
    h("div", {}, h("h3", {}, title), h("p", {}, text), place),
  );
}

/** @param {App} app */
function findingsCard(app) {
  const { findings } = app.report.payload;
  const remark = h("span", { class: "faint" }, "elapsed time lost, in the whole run");
  const list = h(
    "ol",
    { class: "findings" },
    findings.map((one) => describeFinding(app, one)),
  );
  return findings.length > 0 && card("What held it back", remark, list);
}

/**
 * @param {App} app
 * @param {Weights} weights
 */
function processTable(app, weights) {
  const groups = groupByRole([...weights.byProcess.keys()]).map((processes) => {
    const split = new Split();
    processes.forEach((process) => split.include(weights.byProcess.get(process) ?? new Split()));
    return { processes, split };
  });
  groups.sort((a, b) => b.split.total - a.split.total);
  const mixesVersions = listVersions(app.report.profile.processes).length > 1;
  const rows = groups
    .filter(({ split }) => split.total > 0)
    .map(({ processes, split }) => {
      const [first] = processes;
      const process = processes.length > 1 ? first.role : String(first.id);
      const launch = formatLaunch(app.report.profile, first);
      const remarks = [
        mixesVersions && formatVersions(processes),
        first.kind !== "profiled" && "not profiled",
        launch !== "" && `started at ${launch}`,
        processes.find(({ death }) => death !== "")?.death,
      ];
      const name = link(formatGroup(processes), () =>
        app.go({ view: "timeline", process, zoom: [] }),
      );
      const remark = h("span", { class: "faint" }, remarks.filter(Boolean).join(", "));
      return row(amountCells(split, weights, groups[0].split.total), cell("name", name, remark));
    });
  return table(COLUMNS, rows);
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
  return table(COLUMNS, rows);
}

/**
 * CPU time says little about a program that mostly waits.
 * @param {App} app
 * @param {Weights} cpu
 */
function waitCards(app, cpu) {
  const { report, state } = app;
  const [startUs = 0, endUs = report.profile.elapsedUs] = state.range;
  if (state.metric !== "cpu" || cpu.split.total >= (endUs - startUs) / 2) {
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
  const page = h(
    "div",
    { class: "page" },
    figures,
    listWarnings(app),
    findingsCard(app),
    card("Busy cores", plotLegend, plot.element),
    rest,
    describeRun(app),
  );

  function update() {
    const weights = report.weights(app.state);
    const cpu = report.weights({ ...app.state, metric: "cpu" });
    const remark = () => h("span", { class: "faint" }, METRICS[app.state.metric].title);
    fill(figures, listFigures(app, cpu));
    fill(plotLegend, splitLegend(cpu.split));
    fill(
      rest,
      waitCards(app, cpu),
      card("Hottest lines", remark(), hottestLines(app, weights, ROWS)),
      card("Hottest functions", remark(), functionTable(app, weights)),
      card("Processes", splitLegend(weights.split), processTable(app, weights)),
    );
    plot.update();
  }
  return { element: h("div", { class: "scroller" }, page), update };
}
