/* What can be counted, and the parts into which an amount splits. */

/** Each has a colour of its name. Those of a thread's time are named as in the JSON report. */
export const PARTS = [
  { name: "python", title: "Python" },
  { name: "builtin", title: "Built-in" },
  { name: "native", title: "Native" },
  { name: "system", title: "System" },
  { name: "gc", title: "Garbage collection" },
  { name: "unknown", title: "Unknown CPU time" },
  { name: "gil_wait", title: "Waiting for the GIL" },
  { name: "core_wait", title: "Waiting for a core" },
  { name: "blocked", title: "Blocked" },
  { name: "stopped", title: "Stopped" },
  { name: "await", title: "Await" },
  { name: "cpu", title: "CPU" },
  { name: "python-memory", title: "Python memory" },
  { name: "native-memory", title: "Native memory" },
  { name: "growth", title: "Growth" },
  { name: "idle", title: "Idle" },
];

/** @param {string} name */
export function partNamed(name) {
  return PARTS.findIndex((part) => part.name === name);
}

/**
 * @typedef {object} Metric
 * @property {string} title
 * @property {boolean} isInBytes
 * @property {boolean} [isOfWholeRun] It has no place in time, and so is not narrowed to a range.
 */

/** @type {Record<string, Metric>} */
export const METRICS = {
  cpu: { title: "CPU time", isInBytes: false },
  wall: { title: "Wall time", isInBytes: false },
  await: { title: "Await time", isInBytes: false },
  allocated: { title: "Memory allocated", isInBytes: true },
  peak: { title: "Memory at the peak", isInBytes: true, isOfWholeRun: true },
  live: { title: "Memory at the end", isInBytes: true, isOfWholeRun: true },
  leak: { title: "Likely leaks", isInBytes: true, isOfWholeRun: true },
};

/** An amount, with its parts. */
export class Split {
  total = 0;
  parts = PARTS.map(() => 0);

  /**
   * @param {number} part
   * @param {number} amount
   */
  add(part, amount) {
    this.total += amount;
    this.parts[part] += amount;
  }

  /** @param {Split} other */
  include(other) {
    other.parts.forEach((amount, part) => this.add(part, amount));
  }
}

/**
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => V} create
 */
export function findOrAdd(map, key, create) {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}
