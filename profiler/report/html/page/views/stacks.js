/* Where each thread and task is now, or was at the end, and what it waits for. */
import { unpack, unpackColumns } from "../data/payload.js";
import { card, fill, h, keepEnd, link, note } from "../parts/dom.js";
import { formatPlace } from "../parts/format.js";
import { PAGE_ROWS, moreButton } from "../parts/table.js";

/** @import { App } from "../app.js" */
/** @import { StackGroup } from "../data/payload.js" */

const FRAME_WIDTH = 3;
const HELP = "The innermost frame is last. The metric, label and range of time do not apply here.";

/**
 * @param {App} app
 * @param {StackGroup} group
 */
function listFrames({ report }, group) {
  const [ids, lines, areUsers] = unpackColumns(group.frames, FRAME_WIDTH);
  return [...ids.keys()].slice(1).map((i) => {
    const code = ids[i] !== 0 ? report.profile.functions[ids[i]] : undefined;
    const source = code?.file?.lines.get(lines[i])?.trim() ?? "";
    return { code, line: lines[i], isUsers: areUsers[i] !== 0, source };
  });
}

/**
 * @param {App} app
 * @param {ReturnType<typeof listFrames>[number]} frame
 */
function frameRow(app, { code, line, isUsers, source }) {
  if (!code) {
    return h("li", { class: "faint" }, `… ${line} more frames`);
  }
  const wholeRun = { metric: "wall", label: "", range: [] };
  const place = code.file
    ? link(formatPlace(code, line), () => app.showSource(code, line, wholeRun), keepEnd)
    : h("span");
  return h(
    "li",
    { class: isUsers ? "frame" : "frame faint" },
    place,
    h("span", { title: code.name }, code.name),
    h("code", { title: source }, source),
  );
}

/**
 * @param {App} app
 * @param {StackGroup} group
 */
function describeGroup(app, group) {
  const rows = listFrames(app, group).map((frame) => frameRow(app, frame));
  return h(
    "li",
    {},
    h("h3", {}, group.title),
    h("p", { class: group.isAlarming && "grew" }, group.state),
    rows.length > 0 && h("ol", {}, rows),
  );
}

/**
 * @param {App} app
 * @param {StackGroup} group
 * @param {string} search In lower case.
 */
function mentions(app, group, search) {
  const frames = listFrames(app, group).flatMap(({ code, line, source }) => {
    return code ? [code.name, formatPlace(code, line), source] : [];
  });
  return [group.title, group.state, ...frames].some((text) => text.toLowerCase().includes(search));
}

/** @param {App} app */
export function createStacksView(app) {
  const page = h("div", { class: "page" });
  let groupCount = PAGE_ROWS;

  function update() {
    const { report, state } = app;
    const { time, omissions, groups } = report.payload.lastStacks[Number(state.allFrames)];
    const chosen = new Set(report.filter(state).processes.map(({ id }) => id));
    const search = state.search.toLowerCase();
    const shown = groups.filter((group) => {
      const isChosen = state.process === "" || unpack(group.processes).some((id) => chosen.has(id));
      return isChosen && (search === "" || mentions(app, group, search));
    });
    const more = moreButton(shown.length - groupCount, () => {
      groupCount *= 2;
      app.adjust({});
    });
    const items = shown.slice(0, groupCount).map((group) => describeGroup(app, group));
    const list = items.length > 0 ? h("ol", { class: "stacks" }, items) : note("No stack matches.");
    const remark = h("span", { class: "faint" }, time);
    fill(page, card("Stacks", remark, list, more, note(omissions + HELP)));
  }
  return { element: h("div", { class: "scroller" }, page), update };
}
