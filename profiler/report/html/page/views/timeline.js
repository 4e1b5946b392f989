/* A lane for each thread, which shows when it ran and when it waited. Only the lanes on the screen
 * are drawn. */
import { PARTS } from "../data/measures.js";
import { TimeBins } from "../data/time_bins.js";
import { Surface } from "../parts/canvas.js";
import { CoresPlot, coloredSeries } from "../parts/cores_plot.js";
import { button, checkbox, fill, h, keepFocus } from "../parts/dom.js";
import {
  formatLaunch,
  formatRunTime,
  formatPlace,
  formatProcess,
  formatTime,
} from "../parts/format.js";
import { splitLegend, swatch } from "../parts/splits.js";
import { TimeArea } from "../parts/time_area.js";
import { addTooltip } from "../parts/tooltip.js";

/** @import { App } from "../app.js" */
/** @import { Process, Profile } from "../data/profile.js" */
/** @import { Thread } from "../data/samples.js" */

/**
 * @typedef {object} Lane
 * @property {Process} process
 * @property {Thread | undefined} thread A process that was not profiled has none.
 * @property {boolean} isFirst Of its process.
 */

const LANE_HEIGHT = 26;
const LANE_MARGIN = 3;
const IDLE_SHARE = 0.01;
const TOOLTIP_FRAMES = 8;

/** @param {Lane} lane */
function laneCpuUs({ process, thread }) {
  return thread?.cpuUs ?? process.cpuUs;
}

/** @param {App} app */
function listLanes({ report, state }) {
  return report.filter(state).processes.flatMap((process) => {
    const threads = process.threads.length > 0 ? process.threads : [undefined];
    const lanes = threads.map((thread, i) => ({ process, thread, isFirst: i === 0 }));
    const leastUs = state.hideIdle ? IDLE_SHARE * (process.endUs - process.startUs) : 0;
    const busy = lanes.filter((lane) => laneCpuUs(lane) >= leastUs);
    return lanes.filter((lane) => (lane.isFirst ? busy.length > 0 : busy.includes(lane)));
  });
}

/**
 * A thread goes by its native library, or else by the function that it was started for.
 * @param {Profile} profile
 * @param {Lane} lane
 */
function nameLane(profile, { process, thread, isFirst }) {
  if (isFirst || !thread) {
    return formatProcess(process);
  }
  const { frames } = profile.framesOf(process.creditMode, thread.typicalStack, true);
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
    thread ? `thread ${thread.nativeId}` : "not profiled, so its CPU time is spread evenly",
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
  #spacer = h("div");
  #scroller;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#plot = new CoresPlot(app, "strip");
    this.#area = new TimeArea(app, "Threads over time", this.#surface.element, (event) =>
      this.#open(event),
    );
    addTooltip(this.#area.element, (event) => this.#describe(event));
    const lanes = h("div", { class: "lanes viewport" }, this.#names, this.#area.element);
    this.#scroller = h("div", { class: "scroller virtual" }, lanes, this.#spacer);
    this.#scroller.addEventListener("scroll", () => this.#surface.draw());
    const top = h(
      "div",
      { class: "lanes summary" },
      h("div", { class: "faint" }, "Busy cores"),
      this.#plot.element,
    );
    this.element = h("div", { class: "column" }, this.#tools, top, this.#scroller);
  }

  update() {
    const { report, state } = this.#app;
    const span = state.span.length > 0 ? state.span : [0, report.profile.elapsedUs];
    this.#lanes = listLanes(this.#app);
    this.#spacer.style.height = `calc(${this.#lanes.length * LANE_HEIGHT}px - 100%)`;
    this.#fillTools();
    this.#plot.update(span);
    this.#area.update(span);
    this.#surface.draw();
  }

  #fillTools() {
    const app = this.#app;
    const { state, report } = app;
    const all = report.weights({ ...state, metric: "wall", allFrames: true, range: [] });
    const { windowUs } = report.profile.data;
    const canZoomIn = state.range.length > 0 && String(state.range) !== String(state.span);
    fill(
      this.#tools,
      checkbox("Hide idle threads", state.hideIdle, (hideIdle) => app.go({ hideIdle })),
      canZoomIn &&
        button(
          { "data-key": "zoom" },
          () => app.go({ span: state.range }),
          "Zoom to the chosen time",
        ),
      state.span.length > 0 &&
        button({ "data-key": "zoom" }, () => app.go({ span: [] }), "Show the whole run"),
      state.range.length === 0 &&
        h("span", { class: "faint" }, "Drag to narrow every view to a time."),
      windowUs > 0 && h("span", { class: "faint" }, `Times are exact to ${formatTime(windowUs)}.`),
      splitLegend(all.split),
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
      title: `${process.command}\n${describeLane(profile, lane)}`,
      "data-key": `lane ${process.id} ${thread?.first}`,
    };
    const id = String(process.id);
    return button(
      attributes,
      () => app.go({ process: app.state.process === id ? "" : id, zoom: [] }),
      h("span", { class: isFirst && process.death !== "" && "grew" }, nameLane(profile, lane)),
      h("span", { class: "number faint" }, formatTime(laneCpuUs(lane))),
    );
  }

  /** @param {Surface} surface */
  #paint(surface) {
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
      const bins = new TimeBins(this.#area.span, surface.width);
      if (lane.thread) {
        bins.addThread(report.profile, lane.thread, labels, true);
      } else {
        bins.addProcess(report.profile, lane.process, labels, true);
      }
      if (lane.isFirst) {
        surface.fill("grid", { x: 0, y, width: surface.width, height: 1 });
      }
      const height = LANE_HEIGHT - 2 * LANE_MARGIN;
      surface.stack(coloredSeries(bins), { bottom: y + LANE_MARGIN + height, height, most: 1 });
      return this.#laneName(lane, y);
    });
    keepFocus(() => fill(this.#names, names));
  }

  /** @param {PointerEvent} event */
  #findSample({ clientX, clientY }) {
    const { report, state } = this.#app;
    const { samples } = report.profile;
    const y = clientY - this.#scroller.getBoundingClientRect().top + this.#scroller.scrollTop;
    /** @type {Lane | undefined} */
    const lane = this.#lanes[Math.floor(y / LANE_HEIGHT)];
    const timeUs = this.#area.timeAt(clientX);
    const sample = lane?.thread ? samples.at(lane.thread, timeUs) : -1;
    const stack = sample >= 0 ? samples.stack[sample] : 0;
    const shown = report.profile.framesOf(lane?.process.creditMode ?? 0, stack, state.allFrames);
    return { lane, timeUs, sample, ...shown };
  }

  /** @param {PointerEvent} event */
  #open(event) {
    const { profile } = this.#app.report;
    const { owner } = this.#findSample(event);
    if (owner !== 0 && this.#app.state.range.length === 0) {
      this.#app.showSource(profile.codeAt(owner), profile.stacks.line[owner]);
    } else {
      this.#app.go({ range: [] });
    }
  }

  /** @param {PointerEvent} event */
  #describe(event) {
    const { profile } = this.#app.report;
    const { lane, timeUs, sample, frames } = this.#findSample(event);
    if (!lane || sample < 0) {
      return undefined;
    }
    const { cpuUs, wallUs, runningPart, waitingPart, label } = profile.samples;
    const part = PARTS[(2 * cpuUs[sample] >= wallUs[sample] ? runningPart : waitingPart)[sample]];
    const [startUs, endUs] = this.#area.span;
    const when = formatRunTime(timeUs, (endUs - startUs) / this.#surface.width);
    const stack = frames.slice(0, TOOLTIP_FRAMES).map((frame) => {
      const code = profile.codeAt(frame);
      const place = h("span", { class: "faint" }, formatPlace(code, profile.stacks.line[frame]));
      return h("div", { class: "name" }, h("span", {}, code.name), place);
    });
    return [
      h("strong", {}, swatch(part.name), `${part.title} at ${when}`),
      h("div", { class: "faint" }, describeLane(profile, lane)),
      label[sample] !== 0 && h("div", {}, profile.labelNames(label[sample]).reverse().join(" › ")),
      h("div", { class: "stack" }, stack, frames.length > TOOLTIP_FRAMES && "…"),
    ];
  }
}

/** @param {App} app */
export function createTimeline(app) {
  return new Timeline(app);
}
