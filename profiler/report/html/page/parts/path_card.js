/* The lines of the critical path, as the path view lists them. */
import { card, h, keepEnd, link } from "./dom.js";
import { formatPlace, formatShare, formatTime, formatWholeRun } from "./format.js";
import { cell, row, table } from "./table.js";

/** @import { App } from "../app.js" */
/** @import { PathRow } from "../data/payload.js" */

const WHOLE_RUN = { process: "", label: "", range: [] };

/**
 * @param {App} app
 * @param {PathRow} pathRow
 */
function nameCell(app, { function: id, line, name }) {
  if (id === 0) {
    return cell("name faint", "not recorded");
  }
  const code = app.report.profile.functions[id];
  const open = () => app.showSource(code, line, { ...WHOLE_RUN, metric: "wall" });
  if (line === 0) {
    return cell("name", link(name, open), h("span", { class: "faint" }, formatPlace(code)));
  }
  const source = code.file?.lines.get(line)?.trim() || name;
  return cell("name", link(formatPlace(code, line), open, keepEnd), h("code", {}, source));
}

/** @param {App} app */
export function pathCard(app) {
  const { report } = app;
  const { path } = report.payload;
  if (!path) {
    return undefined;
  }
  const mostUs = Math.max(path.restUs, ...path.rows.map(({ timeUs }) => timeUs));
  /** @param {number} timeUs */
  const timeCells = (timeUs) => [
    cell("number value", formatTime(timeUs)),
    cell("number faint share", formatShare(timeUs, report.profile.data.elapsedUs)),
    cell(
      "meter",
      h("div", { class: "bar" }, h("i", { style: `width: ${(100 * timeUs) / mostUs}%` })),
    ),
  ];
  const rows = path.rows.map((one) =>
    row(timeCells(one.timeUs), nameCell(app, one), one.text && cell("aside waited", one.text)),
  );
  if (path.restUs > 0) {
    rows.push(row(timeCells(path.restUs), cell("name faint", "lines under 1%")));
  }
  const timeline = link("Show it in the timeline", () =>
    app.go({ ...WHOLE_RUN, view: "timeline", showPath: true, span: [], scroll: 0 }),
  );
  const remark = `what decided the elapsed time of ${formatWholeRun(report)}, in order`;
  return card(
    "Critical path",
    h("span", { class: "faint" }, remark),
    h("div", { class: "path-rows" }, table(rows)),
    timeline,
  );
}
