/* The views that a report has, in the order of their tabs. */
import { createFlameView } from "./flame/view.js";
import { createFunctionsView } from "./functions.js";
import { createLabelsView } from "./labels.js";
import { createMemoryView } from "./memory.js";
import { createOverview } from "./overview.js";
import { createSourceView } from "./source/view.js";
import { createStacksView } from "./stacks.js";
import { createTimeline } from "./timeline.js";

/** @import { App } from "../app.js" */
/** @import { Report } from "../data/report.js" */
/** @import { Part } from "../parts/dom.js" */

/**
 * @typedef {object} ViewEntry
 * @property {string} name
 * @property {string} title
 * @property {(app: App) => Part} create
 * @property {boolean} [isSearchable]
 */

/**
 * @param {Report} report
 * @returns {ViewEntry[]}
 */
export function listViews(report) {
  const hasMemory =
    report.profile.data.runs.some(({ resident }) => resident !== "") ||
    report.metrics.includes("allocated");
  const memory = { name: "memory", title: "Memory", create: createMemoryView };
  const labels = { name: "labels", title: "Labels", create: createLabelsView, isSearchable: true };
  return [
    { name: "overview", title: "Overview", create: createOverview },
    { name: "timeline", title: "Timeline", create: createTimeline },
    { name: "flame", title: "Flame graph", create: createFlameView, isSearchable: true },
    { name: "functions", title: "Functions", create: createFunctionsView, isSearchable: true },
    { name: "source", title: "Source", create: createSourceView },
    ...(hasMemory ? [memory] : []),
    ...(report.hasLabels ? [labels] : []),
    { name: "stacks", title: "Stacks", create: createStacksView, isSearchable: true },
  ];
}
