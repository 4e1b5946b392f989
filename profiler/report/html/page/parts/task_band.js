/* The band along a worker's lane in the timeline, with a piece for each task. */
import { h } from "./dom.js";
import { formatPlace, formatTime } from "./format.js";

/** @import { Profile } from "../data/profile.js" */
/** @import { Task } from "../data/tasks.js" */
/** @import { Surface } from "./canvas.js" */

export const TASK_BAND_HEIGHT = 4;
const LEAST_PARTED_WIDTH = 3;

/**
 * Neighbours have a gap between them, unless they are too narrow for one.
 * @param {Surface} surface
 * @param {Task[]} tasks
 * @param {number[]} span
 * @param {number} y
 */
export function paintTasks(surface, tasks, [startUs, endUs], y) {
  const scale = surface.width / (endUs - startUs);
  for (const task of tasks) {
    if (task.endUs >= startUs && task.startUs <= endUs) {
      const width = (task.endUs - task.startUs) * scale;
      surface.fill(task.isOpen ? "grew" : "process-frame", {
        x: (task.startUs - startUs) * scale,
        y,
        width: width >= LEAST_PARTED_WIDTH ? width - 1 : Math.max(width, 1),
        height: TASK_BAND_HEIGHT,
      });
    }
  }
}

/**
 * @param {Profile} profile
 * @param {Task[]} tasks
 * @param {number} timeUs
 */
export function describeTask(profile, tasks, timeUs) {
  const task = tasks.find(({ startUs, endUs }) => startUs <= timeUs && timeUs <= endUs);
  if (!task) {
    return undefined;
  }
  const { name } = profile.functions[task.function];
  const many = `${task.isEstimate ? "About " : ""}${task.count} tasks`;
  const length = formatTime(task.endUs - task.startUs);
  const place = formatPlace(profile.functions[task.submitter], task.submitterLine);
  const facts = [
    `${task.count > 1 ? many : "Task"} ${name}`,
    task.isOpen ? `unfinished after ${length}` : length,
    task.submitter !== 0 && `submitted ${formatTime(task.queuedUs)} earlier at ${place}`,
  ];
  return h("div", {}, facts.filter(Boolean).join(", "));
}
