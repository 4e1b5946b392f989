/* Where the boxes of a flame graph go, and what each is called. */
import {
  formatGroup,
  formatLaunch,
  formatPlace,
  formatProcess,
  formatUnprofiled,
} from "../../parts/format.js";

/** @import { Box, FlameTree } from "../../data/flame_tree.js" */
/** @import { Code } from "../../data/profile.js" */
/** @import { Report } from "../../data/report.js" */

/** @typedef {{box: Box, x: number, width: number}} PlacedBox */

/**
 * @typedef {object} Caption
 * @property {string} name
 * @property {string} place
 * @property {string} kind The name of its colour.
 * @property {Code} [code] The function, or that which started the processes.
 * @property {number} [line] The line that started them.
 */

const LEAST_WIDTH = 0.5;

/**
 * By depth. The box that is zoomed to fills the width, and so do its callers.
 * @param {FlameTree} tree
 * @param {Box} zoomed
 * @param {number} width
 */
export function placeBoxes(tree, zoomed, width) {
  /** @type {PlacedBox[][]} */
  const rows = [tree.root, ...zoomed.path()].map((box) => [{ box, x: 0, width }]);
  const scale = width / tree.size(zoomed);
  for (let above = rows[rows.length - 1]; above.length > 0; above = rows[rows.length - 1]) {
    const row = [];
    for (let { box, x } of above) {
      for (const child of tree.childrenOf(box)) {
        const childWidth = tree.size(child) * scale;
        if (childWidth < LEAST_WIDTH) {
          break;
        }
        row.push({ box: child, x, width: childWidth });
        x += childWidth;
      }
    }
    rows.push(row);
  }
  return rows.slice(0, -1);
}

/**
 * @param {Report} report
 * @param {FlameTree} tree
 * @param {number} step
 * @returns {Caption}
 */
export function captionOfStep(report, { layout }, step) {
  if (step >= 0) {
    const code = report.functions[step];
    const kind = code.file?.origin ?? "plumbing";
    return {
      name: code.name,
      place: formatPlace(code),
      kind: `${kind}-frame`,
      code: step > 0 ? code : undefined,
    };
  }
  const { profile, processes } = layout.groupAt(step);
  const [first] = processes;
  const launch = formatLaunch(profile, first);
  const name = layout.isByProcess ? formatProcess(first) : formatGroup(processes);
  const key = profile.codeAt(first.launchStack).key;
  return {
    name: first.kind === "profiled" ? name : `${name} (${formatUnprofiled(processes)})`,
    place: launch !== "" ? `started at ${launch}` : "",
    kind: "process-frame",
    code: launch !== "" ? report.functions[key] : undefined,
    line: profile === report.profile ? profile.stacks.line[first.launchStack] : 0,
  };
}

/**
 * @param {Report} report
 * @param {FlameTree} tree
 * @param {Box} box
 * @returns {Caption}
 */
export function captionOf(report, tree, box) {
  return box.parent
    ? captionOfStep(report, tree, box.step)
    : { name: "All", place: "", kind: "plumbing-frame" };
}
