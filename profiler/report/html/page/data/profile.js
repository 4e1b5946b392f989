/* One profile, unpacked. */
import { findOrAdd } from "./measures.js";
import { unpackColumns } from "./payload.js";
import { Samples } from "./samples.js";

/** @import { FileData, FrameKind, ProcessData, ProfileData } from "./payload.js" */
/** @import { Thread } from "./samples.js" */

/** @typedef {FileData & {id: number, lines: Map<number, string>}} SourceFile */
/** @typedef {ProcessData & {id: number, threads: Thread[]}} Process */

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

export class Profile {
  /** @param {ProfileData} data */
  constructor(data) {
    this.data = data;
    this.elapsedUs = Math.max(1, data.elapsedUs);
    /** @type {SourceFile[]} */
    this.files = data.files.map((file, i) => ({ ...file, id: i + 1, lines: new Map() }));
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
    const [parents, functions, lines] = unpackColumns(data.stacks, 3);
    this.stacks = { parent: resolveDistances(parents), function: functions, line: lines };
    const [nodeParents, nodeFunctions] = unpackColumns(data.nodes, 2);
    this.nodes = { parent: resolveDistances(nodeParents), function: nodeFunctions };
    this.foldings = data.foldings.map(unpackFolding);
    /** @type {Process[]} */
    this.processes = data.processes.map((process, i) => ({ ...process, id: i + 1, threads: [] }));
    this.samples = new Samples(data);
    for (const thread of this.samples.threads) {
      this.process(thread.process).threads.push(thread);
    }
    /** The processes that did the program's work. */
    this.shownProcesses = this.processes.filter((one) => one.isChosen && one.kind !== "supervisor");
  }

  /** @param {number} id */
  process(id) {
    return this.processes[id - 1];
  }

  /**
   * The function of a stack's innermost frame.
   * @param {number} stack
   */
  codeAt(stack) {
    return this.functions[this.stacks.function[stack]];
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
   * The frames that are shown of a stack, innermost first, and the one credited with its time.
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
      return { frames, owner: showsAllFrames ? stack : owner[stack] };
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
    return { frames, owner: owner[stack] };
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
