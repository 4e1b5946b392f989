/* A lane for each thread, which shows when it ran and when it waited. Only the lanes on the screen
 * are drawn. */
import { PARTS, Split, partNamed } from "../data/measures.js";
import { TimeBins, waitingPartOf } from "../data/time_bins.js";
import { listPresentProcesses } from "../data/figures.js";
import { Surface } from "../parts/canvas.js";
import { CoresPlot, coloredSeries } from "../parts/cores_plot.js";
import { button, checkbox, fill, h, keepEnd, keepFocus } from "../parts/dom.js";
import {
  formatLaunch,
  formatMetric,
  formatRunTime,
  formatPlace,
  formatProcess,
  formatTime,
  formatUnprofiled,
} from "../parts/format.js";
import { PathMarks, pathControls } from "../parts/path_marks.js";
import { legend, presentParts, swatch } from "../parts/splits.js";
import { TASK_BAND_HEIGHT, describeTask, paintTasks } from "../parts/task_band.js";
import { TimeArea } from "../parts/time_area.js";
import { addTooltip } from "../parts/tooltip.js";
import { WaitLink } from "../parts/wait_link.js";

/** @import { App } from "../app.js" */
/** @import { Process, Profile } from "../data/profile.js" */
/** @import { Thread } from "../data/samples.js" */
/** @import { Weights } from "../data/weights.js" */

/**
 * @typedef {object} Lane
 * @property {Process} process
 * @property {Thread | undefined} thread A process that was not profiled has none.
 * @property {boolean} isFirst Of its process.
 */

const LANE_HEIGHT = 26;
const LANE_MARGIN = 3;
const IDLE = partNamed("idle");
const IDLE_SHARE = 0.01;
const IDLE_HEIGHT = 2;
const TOOLTIP_FRAMES = 8;

/**
 * @param {Profile} profile
 * @param {number} sample
 */
function isRunning({ samples }, sample) {
  return 2 * samples.cpuUs[sample] >= samples.wallUs[sample];
}

/**
 * Threads have only CPU time and wall time.
 * @param {App} app
 */
function laneWeights({ report, state }) {
  return report.weights({ ...state, metric: state.metric === "wall" ? "wall" : "cpu" });
}

/**
 * The first lane has all of its process that the others have not.
 * @param {Weights} weights
 * @param {Lane} lane
 */
function laneTotal({ byProcess, byThread }, { process, thread, isFirst }) {
  if (thread && !isFirst) {
    return byThread.get(thread) ?? 0;
  }
  const others = process.threads
    .slice(1)
    .reduce((sum, other) => sum + (byThread.get(other) ?? 0), 0);
  return Math.round((byProcess.get(process)?.total ?? 0) - others);
}

/**
 * A thread is idle if it neither works nor waits in a task. A process keeps its first lane as long
 * as it has any.
 * @param {App} app
 * @param {number[]} span What the timeline shows.
 * @returns {Lane[]}
 */
function listLanes({ report, state }, span) {
  const shown = { ...state, range: state.span };
  const activity = (state.hideIdle ? ["cpu", "wall"] : []).map((metric) => {
    return report.weights({ ...shown, metric, allFrames: false });
  });
  const onlyPath = state.showPath && state.onlyPath && report.path.length > 0;
  const visited = new Set(
    report.path
      .filter(({ startUs, endUs }) => endUs > span[0] && startUs < span[1])
      .map(({ owner }) => owner),
  );
  /** @param {Lane} lane */
  const isWanted = (lane) => {
    if (onlyPath) {
      return visited.has(lane.thread ?? lane.process);
    }
    const { startUs, endUs } = lane.isFirst ? lane.process : (lane.thread ?? lane.process);
    const livedUs = Math.min(endUs, span[1]) - Math.max(startUs, span[0]);
    const isActive = activity.some((weights) => laneTotal(weights, lane) > IDLE_SHARE * livedUs);
    return livedUs >= 0 && (isActive || !state.hideIdle);
  };
  return listPresentProcesses(report, shown).flatMap((process) => {
    const threads = process.threads.length > 0 ? process.threads : [undefined];
    const [first, ...others] = threads.map((thread, i) => ({ process, thread, isFirst: i === 0 }));
    const wanted = others.filter(isWanted);
    return wanted.length > 0 || isWanted(first) ? [first, ...wanted] : [];
  });
}

/**
 * A thread goes by its name, else by its native library or the function that it was started for.
 * @param {Profile} profile
 * @param {Lane} lane
 */
function nameLane(profile, { process, thread, isFirst }) {
  if (isFirst || !thread) {
    return formatProcess(process);
  }
  if (thread.name !== "") {
    return thread.name;
  }
  const frames = profile.framesOf(process.creditMode, thread.typicalStack, true);
  const codes = frames.map((frame) => profile.codeAt(frame));
  const library = codes.findLast(({ kind }) => kind === "thread");
  const task = codes.findLast(({ file }) => file?.origin === "user");
  const entry = codes.findLast(({ file }) => file?.module !== "threading");
  return (library ?? task ?? entry)?.name ?? "thread";
}

/**
 * @param {Profile} profile
 * @param {Lane} lane
 */
function describeLane(profile, { process, thread }) {
  const launch = formatLaunch(profile, process);
  const facts = [
    `pid ${process.pid} on ${process.host}`,
    thread ? `thread ${thread.nativeId} ${thread.name}`.trim() : formatUnprofiled([process]),
    launch !== "" && `started at ${launch}`,
    process.death,
  ];
  return facts.filter(Boolean).join(", ");
}

class Timeline {
  #app;
  #plot;
  #area;
  /** @type {Lane[]} */
  #lanes = [];
  #surface = new Surface((surface) => this.#paint(surface));
  #names = h("div", { class: "lane-names" });
  #tools = h("div", { class: "tools" });
  #totalTitle = h("div", { class: "number" });
  #spacer = h("div");
  #link = new WaitLink(LANE_HEIGHT);
  #path = new PathMarks([], []);
  #scroller;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#plot = new CoresPlot(app, "strip");
    this.#area = new TimeArea(app, "Threads over time", this.#surface.element, (event) =>
      this.#open(event),
    );
    addTooltip(this.#area.element, (event) => this.#describe(event));
    this.#area.element.append(this.#link.element);
    this.#area.element.addEventListener("pointerleave", () => this.#link.hide());
    const lanes = h("div", { class: "lanes viewport" }, this.#names, this.#area.element);
    this.#scroller = h("div", { class: "scroller virtual" }, lanes, this.#spacer);
    this.#scroller.addEventListener("scroll", () => {
      const scroll = Math.round(this.#scroller.scrollTop);
      if (this.element.isConnected && scroll !== app.state.scroll) {
        app.remember({ scroll });
      }
      this.#surface.draw();
    });
    const top = h(
      "div",
      { class: "lanes summary" },
      h("div", { class: "faint" }, h("div", {}, "Busy cores"), this.#totalTitle),
      this.#plot.element,
    );
    this.element = h("div", { class: "column" }, this.#tools, top, this.#scroller);
  }

  update() {
    const { report, state } = this.#app;
    const span = state.span.length > 0 ? state.span : report.profile.span;
    this.#lanes = listLanes(this.#app, span);
    this.#path = new PathMarks(state.showPath ? report.path : [], this.#lanes);
    this.#totalTitle.textContent = formatMetric(laneWeights(this.#app).filter);
    this.#spacer.style.height = `calc(${this.#lanes.length * LANE_HEIGHT}px - 100%)`;
    this.#scroller.scrollTop = state.scroll;
    this.#fillTools();
    this.#plot.update(span);
    this.#area.update(span);
    this.#surface.draw();
  }

  #fillTools() {
    const app = this.#app;
    const { state, report } = app;
    const all = new Split();
    ["cpu", "wall"].forEach((metric) =>
      all.include(report.weights({ ...state, metric, range: [] }).split),
    );
    const { windowUs } = report.profile.data;
    const canZoomIn = state.range.length > 0 && String(state.range) !== String(state.span);
    fill(
      this.#tools,
      checkbox("Hide idle threads", state.hideIdle, (hideIdle) => app.go({ hideIdle, scroll: 0 })),
      pathControls(app),
      canZoomIn &&
        button(
          { "data-key": "zoom" },
          () => app.go({ span: state.range, scroll: 0 }),
          "Zoom to the chosen time",
        ),
      state.span.length > 0 &&
        button({ "data-key": "zoom" }, () => app.go({ span: [], scroll: 0 }), "Show the whole run"),
      state.range.length === 0 &&
        h("span", { class: "faint" }, "Drag to narrow every view to a time."),
      windowUs > 0 && h("span", { class: "faint" }, `Times are exact to ${formatTime(windowUs)}.`),
      legend([...presentParts(all), PARTS[IDLE]]),
    );
  }

  /**
   * @param {Lane} lane
   * @param {number} y
   */
  #laneName(lane, y) {
    const app = this.#app;
    const { profile } = app.report;
    const { process, thread, isFirst } = lane;
    const attributes = {
      class: isFirst ? "process" : "thread",
      style: `top: ${y}px; height: ${LANE_HEIGHT}px`,
      title: `${nameLane(profile, lane)}\n${process.command}\n${describeLane(profile, lane)}`,
      "data-key": `lane ${process.id} ${thread?.first}`,
    };
    const id = String(process.id);
    const name = keepEnd(nameLane(profile, lane));
    name.removeAttribute("title");
    name.classList.toggle("grew", isFirst && process.diedUnexpectedly);
    return button(
      attributes,
      () => app.go({ process: app.state.process === id ? "" : id, zoom: [], scroll: 0 }),
      name,
      h("span", { class: "number faint" }, formatTime(laneTotal(laneWeights(app), lane))),
    );
  }

  /** @param {Surface} surface */
  #paint(surface) {
    this.#link.hide();
    const { report, state } = this.#app;
    const { labels } = report.filter(state);
    const { scrollTop } = this.#scroller;
    const first = Math.max(0, Math.floor(scrollTop / LANE_HEIGHT));
    const shown = this.#lanes.slice(
      first,
      Math.ceil((scrollTop + surface.height) / LANE_HEIGHT) + 1,
    );
    const names = shown.map((lane, i) => {
      const y = (first + i) * LANE_HEIGHT - scrollTop;
      const bins = new TimeBins(report.profile, labels, this.#area.span, surface.width);
      if (lane.thread) {
        bins.addThread(lane.thread, true);
      }
      if (lane.isFirst) {
        bins.addRest(lane.process);
        surface.fill("grid", { x: 0, y, width: surface.width, height: 1 });
      }
      const tasks = lane.thread && report.profile.tasks.get(lane.thread);
      const height = LANE_HEIGHT - 2 * LANE_MARGIN - (tasks ? TASK_BAND_HEIGHT + 1 : 0);
      const bottom = y + LANE_HEIGHT - LANE_MARGIN;
      paintTasks(surface, tasks ?? [], this.#area.span, y + LANE_MARGIN);
      const active = coloredSeries(bins).filter(({ name }) => name !== "idle");
      surface.stack([{ color: "idle", values: bins.series[IDLE] }], {
        bottom,
        height: IDLE_HEIGHT,
        most: 1,
      });
      surface.stack(active, { bottom, height, most: 1 });
      return this.#laneName(lane, y);
    });
    this.#path.draw(surface, this.#area.span, { laneHeight: LANE_HEIGHT, scrollTop });
    keepFocus(() => fill(this.#names, names));
  }

  /** @param {PointerEvent} event */
  #findSample({ clientX, clientY }) {
    const { samples } = this.#app.report.profile;
    const y = clientY - this.#scroller.getBoundingClientRect().top + this.#scroller.scrollTop;
    /** @type {Lane | undefined} */
    const lane = this.#lanes[Math.floor(y / LANE_HEIGHT)];
    const timeUs = this.#area.timeAt(clientX);
    const sample = lane?.thread ? samples.at(lane.thread, timeUs) : -1;
    const stack = sample >= 0 ? samples.stack[sample] : 0;
    return { lane, timeUs, sample, stack };
  }

  /** @param {PointerEvent} event */
  #open(event) {
    const { report, state } = this.#app;
    const { profile } = report;
    const { lane, sample, stack } = this.#findSample(event);
    if (lane && stack !== 0) {
      const owner = profile.ownerOf(lane.process.creditMode, stack, state.allFrames);
      const waits = state.metric === "cpu" && !isRunning(profile, sample);
      this.#app.showSource(
        profile.codeAt(owner),
        profile.stacks.line[owner],
        waits ? { metric: "wall" } : {},
      );
    }
  }

  /**
   * Marks the lane's wait at this time, if it has one, and returns the words for it.
   * @param {Lane} lane
   * @param {number} timeUs
   */
  #markWait(lane, timeUs) {
    const waits = lane.thread && this.#app.report.profile.waits.get(lane.thread);
    const wait = waits?.find(({ startUs, endUs }) => startUs <= timeUs && timeUs <= endUs);
    if (!wait) {
      return undefined;
    }
    const other = this.#lanes.findIndex(({ process, thread }) => {
      return wait.otherThread ? thread === wait.otherThread : process.id === wait.otherProcess;
    });
    /** @param {number} index */
    const top = (index) => index * LANE_HEIGHT - this.#scroller.scrollTop;
    const otherTop = other >= 0 ? top(other) : undefined;
    this.#link.show(wait, this.#area.span, top(this.#lanes.indexOf(lane)), otherTop);
    const verb = wait.isOpen ? "Still waiting after" : "Waited";
    return h("div", {}, `${verb} ${formatTime(wait.endUs - wait.startUs)} ${wait.text}`);
  }

  /** @param {PointerEvent} event */
  #describe(event) {
    const { profile } = this.#app.report;
    const { lane, timeUs, sample, stack } = this.#findSample(event);
    this.#link.hide();
    if (!lane || sample < 0) {
      return undefined;
    }
    const { runningPart, label } = profile.samples;
    const part =
      PARTS[
        isRunning(profile, sample)
          ? runningPart[sample]
          : waitingPartOf(profile, lane.process, sample)
      ];
    const frames = profile.framesOf(lane.process.creditMode, stack, this.#app.state.allFrames);
    const [startUs, endUs] = this.#area.span;
    const when = formatRunTime(timeUs, (endUs - startUs) / this.#surface.width);
    const lines = frames.slice(0, TOOLTIP_FRAMES).map((frame) => {
      const code = profile.codeAt(frame);
      const place = h("span", { class: "faint" }, formatPlace(code, profile.stacks.line[frame]));
      return h("div", { class: "name" }, h("span", {}, code.name), place);
    });
    return [
      h("strong", {}, swatch(part.name), `${part.title} at ${when}`),
      this.#path.describe(lane, timeUs),
      describeTask(profile, (lane.thread && profile.tasks.get(lane.thread)) ?? [], timeUs),
      this.#markWait(lane, timeUs),
      h("div", { class: "faint" }, describeLane(profile, lane)),
      label[sample] !== 0 && h("div", {}, profile.labelNames(label[sample]).reverse().join(" › ")),
      h("div", { class: "stack" }, lines, frames.length > TOOLTIP_FRAMES && "…"),
    ];
  }
}

/** @param {App} app */
export function createTimeline(app) {
  return new Timeline(app);
}
