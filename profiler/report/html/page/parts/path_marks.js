/* The critical path in the timeline: a frame around each of its stretches, and a line where it
 * crosses to another lane. */
import { checkbox, h } from "./dom.js";
import { swatch } from "./splits.js";

/** @import { App } from "../app.js" */
/** @import { PathStretch } from "../data/path.js" */
/** @import { Lane } from "../views/timeline.js" */
/** @import { Surface } from "./canvas.js" */

const FRAME_WIDTH = 2;
/** A narrower stretch is tinted and gets no line to it, since these would hide the lanes. */
const LEAST_TIED_WIDTH = 6;
const TINT_OPACITY = 0.6;

/** @param {App} app */
export function pathControls(app) {
  const { showPath, onlyPath } = app.state;
  if (app.report.path.length === 0) {
    return undefined;
  }
  const shows = checkbox("Critical path", showPath, (is) => app.go({ showPath: is }));
  shows.append(h("i", { class: "swatch path" }));
  shows.title = "The chain of work and waits that decided the elapsed time of the whole run";
  const only = checkbox("Only its lanes", onlyPath, (is) => app.go({ onlyPath: is, scroll: 0 }));
  return [shows, showPath && only];
}

export class PathMarks {
  #stretches;
  #laneIndexes;

  /**
   * @param {PathStretch[]} stretches
   * @param {Lane[]} lanes
   */
  constructor(stretches, lanes) {
    this.#stretches = stretches;
    this.#laneIndexes = new Map(lanes.map(({ process, thread }, i) => [thread ?? process, i]));
  }

  /**
   * @param {Surface} surface
   * @param {number[]} span
   * @param {{laneHeight: number, scrollTop: number}} layout
   */
  draw(surface, [firstUs, lastUs], { laneHeight, scrollTop }) {
    /** @param {number} timeUs */
    const toX = (timeUs) => {
      const x = ((timeUs - firstUs) / (lastUs - firstUs)) * surface.width;
      return Math.min(Math.max(x, -LEAST_TIED_WIDTH), surface.width + LEAST_TIED_WIDTH);
    };
    /** @type {(x: number, y: number, width: number, height: number) => void} */
    const paint = (x, y, width, height) => surface.fill("path", { x, y, width, height });
    const height = laneHeight - 1;
    let before = { right: -Infinity, top: 0 };
    for (const { owner, startUs, endUs } of this.#stretches) {
      const index = this.#laneIndexes.get(owner);
      if (index === undefined) {
        continue;
      }
      const [left, right] = [toX(startUs), toX(endUs)];
      const top = index * laneHeight - scrollTop + 1;
      paint(left, top, right - left, FRAME_WIDTH);
      paint(left, top + height - FRAME_WIDTH, right - left, FRAME_WIDTH);
      if (right - left >= LEAST_TIED_WIDTH) {
        paint(left, top, FRAME_WIDTH, height);
        paint(right - FRAME_WIDTH, top, FRAME_WIDTH, height);
        if (left - before.right < 2 * LEAST_TIED_WIDTH) {
          paint(left, Math.min(top, before.top), 1, Math.abs(top - before.top) + height);
        }
        before = { right, top };
      } else {
        surface.context.globalAlpha = TINT_OPACITY;
        paint(left, top, right - left, height);
        surface.context.globalAlpha = 1;
      }
    }
  }

  /**
   * A line for the tooltip, if the path is in this lane at this time.
   * @param {Lane} lane
   * @param {number} timeUs
   */
  describe({ process, thread }, timeUs) {
    const stretch = this.#stretches.findLast(({ startUs }) => startUs <= timeUs);
    const isOnPath = stretch?.owner === (thread ?? process) && timeUs <= stretch.endUs;
    return isOnPath && h("div", {}, swatch("path"), "On the critical path");
  }
}
