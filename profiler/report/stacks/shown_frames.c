#include "profiler/report/stacks/shown_frames.h"

#include "profiler/model/bytes.h"

enum {
  /* Of a deep stack only the ends are shown. */
  OUTER_FRAMES = 6,
  INNER_FRAMES = 14,
};

static const struct indexed_function *function_of(const struct analysis *analysis,
                                                  struct shown_frame frame) {
  return &analysis->code.functions[frame.function];
}

static bool is_users(enum frame_kind kind, unsigned mode) {
  return kind == FRAME_USER || (kind == FRAME_COMMAND && (mode & CREDIT_MODE_USERS_COMMAND) != 0);
}

/* The frames outside it only started the thread, or are those of the parent of a fork. */
static bool is_start(enum frame_kind kind, unsigned mode) {
  return kind == FRAME_PROCESS_START || kind == FRAME_THREAD_START ||
         (kind == FRAME_FORK && (mode & CREDIT_MODE_FORKED) != 0);
}

static void list_frames(struct shown_frames *frames, const struct analysis *analysis,
                        uint32_t stack, unsigned mode, bool keeps_all) {
  frames->count = 0;
  while (stack != 0 && frames->count < RECORD_MAX_STACK_DEPTH) {
    const struct profile_stack *frame = profile_stack(analysis->profile, stack);
    enum frame_kind kind = analysis->code.functions[frame->function].kind;
    if (!keeps_all && frames->count > 0 && is_start(kind, mode)) {
      break;
    }
    frames->items[frames->count++] =
        (struct shown_frame){frame->function, frame->line, is_users(kind, mode)};
    stack = frame->parent;
  }
  for (size_t i = 0; i < frames->count / 2; i++) {
    struct shown_frame inner = frames->items[i];
    frames->items[i] = frames->items[frames->count - 1 - i];
    frames->items[frames->count - 1 - i] = inner;
  }
}

static bool only_calls_target(const struct analysis *analysis, struct shown_frame frame) {
  return function_of(analysis, frame)->kind == FRAME_TASK_CALLER ||
         bytes_end_with(profile_function_name(analysis->profile, frame.function),
                        "_bootstrap_inner");
}

/* The first frame of the user's. Without one, the first that does more than call the target of a
 * thread or process. */
static size_t find_first(const struct shown_frames *frames, const struct analysis *analysis) {
  for (size_t i = 0; i < frames->count; i++) {
    if (frames->items[i].is_users) {
      return i;
    }
  }
  size_t first = 0;
  while (first + 1 < frames->count && only_calls_target(analysis, frames->items[first])) {
    first++;
  }
  return first;
}

/* `call` is the frame after the user's last, where the way into libraries begins. */
static bool is_wanted(const struct shown_frames *frames, const struct analysis *analysis,
                      size_t index, size_t call) {
  if (frames->items[index].is_users || index == call || index + 1 == frames->count) {
    return true;
  }
  const struct indexed_function *function = function_of(analysis, frames->items[index]);
  const struct indexed_function *callee = function_of(analysis, frames->items[index + 1]);
  bool leaves_python = function->kind != FRAME_NATIVE && callee->kind == FRAME_NATIVE;
  bool leaves_package = function->kind == FRAME_PACKAGE && callee->package != function->package;
  return index > call && (leaves_python || leaves_package);
}

/* Works in place. A gap of one frame would save no row, so that frame stays. */
static void fold(struct shown_frames *frames, const struct analysis *analysis) {
  size_t first = find_first(frames, analysis);
  size_t call = first;
  for (size_t i = first; i < frames->count; i++) {
    call = frames->items[i].is_users ? i + 1 : call;
  }
  size_t count = 0;
  uint32_t gap = 0;
  struct shown_frame caller = {0};
  for (size_t i = first; i < frames->count; i++) {
    bool is_repeat =
        frames->items[i].function == caller.function && frames->items[i].line == caller.line;
    caller = frames->items[i];
    gap = !is_repeat && is_wanted(frames, analysis, i, call) ? 0 : gap + 1;
    if (gap < 2) {
      frames->items[count++] = frames->items[i];
    } else {
      frames->items[count - 1] = (struct shown_frame){.line = gap};
    }
  }
  frames->count = count;
}

static void cut_middle(struct shown_frames *frames) {
  if (frames->count <= OUTER_FRAMES + 1 + INNER_FRAMES) {
    return;
  }
  size_t inner = frames->count - INNER_FRAMES;
  uint32_t gap = 0;
  for (size_t i = OUTER_FRAMES; i < inner; i++) {
    gap += frames->items[i].function != 0 ? 1 : frames->items[i].line;
  }
  frames->items[OUTER_FRAMES] = (struct shown_frame){.line = gap};
  memmove(&frames->items[OUTER_FRAMES + 1], &frames->items[inner],
          INNER_FRAMES * sizeof(*frames->items));
  frames->count = OUTER_FRAMES + 1 + INNER_FRAMES;
}

void shown_frames_choose(struct shown_frames *frames, const struct analysis *analysis,
                         uint32_t stack, unsigned mode, bool keeps_all) {
  list_frames(frames, analysis, stack, mode, keeps_all);
  if (!keeps_all) {
    fold(frames, analysis);
    cut_middle(frames);
  }
}
