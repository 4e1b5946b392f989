/* One profile, unpacked. */
import { readAmounts } from "./amounts.js";
import { findOrAdd } from "./measures.js";
import { MemorySeries } from "./memory_series.js";
import { unpackColumns } from "./payload.js";
import { Samples } from "./samples.js";
import { Stretches } from "./stretches.js";
import { readTasks } from "./tasks.js";
import { readWaits } from "./waits.js";

/** @import { Amount } from "./amounts.js" */
/** @import { FileData, FrameKind, ProcessData, ProfileData, RunData } from "./payload.js" */
/** @import { Thread } from "./samples.js" */

/** @typedef {FileData & {id: number, lines: Map<number, string>}} SourceFile */
/** @typedef {{pauses: Stretches, memory: MemorySeries}} History */
/** @typedef {ProcessData & History & {id: number, threads: Thread[]}} Process */

/**
 * @typedef {object} Code A function.
 * @property {number} key The same for its partner in the other profile of a comparison.
 * @property {string} name
 * @property {SourceFile | undefined} file
 * @property {number} line
 * @property {FrameKind} kind
 * @property {string} [meaning] Of one without a file.
 */

/**
 * @typedef {object} Folding What the C analysis says of each stack, in one kind of process.
 * @property {Float64Array} node In the folded call tree.
 * @property {Float64Array} owner The frame that is credited with its time.
 * @property {Float64Array} call The library call that the owner made, or 0.
 * @property {Float64Array} flags
 */

export const IS_IDLE = 1;
const IS_PLUMBING = 2;
export const IS_IN_NATIVE_THREAD = 4;
const IS_COMPILED_TASK = 8;

/** @param {Float64Array} distances */
function resolveDistances(distances) {
  return distances.map((distance, id) => id - distance);
}

/**
 * @param {string} packed
 * @returns {Folding}
 */
function unpackFolding(packed) {
  const [node, owners, calls, flags] = unpackColumns(packed, 4);
  const call = calls.map((distance, id) => (distance > 0 ? id - distance + 1 : 0));
  return { node, owner: resolveDistances(owners), call, flags };
}

/**
 * A library's method goes by its class, and its function by the public part of the module's name.
 * @param {string} name
 * @param {SourceFile | undefined} file
 * @param {FrameKind} kind
 */
function nameFunction(name, file, kind) {
  if (!file || file.origin === "native") {
    return name;
  }
  const isLibrary = file.origin !== "user" && file.module !== "";
  if (kind === "module") {
    const isImported = isLibrary && !file.module.endsWith("__main__");
    return isImported ? `import ${file.module}` : `${file.path} (top level)`;
  }
  const needsModule = isLibrary && !name.includes(".");
  return needsModule ? `${file.module.split("._")[0]}.${name}` : name.replaceAll("<locals>.", "");
}

/** @param {ProfileData} data */
function readFiles({ files, sourcePlaces, sourceTexts }) {
  /** @type {SourceFile[]} */
  const read = files.map((file, i) => ({ ...file, id: i + 1, lines: new Map() }));
  const [ids, lines] = unpackColumns(sourcePlaces, 2);
  sourceTexts.forEach((text, i) => read[ids[i + 1] - 1].lines.set(lines[i + 1], text));
  return read;
}

/**
 * @param {RunData} run
 * @returns {History}
 */
function readRun(run) {
  const [starts, ends] = unpackColumns(run.pauses, 2);
  const pauses = new Stretches(Array.from(starts, (startUs, i) => [startUs, ends[i]]));
  return { pauses, memory: new MemorySeries(run) };
}

export class Profile {
  /** @type {Map<string, Map<number, Amount[]>>} */
  #amounts = new Map();

  /** @param {ProfileData} data */
  constructor(data) {
    this.data = data;
    /** Its start and end. */
    this.span = [data.startUs, data.startUs + Math.max(1, data.elapsedUs)];
    this.files = readFiles(data);
    /** @type {Code[]} By id. The folded tree gathers under function 0 what is no task. */
    this.functions = [
      {
        key: 0,
        name: "[plumbing]",
        file: undefined,
        line: 0,
        kind: "",
        meaning: "no task is running",
      },
      ...data.functions.map(([name, file, line, kind, meaning], i) => {
        const home = this.files[file - 1];
        return {
          key: i + 1,
          name: nameFunction(name, home, kind),
          file: home,
          line,
          kind,
          meaning,
        };
      }),
    ];
    const [parents, functions, lines, hosts] = unpackColumns(data.stacks, 4);
    this.stacks = {
      parent: resolveDistances(parents),
      function: functions,
      line: lines,
      host: hosts,
    };
    const [nodeParents, nodeFunctions] = unpackColumns(data.nodes, 2);
    this.nodes = { parent: resolveDistances(nodeParents), function: nodeFunctions };
    this.foldings = data.foldings.map(unpackFolding);
    this.runs = data.runs.map(readRun);
    /** @type {Process[]} */
    this.processes = data.processes.map((process, i) => {
      const { pauses } = this.runs[process.run];
      return { ...process, id: i + 1, threads: [], pauses, memory: new MemorySeries(process) };
    });
    this.samples = new Samples(data, this.processes);
    for (const thread of this.samples.threads) {
      this.process(thread.process).threads.push(thread);
    }
    this.tasks = readTasks(data, this.samples.threads);
    this.waits = readWaits(data, this.samples.threads);
    /** The processes that did the program's work. */
    this.shownProcesses = this.processes.filter((one) => one.isChosen && one.kind !== "supervisor");
  }

  /** @param {number} id */
  process(id) {
    return this.processes[id - 1];
  }

  /**
   * @param {Process} process
   * @param {string} kind
   */
  amountsOf({ id }, kind) {
    return findOrAdd(this.#amounts, kind, () => readAmounts(this.data, kind)).get(id) ?? [];
  }

  /**
   * Whether waiting there holds nothing up.
   * @param {Process} process
   * @param {number} stack
   */
  isIdle({ isHelper, creditMode }, stack) {
    return isHelper || (this.foldings[creditMode].flags[stack] & IS_IDLE) !== 0;
  }

  /**
   * The function of a stack's innermost frame.
   * @param {number} stack
   */
  codeAt(stack) {
    return this.functions[this.stacks.function[stack]];
  }

  /**
   * The function in which the line of a stack's innermost frame is written.
   * @param {number} stack
   */
  hostAt(stack) {
    return this.functions[this.stacks.host[stack] || this.stacks.function[stack]];
  }

  /**
   * The names of a label and of those around it, innermost first.
   * @param {number} label
   */
  labelNames(label) {
    const names = [];
    for (let at = label; at !== 0; at = this.stacks.parent[at]) {
      names.push(this.codeAt(at).name);
    }
    return names;
  }

  /**
   * The labels of this name, and all that are nested in them.
   * @param {string} name
   */
  labelsWithin(name) {
    const within = new Set();
    this.stacks.parent.forEach((parent, id) => {
      if (within.has(parent) || (!this.codeAt(id).file && this.codeAt(id).name === name)) {
        within.add(id);
      }
    });
    return within;
  }

  /** @param {number} stack */
  isNative(stack) {
    return this.codeAt(stack).file?.origin === "native";
  }

  /**
   * The frame that is credited with a stack's time.
   * @param {number} creditMode
   * @param {number} stack
   * @param {boolean} showsAllFrames
   */
  ownerOf(creditMode, stack, showsAllFrames) {
    return showsAllFrames ? stack : this.foldings[creditMode].owner[stack];
  }

  /**
   * The function that is credited with it.
   * @param {number} creditMode
   * @param {number} stack
   * @param {boolean} showsAllFrames
   */
  creditedCode(creditMode, stack, showsAllFrames) {
    if (showsAllFrames) {
      return this.codeAt(stack);
    }
    const { owner, flags } = this.foldings[creditMode];
    return flags[stack] & IS_COMPILED_TASK
      ? this.functions[this.functions.length - 1]
      : this.hostAt(owner[stack]);
  }

  /**
   * The frames that are shown of a stack, innermost first.
   * Each is named by the stack that ends in it. Native frames at the end are never folded.
   * @param {number} creditMode
   * @param {number} stack
   * @param {boolean} showsAllFrames
   */
  framesOf(creditMode, stack, showsAllFrames) {
    const { parent } = this.stacks;
    const { owner, call, flags } = this.foldings[creditMode];
    const frames = [];
    let frame = stack;
    for (; frame !== 0 && (showsAllFrames || this.isNative(frame)); frame = parent[frame]) {
      frames.push(frame);
    }
    if (frame === 0) {
      return frames;
    }
    const credited = owner[frame];
    if (call[frame] !== 0) {
      frames.push(call[frame]);
    }
    frames.push(credited);
    frame = flags[frame] & IS_PLUMBING ? 0 : parent[credited];
    for (; frame !== 0 && !(flags[frame] & IS_PLUMBING); frame = parent[owner[frame]]) {
      frames.push(owner[frame]);
    }
    return frames;
  }
}

/**
 * In the order in which each role first appears.
 * @param {Process[]} processes
 */
export function groupByRole(processes) {
  /** @type {Map<string, Process[]>} */
  const groups = new Map();
  for (const process of processes) {
    findOrAdd(groups, process.role, () => []).push(process);
  }
  return [...groups.values()];
}

/**
 * Whether the name or the file has the text, in any case.
 * @param {Code} code
 * @param {string} search
 */
export function matchesSearch({ name, file }, search) {
  return `${name} ${file?.path ?? ""}`.toLowerCase().includes(search.toLowerCase());
}
