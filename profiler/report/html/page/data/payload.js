/* What the C code writes into the page. Ids count from 1, and 0 means none. Times are microseconds
 * since the run began. A `Packed` is base64 of unsigned LEB128 numbers, in rows. */

/** @typedef {string} Packed */

/**
 * @typedef {object} FileData
 * @property {string} path As short as the text views have it.
 * @property {string} module
 * @property {"user" | "package" | "stdlib" | "native"} origin
 */

/**
 * @typedef {object} ProcessData
 * @property {number} run An index into `runs`.
 * @property {number} parent
 * @property {number} pid
 * @property {string} host
 * @property {string} command
 * @property {string} role
 * @property {"profiled" | "unprofiled" | "supervisor" | "unseen"} kind
 * @property {string} python Its version, or empty.
 * @property {string} obstacle Why it is not profiled, if it is a Python.
 * @property {boolean} isChosen By --process. The others are here only as ancestors.
 * @property {boolean} isHelper
 * @property {boolean} continuesParent It is the same process after an exec.
 * @property {number} creditMode An index into `foldings`.
 * @property {number} starter The process that started it.
 * @property {number} launchStack Ends in the starter's line.
 * @property {number} forkStack The frames that it inherited.
 * @property {number} startUs
 * @property {number} endUs
 * @property {number} label Under which it was started.
 * @property {string} death How it was killed, unless that was an orderly end.
 * @property {boolean} diedUnexpectedly
 * @property {Packed} resident Time since the last point, and bytes.
 */

/**
 * @typedef {object} RunData
 * @property {number} endUs
 * @property {boolean} [isAttached] Its processes were watched from outside.
 * @property {Packed} pauses Start and end.
 * @property {Packed} resident As a process's, with each shared page once.
 */

/**
 * @typedef {object} ProfileData
 * @property {number} startUs Above 0 under --since.
 * @property {number} elapsedUs
 * @property {number} intervalUs Between samples.
 * @property {boolean} hasDroppedNativeFrames The other profile of the comparison has none.
 * @property {number} unitUs Of the times in `samples`.
 * @property {number} windowUs Within which equal samples were summed, or 0.
 * @property {{running: string, waiting: string}[]} activities The names of their parts.
 * @property {boolean} hasActivities
 * @property {FileData[]} files
 * @property {[string, number, number, FrameKind, string?][]} functions Name, file, line, kind,
 *   and what one without a file stands for. The last one stands for compiled tasks.
 * @property {Packed} stacks Distance to the parent, function, line, and for a lambda or a
 *   comprehension the function in which that line is written.
 * @property {Packed} nodes The folded call tree: distance to the parent, and function.
 * @property {Packed[]} foldings By stack: node, distance to the owner, 1 + that to the call, flags.
 * @property {ProcessData[]} processes
 * @property {RunData[]} runs
 * @property {Packed} threads Process, native id, start and count of samples.
 * @property {string[]} threadNames
 * @property {Packed} samples Stack, activity and whether a label follows; CPU time; wall time.
 * @property {Record<"cpu" | "await" | "pythonBytes" | "nativeBytes", Packed>} spans What no sample
 *   holds: process, stack, label, activity, amount, start and length.
 * @property {Packed} tasks Position in `threads`, start, length, function, count and flags; the
 *   function and line that submitted it, and its time in the queue.
 * @property {Packed} waits Position in `threads`, start, length, text, whether it is open; the other
 *   side's process and thread; the time from its release to the end, and how long it held the lock.
 * @property {string[]} waitTexts
 * @property {boolean} hasAllocations
 * @property {Packed} holdings Process, stack, label, whether it is native, bytes at the run's peak,
 *   at the process's own and at the end, and the rate of a likely leak.
 * @property {string[]} sourceTexts
 * @property {Packed} sourcePlaces The file and line of each of those.
 */

/** @typedef {"" | "module" | "thread"} FrameKind A thread is a native library's. */

/**
 * @typedef {object} Finding
 * @property {string} title
 * @property {string} text
 * @property {number} costUs
 * @property {number} function
 * @property {number} line
 * @property {number} sinceUs
 * @property {number} untilUs
 * @property {Packed} processes
 */

/**
 * @typedef {object} StackGroup Threads or tasks that have one stack, or unprofiled processes.
 * @property {string} title
 * @property {string} state
 * @property {boolean} isAlarming
 * @property {Packed} processes
 * @property {Packed} frames Function, line, and whether it is the user's. For function 0, the line
 *   is a count of frames that are left out.
 */

/**
 * @typedef {object} Hang A deadlock or a lost worker.
 * @property {string} title
 * @property {{text: string, frames: {function: number, line: number}[]}[]} sentences The last is
 *   the cure. Their frames are outermost first.
 * @property {number} costUs For how long it kept threads waiting.
 * @property {number} sinceUs
 * @property {number} untilUs
 * @property {Packed} processes
 */

/**
 * @typedef {object} PathRow
 * @property {number} function 0 for time that was not recorded.
 * @property {number} line 0 if the row goes by its name.
 * @property {string} name
 * @property {string} text When the path came here, who was there, and what they did.
 * @property {number} timeUs
 */

/**
 * @typedef {object} PathData The critical path.
 * @property {PathRow[]} rows As the path view has them.
 * @property {number} restUs In the lines that are too brief to be listed.
 * @property {Packed} stretches Process, position in `threads` or 0, start and length.
 */

/**
 * @typedef {object} Prediction
 * @property {number} workers
 * @property {number} elapsedUs
 * @property {number} lowUs
 * @property {number} highUs
 * @property {string[]} doubts
 */

/**
 * @typedef {object} CurveData Elapsed time by the number of workers.
 * @property {number} recordedWorkers
 * @property {Prediction[]} onRecordedCores Empty if the profile is too large.
 * @property {Prediction[]} onMoreCores With as many cores as workers, where that is more.
 */

/**
 * @typedef {object} Selection What the command kept of the profile.
 * @property {number} process
 * @property {string} label
 * @property {string} thread
 * @property {string} focus
 * @property {boolean} hasSpan
 */

/**
 * @typedef {object} Payload
 * @property {string} metric
 * @property {boolean} showsAllFrames
 * @property {string} program
 * @property {number} startUnixUs
 * @property {number} profilerCpuUs
 * @property {Selection} selection
 * @property {string} warnings One on each line.
 * @property {number} millicores That the run could use, or 0 if that is unknown.
 * @property {Hang[]} hangs
 * @property {Finding[]} findings
 * @property {{time: string, omissions: string, groups: StackGroup[]}[]} lastStacks Folded, and then
 *   with all frames.
 * @property {{function: number, amount: number, caller: number}[]} libraryCalls In `metric`.
 * @property {{file: number, line: number, text: string}[]} lineWaits As the lines view words them.
 * @property {boolean} hasContention The summary lists a line that had others in its way.
 * @property {PathData} [path]
 * @property {CurveData} [curve]
 * @property {ProfileData} current
 * @property {ProfileData} [base]
 * @property {Packed} [matches] For each function of the base, its partner or 0.
 */

const MORE_BYTES = 0x80;
const CONTROL_PICTURES = 0x2400;
const HIDDEN = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/**
 * Shows the characters that would be invisible, or reorder the text around them.
 * @param {string} text
 */
function printable(text) {
  return text.replace(HIDDEN, (character) => {
    return character < " "
      ? String.fromCharCode(CONTROL_PICTURES + character.charCodeAt(0))
      : "\ufffd";
  });
}

/**
 * @param {string} json
 * @returns {Payload}
 */
export function parsePayload(json) {
  return JSON.parse(json, (_, value) => (typeof value === "string" ? printable(value) : value));
}

/** @param {Packed} packed */
export function unpack(packed) {
  const bytes = atob(packed);
  const numbers = new Float64Array(bytes.length);
  let count = 0;
  let scale = 1;
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes.charCodeAt(i);
    numbers[count] += (byte % MORE_BYTES) * scale;
    if (byte < MORE_BYTES) {
      count++;
      scale = 1;
    } else {
      scale *= MORE_BYTES;
    }
  }
  return numbers.subarray(0, count);
}

/**
 * The columns of a table. Each starts with a 0, so that ids index it.
 * @param {Packed} packed
 * @param {number} width
 */
export function unpackColumns(packed, width) {
  const numbers = unpack(packed);
  const count = numbers.length / width;
  return Array.from({ length: width }, (_, column) => {
    const values = new Float64Array(count + 1);
    for (let row = 0; row < count; row++) {
      values[row + 1] = numbers[row * width + column];
    }
    return values;
  });
}
