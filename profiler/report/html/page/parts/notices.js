/* What the reader must know to understand any view: what the file lacks, and what is not compared. */
import { fill, h } from "./dom.js";
import { formatProcess, formatRange } from "./format.js";

/** @import { App } from "../app.js" */
/** @import { Report } from "../data/report.js" */

const ALL_OF = new Intl.ListFormat("en");
const ANY_OF = new Intl.ListFormat("en", { type: "disjunction" });

/** @param {Report} report */
function describeSelection({ payload: { selection }, profile }) {
  const kept = [
    selection.process !== 0 && `${formatProcess(profile.process(selection.process))} (--process)`,
    selection.label !== "" && `the label "${selection.label}" (--label)`,
    selection.thread !== "" && `the thread "${selection.thread}" (--thread)`,
    selection.focus !== "" && `what ran inside "${selection.focus}" (--focus)`,
    selection.hasSpan && `the time from ${formatRange(profile.span)}`,
  ].filter((words) => words !== false);
  return kept.length > 0 && `This file holds only ${ALL_OF.format(kept)}.`;
}

/** @param {App} app */
function describeComparison({ report, state }) {
  if (!report.base) {
    return [];
  }
  const [now, before] = [report.profile.data, report.base.data];
  /** @param {boolean} isBase */
  const only = (isBase) => `Only ${isBase ? "the base" : "the new profile"} has`;
  return [
    now.hasAllocations !== before.hasAllocations &&
      `${only(before.hasAllocations)} allocations (--prof-memory), so they are not compared.`,
    now.hasDroppedNativeFrames !== before.hasDroppedNativeFrames &&
      `${only(before.hasDroppedNativeFrames)} native frames (--prof-native), so they are left out.`,
    !report.comparison(state) && "A chosen time or process is not compared.",
  ];
}

/** @param {App} app */
export function createNotices(app) {
  const element = h("div", { class: "notices", role: "note" });
  function update() {
    const { misfits, report } = app;
    const sentences = [
      misfits.length > 0 &&
        `This report has no ${ANY_OF.format(misfits)}, so that part of the link was ignored.`,
      describeSelection(report),
      ...describeComparison(app),
    ].filter(Boolean);
    fill(element, sentences.join(" "));
    element.hidden = sentences.length === 0;
  }
  return { element, update };
}
