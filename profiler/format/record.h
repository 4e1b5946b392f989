/* The records that travel over the pipe and fill a profile. docs/profile-format.md gives their
 * meaning; record_schema.c gives the order of their fields, for the encoder and the decoder alike.
 *
 * A record borrows its bytes and numbers: it owns nothing. */
#ifndef PROFPYTHON_FORMAT_RECORD_H
#define PROFPYTHON_FORMAT_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "profiler/format/record_field.h"
#include "profiler/format/task_record.h"
#include "profiler/format/wait_record.h"

#define RECORD_MAGIC "profpy"

/* For one site. */
#define RECORD_MAX_HELD_BYTES (UINT64_C(1) << 48)
#define RECORD_MAX_ALLOCATED_BYTES (UINT64_C(1) << 56)

enum {
  RECORD_FORMAT_VERSION = 2,
  RECORD_MAX_SIZE_BYTES = 2 * 1024 * 1024,
  RECORD_MAX_INFLATED_BYTES = 1024 * 1024, /* What one `compressed` record may hold. */
  RECORD_MAX_FIELDS = 64,
  RECORD_SAMPLE_WIDTH = 3,   /* context, cpu_us, wall_us */
  RECORD_AWAIT_WIDTH = 2,    /* context, await_us */
  RECORD_RESIDENT_WIDTH = 2, /* process, bytes */
  RECORD_HOLDINGS_WIDTH = 6, /* site, context, is_native, bytes allocated, at the peak, held */
  RECORD_OWN_PEAK_WIDTH = 2, /* site, bytes */
  RECORD_HEAP_WIDTH = 4,     /* site, allocated_bytes, high_bytes, held_bytes */
  /* On the pipe, a sample or an await holds the fields of its context in place of a number. */
  RECORD_CONTEXT_WIDTH = 4,
  RECORD_PIPE_SAMPLE_WIDTH = RECORD_CONTEXT_WIDTH + 2,
  RECORD_PIPE_AWAIT_WIDTH = RECORD_CONTEXT_WIDTH + 1,
  RECORD_MAX_GROWTH_POINTS = 64,
  RECORD_MAX_SITES = 128 * 1024,
  /* Two sites need no definition. They take what has no known stack. */
  RECORD_SITE_UNKNOWN = 1,
  RECORD_SITE_UNKNOWN_NATIVE = 2,
  RECORD_MAX_NUMBERS = 256 * RECORD_SAMPLE_WIDTH,
  RECORD_MAX_STACK_DEPTH = 4096,
  /* A connection defines at most this many files, functions or stacks between two `forget`s. */
  RECORD_MAX_PIPE_IDS = 32768,
  RECORD_MAX_THREAD_SLOTS = 65536,
};

/* Functions without a file, which stand for time that has no Python frame. */
#define RECORD_NAME_INTERPRETER "[interpreter]"
#define RECORD_NAME_NATIVE_THREAD "[native thread]"
#define RECORD_NAME_NOT_SAMPLED "[not sampled]"
#define RECORD_NAME_PROCESS_EXIT "[process exit]"
#define RECORD_NAME_PROFILER "[profiler]"
#define RECORD_NAME_FRAMES_OMITTED "[frames omitted]"
#define RECORD_NAME_TEMPLATE_PREFIX "<template" /* Of a function whose lines are a template's. */
#define RECORD_NAME_COMPILED_LOOP "[compiled loop]"

/* The numbers are part of the format. */
enum record_type {
  /* In a profile, and some of them on the pipe too. 14, 15, 25, 26 and 34 were format 1's. */
  RECORD_HEADER = 0,
  RECORD_FILE = 1,
  RECORD_SOURCE = 2,
  RECORD_FUNCTION = 3,
  RECORD_STACK = 4,
  RECORD_PROCESS = 5,
  RECORD_THREAD = 6,
  RECORD_SAMPLES = 7,
  RECORD_THREAD_END = 8,
  RECORD_USAGE = 9,
  RECORD_PROCESS_END = 10,
  RECORD_CHECKPOINT = 11,
  RECORD_RUN_END = 12,
  RECORD_REVISION = 13,
  RECORD_AWAITS = 16,
  RECORD_CONTEXT = 17,
  RECORD_EVENT = 18,
  RECORD_SUSPENDED = 19,
  RECORD_COMPRESSED = 27,
  RECORD_RESIDENT = 30,
  RECORD_HOLDINGS = 31,
  RECORD_HELD_PEAK = 32,
  RECORD_GROWTH = 33,
  RECORD_OWN_PEAK = 35,
  RECORD_OWNERSHIP = 40,
  RECORD_THREAD_NAME = 41,
  RECORD_WAIT_TARGET = 42,
  RECORD_WAIT = 43,
  RECORD_RELEASE = 44,
  RECORD_BLOCKERS = 45,
  RECORD_TASK = 46,
  RECORD_SUBMISSION = 47,
  RECORD_WORKER = 48,
  RECORD_CORES = 50,
  RECORD_KEY_ALIASES = 53,
  RECORD_INTERPRETER = 55,

  /* In a joined profile only. */
  RECORD_JOINED = 20,
  RECORD_PART = 21,
  RECORD_PART_DATA = 22,
  RECORD_MISSING = 23,
  RECORD_JOINED_END = 24,

  /* On the pipe only. */
  RECORD_SETUP = 64,
  RECORD_HELLO = 65,
  RECORD_FORGET = 66,
  RECORD_TAIL = 67,
  RECORD_CHILD = 68,
  RECORD_LEAVING = 69,
  RECORD_FINISH = 70,
  RECORD_ASK = 71,
  RECORD_FLUSH = 72,
  RECORD_REPLY = 73,
  RECORD_STAYING = 74,
  RECORD_PAUSE = 75,
  RECORD_HANDOVER = 76,
  RECORD_MAKE_ROOM = 77,
  RECORD_END_CALL = 78,
  RECORD_MARK = 95,
  RECORD_GIVEN_SOURCE = 96,
  RECORD_COUNT = 97,
  RECORD_LIBRARY = 90,
  RECORD_NATIVE_STACK = 91,
  RECORD_SITE = 80,
  RECORD_HEAP = 81,
  RECORD_REAPED = 82,
  RECORD_LOSS = 83,
  RECORD_INTERRUPTION = 110,
  RECORD_PIPE_WAIT = 84,
  RECORD_PIPE_RELEASE = 85,
  RECORD_PIPE_SUBMISSION = 88,
  RECORD_HELD_LOCKS = 86,

  /* What the decoder makes of a type that a later release added. */
  RECORD_UNKNOWN = 127,
};

enum file_origin {
  FILE_ORIGIN_USER = 0,
  FILE_ORIGIN_PACKAGE = 1,
  FILE_ORIGIN_STDLIB = 2,
  FILE_ORIGIN_NATIVE = 3,        /* A library of machine code. */
  FILE_ORIGIN_LOCAL_PACKAGE = 4, /* Installed, but from the user's own project or folder. */
};

/* Who named a label. It stands as the line of the label's function. */
enum label_origin {
  LABEL_ORIGIN_PROGRAM = 0,
  LABEL_ORIGIN_REQUEST = 1,
  LABEL_ORIGIN_TASK = 2, /* Of a task queue. */
};

/* What a thread was doing at a stack. */
enum activity {
  ACTIVITY_UNKNOWN = 0,
  /* Running. Wall time beyond the CPU time was spent waiting for a core. */
  ACTIVITY_PYTHON = 1,
  ACTIVITY_NATIVE = 2,
  ACTIVITY_SYSTEM = 3,
  ACTIVITY_GC = 4,
  /* Waiting. */
  ACTIVITY_BLOCKED = 5,
  ACTIVITY_GIL = 6,
  ACTIVITY_STOPPED = 7, /* Its process was stopped by a signal. */
  /* Running, in one of the interpreter's own C functions. It is a part of native time. */
  ACTIVITY_BUILTIN = 8,
  ACTIVITY_COUNT,
};

static inline bool activity_is_waiting(enum activity activity) {
  return activity >= ACTIVITY_BLOCKED && activity <= ACTIVITY_STOPPED;
}

enum event_kind {
  /* Of a process. */
  EVENT_STARTED = 1,  /* By its parent, in `context`. */
  EVENT_ORPHANED = 2, /* No process of the run will wait for it. */
  EVENT_HANDOVER = 3, /* It asked its fork server for a child, in `context`. */
  EVENT_KILLED = 4,   /* `value` is the signal, for both of these. */
  EVENT_KILLED_FOR_MEMORY = 5,
  /* Of the run. If `value` is 1, the next `holdings` of each process stand for this time. */
  EVENT_PAUSED = 6,
  EVENT_RESUMED = 7,
  /* Of a process that is listed under an ancestor, for want of its parent. */
  EVENT_PARENT_UNKNOWN = 8,
  /* Of a process, or else of the run: something is missing. `value` is the cause. */
  EVENT_LOSS = 9,
  /* Of the run: only helpers are left, so the profile is whole even if it stops here. */
  EVENT_WORK_ENDED = 10,
  /* Of the run: its duration is over. Processes that have no end ran on. */
  EVENT_DURATION_OVER = 14,
  EVENT_EXITED = 15, /* Of a process. `value` is its exit status. */
  /* Of a process: in `context` it sent the signal `value` to the pid `id`, or to itself if that
   * is 0. If `value` is 0, it called exit. */
  EVENT_END_CALL = 16,
  /* Of a process: it is about to handle SIGINT or SIGTERM, which `value` says. */
  EVENT_INTERRUPTED = 30,
  /* Of a process: it has been found stopped by a signal or a debugger, or found to run again. */
  EVENT_STOPPED = 31,
  EVENT_CONTINUED = 32,
};

/* Why a profile is incomplete. Each cause has its name and wording in profiler/model/loss.c. */
enum loss_cause {
  LOSS_UNKNOWN = 0, /* What a reader makes of a cause that a later release added. */
  LOSS_DISK_FULL = 1,
  LOSS_FILE_SIZE_LIMIT = 2,
  LOSS_WRITE_ERROR = 3,
  LOSS_PROFILE_LIMIT = 4,
  LOSS_OUT_OF_MEMORY = 5,
  LOSS_DESCRIPTOR_LIMIT = 6,
  LOSS_BAD_RECORD = 7,
  LOSS_PIPE_FULL = 8,
  LOSS_PROC_UNREADABLE = 9,
  LOSS_THREAD_TABLE_FULL = 10,
  LOSS_THREAD_LIMIT = 11,
  LOSS_CAUSE_COUNT,
};

/* A set of causes, with a bit for each. */
typedef uint32_t loss_set;

static inline loss_set loss_set_of(enum loss_cause cause) {
  return (loss_set)1 << cause;
}

enum process_origin {
  PROCESS_ORIGIN_ROOT = 0,
  PROCESS_ORIGIN_SPAWN = 1,
  PROCESS_ORIGIN_FORK = 2,
  PROCESS_ORIGIN_EXEC = 3,
};

enum process_kind {
  PROCESS_KIND_PROFILED = 0,
  PROCESS_KIND_UNPROFILED = 1, /* Only seen from outside. */
  PROCESS_KIND_SUPERVISOR = 2, /* The root of --prof-run. */
  PROCESS_KIND_UNSEEN = 3,     /* In no record: a reader's sum of what nobody saw. */
};

/* Why a process is not profiled. */
enum obstacle {
  OBSTACLE_NONE = 0, /* None is known. */
  /* The process itself says these. */
  OBSTACLE_TURNED_OFF = 1,
  OBSTACLE_OWN_RUN = 2,
  OBSTACLE_VERSION = 3,
  OBSTACLE_LAYOUT = 4,
  OBSTACLE_RESOURCES = 5,
  /* The runtime cannot be loaded into the program. */
  OBSTACLE_STATIC = 6,
  OBSTACLE_SET_ID = 7,
  OBSTACLE_LOADER = 8,
  OBSTACLE_SANITIZER = 9,
  /* What else can be seen from outside. */
  OBSTACLE_NOT_PYTHON = 10,
  OBSTACLE_PYPY = 11,
  OBSTACLE_EMBEDDED = 12,
  OBSTACLE_NO_RUNTIME = 13,
  OBSTACLE_NETWORK = 14,
  OBSTACLE_FORK = 15,
  OBSTACLE_HIDDEN = 16,
  OBSTACLE_BRIEF = 17,     /* In no record: that of PROCESS_KIND_UNSEEN. */
  OBSTACLE_UNWATCHED = 18, /* In no record: that of a Python in an attached run. */
  OBSTACLE_COUNT,
};

enum process_ending {
  PROCESS_ENDING_VANISHED = 0, /* Killed or crashed: it said nothing. */
  PROCESS_ENDING_EXIT = 1,
  PROCESS_ENDING_EXEC = 2,
};

struct record_header {
  struct record_bytes magic;
  uint64_t version;
  uint64_t started_unix_us;
  uint64_t rate_hz;
  struct record_bytes host;
  struct record_bytes python_version;
  struct record_bytes working_folder;
  struct record_bytes pipe_address;
  uint64_t is_paused;
  uint64_t is_attached; /* The processes are watched from outside, and may have begun earlier. */
};

struct record_file {
  struct record_bytes path;
  uint64_t origin;
  uint64_t version; /* Tells apart the texts that one path has had in the run. */
};

struct record_source {
  uint64_t file;
  uint64_t first_line;
  struct record_bytes text;
};

struct record_function {
  uint64_t file;
  uint64_t line;
  struct record_bytes name;
  /* These two only on the pipe, for the choice of the file's version. */
  uint64_t fingerprint;
  uint64_t seen_us;
};

struct record_ownership {
  struct record_bytes name;
  uint64_t is_own;
};

struct record_thread_name {
  uint64_t thread;
  struct record_bytes name;
};

struct record_stack {
  uint64_t parent;
  uint64_t function;
  uint64_t line;
};

/* All that is known about where and how some time was spent, or some memory allocated. */
struct record_context {
  uint64_t stack;
  uint64_t label; /* A stack, whose functions are named after the nested labels. */
  uint64_t activity;
  uint64_t is_estimate; /* The stack was not seen at that time, and is a guess. */
};

/* Something that happened at one time. Its kind says which of the other fields it uses. */
struct record_event {
  uint64_t kind;
  uint64_t time_us;
  uint64_t process;
  uint64_t thread;
  uint64_t context;
  uint64_t value;
  uint64_t id;        /* Shared by the events that concern one thing, such as a task. */
  uint64_t parent_id; /* The `id` of the thing that led to this one. */
};

struct record_process {
  uint64_t parent;
  uint64_t pid;
  uint64_t start_us;
  uint64_t origin;
  struct record_bytes argv;
  uint64_t kind;
};

struct record_revision {
  uint64_t process;
  uint64_t origin;
  struct record_bytes argv;
  uint64_t kind;
};

/* Which Python a process runs, and why it is not profiled. */
struct record_interpreter {
  uint64_t process;
  uint64_t is_python;
  struct record_bytes version; /* Such as "3.12.4", or empty if it is unknown. */
  uint64_t obstacle;
};

struct record_thread {
  uint64_t owner; /* In a profile the process; on the pipe the slot that names the thread. */
  uint64_t native_id;
  uint64_t start_us;
};

struct record_samples {
  uint64_t thread;
  struct record_numbers values;
};

struct record_awaits {
  uint64_t process;
  uint64_t time_us;
  struct record_numbers values;
  uint64_t since_us;
};

/* Rows as in `awaits`, with a count of tasks in place of the time. */
struct record_suspended {
  uint64_t process;
  uint64_t time_us;
  struct record_numbers values;
};

struct record_cores {
  uint64_t process;
  struct record_bytes mask;
  uint64_t quota_millicores;
};

struct record_pause {
  uint64_t time_us; /* In a request, 0 only wakes the processes that rest. */
  uint64_t is_paused;
  uint64_t wants_flush; /* The next `holdings` of each process then stand for this time. */
};

struct record_handover {
  uint64_t time_us;
  struct record_context context;
};

/* A call that may end a process: exit, or the sending of a signal. */
struct record_end_call {
  uint64_t time_us;
  uint64_t pid;    /* Of that process, or 0 for the caller's own. */
  uint64_t signal; /* 0 for an exit. */
  struct record_context context;
};

struct record_thread_end {
  uint64_t thread;
};

struct record_usage {
  uint64_t process;
  uint64_t time_us;
  uint64_t cpu_us;
  uint64_t sampler_cpu_us;
  uint64_t handler_cpu_us;
  uint64_t cpu_samples;
  uint64_t lost_samples;
  uint64_t children_cpu_us;
  uint64_t exit_cpu_us;    /* Used after `time_us`, until the process was gone. */
  uint64_t earlier_cpu_us; /* Used before an attached run, with its children, and left out above. */
};

struct record_process_end {
  uint64_t process;
  uint64_t time_us;
  uint64_t ending;
};

struct record_checkpoint {
  uint64_t time_us;
  uint64_t aggregator_cpu_us;
  uint64_t checksum;
  uint64_t unseen_children; /* In format 1 only. */
};

struct record_run_end {
  uint64_t time_us;
};

struct record_compressed {
  struct record_bytes bytes;
};

struct record_resident {
  uint64_t time_us;
  uint64_t total_bytes;
  struct record_numbers values;
};

struct record_holdings {
  uint64_t process;
  uint64_t time_us;
  struct record_numbers values;
};

struct record_held_peak {
  uint64_t time_us;
  uint64_t bytes;
};

struct record_own_peak {
  uint64_t process;
  struct record_numbers values;
};

struct record_growth {
  uint64_t process;
  uint64_t site;
  uint64_t step_us;
  struct record_numbers held_kib;
};

struct record_site {
  uint64_t site;
  struct record_context context;
  uint64_t is_native;
};

struct record_heap {
  uint64_t high_us;
  uint64_t time_us;
  uint64_t has_more; /* The next `heap` record belongs with this one. */
  uint64_t is_final; /* The interpreter began to tear down at `time_us`. */
  struct record_numbers values;
};

struct record_reaped {
  uint64_t pid;
  uint64_t signal; /* The one that killed it, or 0. */
  uint64_t time_us;
  uint64_t cpu_us;      /* All that it used, with the children that it waited for. 0 if unknown. */
  uint64_t exit_status; /* Unless it was killed. */
};

struct record_interruption {
  uint64_t time_us;
  uint64_t signal;
};

struct record_loss {
  uint64_t cause;
};

struct record_joined {
  struct record_bytes magic;
  uint64_t version;
};

struct record_part {
  uint64_t clock_ahead_us;
  uint64_t clock_behind_us;
  uint64_t is_worker;
  uint64_t is_snapshot;
  /* Of a block that profpython.record has cut out of the run. Otherwise both are 0. */
  uint64_t since_us;
  uint64_t until_us;
};

struct record_part_data {
  struct record_bytes bytes;
};

struct record_missing {
  struct record_bytes host;
  struct record_bytes reason;
};

struct record_joined_end {
  uint64_t checksum;
};

struct record_setup {
  uint64_t root_pid;
  uint64_t start_us;
  uint64_t is_probe;
  struct record_bytes token;
  struct record_bytes path;
  struct record_bytes shown_path;
  uint64_t has_console; /* The next two are for the summary of a root that is killed. */
  uint64_t columns;
  uint64_t wants_color;
  uint64_t end_us;     /* When recording stops, or 0. */
  uint64_t leader_pid; /* Of the process that has attached to the root, or 0. */
  uint64_t wants_summary;
};

struct record_hello {
  uint64_t version;
  struct record_bytes token;
  uint64_t pid;
  uint64_t parent_pid;
  uint64_t origin;
  uint64_t start_us;
  uint64_t start_cpu_us;
  struct record_bytes argv;
  struct record_bytes working_folder;
  struct record_bytes ticket;
  uint64_t is_supervisor;
  uint64_t start_children_cpu_us;
  struct record_bytes python_version;
  uint64_t has_given_up_thread;
  uint64_t is_watched; /* Another process sends this for the one that it names. */
};

struct record_tail {
  uint64_t thread;
  struct record_context context;
  uint64_t cpu_us;
  uint64_t time_us;
};

struct record_child {
  uint64_t pid;
  struct record_context context;
  uint64_t time_us;
};

/* In these two the thread is a slot, and the context and the target come by value. */
struct record_pipe_wait {
  struct record_wait wait; /* The other side of an open one is who can end it. */
  struct record_context context;
  struct record_wait_target target;
  uint64_t is_complete;          /* Nobody else can. */
  struct record_numbers objects; /* Of an open one whose other side the aggregator can find. */
};

struct record_pipe_release {
  struct record_release release;
  struct record_context context;
};

struct record_pipe_submission {
  struct record_submission submission;
  struct record_context context;
};

struct record_library {
  struct record_bytes path;
  uint64_t start;
  uint64_t end;
  uint64_t bias;
  uint64_t fingerprint;
  uint64_t role;
};

/* See native_capture.h. */
struct record_native_stack {
  uint64_t stack;
  uint64_t lane;
  uint64_t kept_count;
  struct record_bytes words;
  struct record_bytes registers;
  struct record_numbers entries;
};

struct record_leaving {
  uint64_t time_us;
  uint64_t ending;
  uint64_t has_exit_status;
  uint64_t exit_status;
};

struct record_finish {
  uint64_t wants_summary;
  uint64_t columns;
  uint64_t wants_color;
};

struct record_mark {
  uint64_t time_us;
  uint64_t is_edge; /* Of a recorded block. */
};

struct record_given_source {
  struct record_bytes path;
  uint64_t first_line;
  struct record_bytes text;
};

struct record_flush {
  uint64_t started_unix_us;
};

struct record_reply {
  struct record_bytes text;
  struct record_bytes warning;
};

struct record {
  enum record_type type;
  union {
    struct record_header header;
    struct record_file file;
    struct record_source source;
    struct record_function function;
    struct record_ownership ownership;
    struct record_thread_name thread_name;
    struct record_wait_target wait_target;
    struct record_wait wait;
    struct record_release release;
    struct record_blockers blockers;
    struct record_key_aliases key_aliases;
    struct record_held_locks held_locks;
    struct record_task task;
    struct record_submission submission;
    struct record_worker worker;
    struct record_stack stack;
    struct record_context context;
    struct record_event event;
    struct record_process process;
    struct record_interpreter interpreter;
    struct record_thread thread;
    struct record_samples samples;
    struct record_awaits awaits;
    struct record_suspended suspended;
    struct record_pause pause;
    struct record_handover handover;
    struct record_end_call end_call;
    struct record_cores cores;
    struct record_thread_end thread_end;
    struct record_usage usage;
    struct record_process_end process_end;
    struct record_checkpoint checkpoint;
    struct record_run_end run_end;
    struct record_compressed compressed;
    struct record_resident resident;
    struct record_holdings holdings;
    struct record_held_peak held_peak;
    struct record_own_peak own_peak;
    struct record_growth growth;
    struct record_site site;
    struct record_heap heap;
    struct record_reaped reaped;
    struct record_loss loss;
    struct record_interruption interruption;
    struct record_joined joined;
    struct record_part part;
    struct record_part_data part_data;
    struct record_missing missing;
    struct record_joined_end joined_end;
    struct record_revision revision;
    struct record_setup setup;
    struct record_hello hello;
    struct record_tail tail;
    struct record_child child;
    struct record_pipe_wait pipe_wait;
    struct record_pipe_release pipe_release;
    struct record_pipe_submission pipe_submission;
    struct record_library library;
    struct record_native_stack native_stack;
    struct record_leaving leaving;
    struct record_finish finish;
    struct record_mark mark;
    struct record_given_source given_source;
    struct record_flush flush;
    struct record_reply reply;
  };
};

static inline struct record_bytes record_text(const char *text) {
  return (struct record_bytes){.data = text, .size = strlen(text)};
}

/* These two convert a context to and from the start of a sample or an await on the pipe. */
static inline void record_context_pack(struct record_context context,
                                       uint64_t values[RECORD_CONTEXT_WIDTH]) {
  values[0] = context.stack;
  values[1] = context.label;
  values[2] = context.activity;
  values[3] = context.is_estimate;
}

static inline struct record_context
record_context_unpack(const uint64_t values[RECORD_CONTEXT_WIDTH]) {
  return (struct record_context){values[0], values[1], values[2], values[3]};
}

#endif
