#include "profiler/report/text/hang_story.h"

#include <ctype.h>
#include <inttypes.h>

#include "profiler/model/label_names.h"
#include "profiler/model/signals.h"
#include "profiler/report/analysis/wait_wording.h"
#include "profiler/report/text/deaths.h"
#include "profiler/report/text/phrases.h"

static const char *const cures[] = {
    [HANG_LOCK_ORDER] = "Take these locks in the same order everywhere.",
    [HANG_UNKNOWN_HOLDERS] = "Every thread that could release these locks is stuck. Take them in "
                             "the same order everywhere, and in `with` blocks.",
    [HANG_OWN_LOCK] = "Release the lock before taking it again, or use an RLock.",
    [HANG_WAIT_UNDER_LOCK] = "Release the lock before waiting for somebody who needs it.",
    [HANG_FORKED_LOCK] = "A fork copies the lock, but not the thread that would release it. Start "
                         "processes with the spawn or forkserver method.",
    [HANG_DEAD_HOLDER] = "Nobody is left to release the lock. Let its holder end in order, and "
                         "take the lock in a `with` block.",
    [HANG_UNDRAINED_QUEUE] = "Get all items from the queue before waiting for whoever puts them.",
    [HANG_FULL_PIPE] = "The pipe is full. Read from it before waiting for its writer, as "
                       "communicate() and subprocess.run() do.",
    [HANG_SAME_POOL] = "No worker is left to run what these tasks wait for. Wait for results "
                       "outside the pool, or give the inner tasks a pool of their own.",
    [HANG_COPIED_POOL] = "A worker has only a copy of its pool, which takes no tasks. Submit them, "
                         "and wait for them, outside the pool.",
    [HANG_NOTHING_SENT] = "Nobody is left to send anything. Send what the reader expects, or close "
                          "the writing end, before waiting for it.",
    [HANG_OTHER_CYCLE] = "Let one of them go on without waiting for the other.",
};

struct teller {
  const struct analysis *analysis;
  const struct profile *profile;
  const struct hang *hang;
  struct hang_story *story;
};

static struct buffer *begin_sentence(const struct teller *teller) {
  return &teller->story->sentences[teller->story->count++].text;
}

/* The lines belong at the present end of the sentence. */
static void set_place(const struct teller *teller, struct hang_place place) {
  struct story_sentence *sentence = &teller->story->sentences[teller->story->count - 1];
  sentence->place = place;
  sentence->place_offset = sentence->text.size;
}

/* A hang within one process needs no pids. */
static void add_thread(const struct teller *teller, struct buffer *text, struct wait_party party) {
  bool is_main = party.process != 0 && teller->analysis->roles.processes[party.process].is_main;
  word_party(text, teller->analysis, is_main && teller->hang->process_count == 1 ? party.thread : 0,
             &party);
}

static void add_waiting_thread(const struct teller *teller, struct buffer *text,
                               const struct profile_wait *wait) {
  uint32_t process = profile_thread(teller->profile, wait->thread)->process;
  add_thread(teller, text, (struct wait_party){.process = process, .thread = wait->thread});
}

static void add_caller(struct buffer *text, const struct analysis *analysis,
                       const struct hang_place *place) {
  const struct profile *profile = analysis->profile;
  const struct profile_stack *inner = profile_stack(profile, place->frames[0]);
  const struct profile_stack *outer = profile_stack(profile, place->frames[1]);
  buffer_add_text(text, " (called from ");
  if (profile_function(profile, inner->function)->file ==
      profile_function(profile, outer->function)->file) {
    buffer_format(text, "line %" PRIu32, outer->line);
  } else {
    word_frame_place(text, analysis, place->frames[1]);
  }
  buffer_add_text(text, ")");
}

static void add_taking(const struct teller *teller, struct buffer *text, struct hang_taking taken) {
  if (taken.function != 0) {
    buffer_add_text(text, taken.is_inferred ? ", probably taken at " : ", taken at ");
    phrase_place(text, teller->analysis, taken.function, taken.line);
  }
}

/* Such as "was killed by SIGKILL" or "exited with status 3". */
static void add_ending(const struct teller *teller, struct buffer *text, uint32_t id) {
  const struct profile_process *process = profile_process(teller->profile, id);
  char death[MEMORY_DEATH_TEXT_BYTES];
  if (process_death_describe(process->memory.death, death)) {
    buffer_format(text, "was %s", death);
  } else if (process->has_exit_status) {
    buffer_format(text, "exited with status %" PRIu32, process->exit_status);
  } else {
    buffer_add_text(text, "ended");
  }
}

static void add_holder(const struct teller *teller, struct buffer *text,
                       const struct hang_step *step) {
  enum hang_cause cause = teller->hang->cause;
  if (step->other.thread == step->wait->thread) {
    buffer_add_text(text, "it holds itself");
    return;
  }
  add_thread(teller, text, step->other);
  if (cause == HANG_FORKED_LOCK) {
    uint32_t child = profile_thread(teller->profile, step->wait->thread)->process;
    buffer_add_text(text, " held during the fork");
    if (teller->analysis->launches[child].frame != 0) {
      buffer_add_text(text, " at ");
      phrase_launch(text, teller->analysis, child);
    }
  } else if (cause != HANG_DEAD_HOLDER) {
    buffer_add_text(text, " holds");
  } else if (profile_process(teller->profile, step->other.process)->end_unix_us <
             teller->hang->until_unix_us - HANG_LEAST_US) {
    buffer_add_text(text, " held when it ");
    add_ending(teller, text, step->other.process);
  } else {
    buffer_add_text(text, " held when it ended");
  }
}

static void add_target(const struct teller *teller, struct buffer *text,
                       const struct hang_step *step) {
  struct profile_wait named = *step->wait;
  named.kind = step->is_for_queue ? TARGET_QUEUE : named.kind;
  word_wait_target(text, teller->analysis, &named);
}

static void add_other_side(const struct teller *teller, struct buffer *text,
                           const struct hang_step *step) {
  const struct profile_wait *wait = step->wait;
  if (wait->kind == TARGET_CHILD || wait->kind == TARGET_THREAD) {
    bool is_own = step->other.process == profile_thread(teller->profile, wait->thread)->process;
    buffer_add_text(text, "for ");
    if (is_own) {
      word_party(text, teller->analysis, wait->thread, &step->other);
    } else {
      add_thread(teller, text, step->other);
    }
    buffer_add_text(text, " to end");
  } else if (wait->kind == TARGET_FUTURE) {
    buffer_add_text(text, teller->hang->cause == HANG_SAME_POOL
                              ? "for another task of its pool"
                              : "for a task, and every busy worker of the pool is stuck");
  } else if (wait_has_unknown_local_holder(wait)) {
    buffer_add_text(text, "for a lock whose holder is unknown");
  } else if (target_is_held(wait->kind) || step->other.tid != 0) {
    if (wait->kind == TARGET_LOCK) {
      buffer_add_text(text, "for the lock");
    } else {
      word_wait_target(text, teller->analysis, wait);
    }
    buffer_add_text(text, target_is_held(wait->kind) ? " that " : ", whose lock ");
    add_holder(teller, text, step);
    add_taking(teller, text, step->taken);
  } else {
    add_target(teller, text, step);
    buffer_add_text(text, " that ");
    add_thread(teller, text, step->other);
    buffer_add_text(text,
                    (wait->flags & WAIT_WANTS_ROOM) != 0 ? " does not read" : " does not feed");
  }
}

static void tell_steps(const struct teller *teller) {
  const struct hang *hang = teller->hang;
  for (size_t i = 0; i < hang->step_count && i < STORY_MAX_STEPS; i++) {
    struct buffer *text = begin_sentence(teller);
    add_waiting_thread(teller, text, hang->steps[i].wait);
    set_place(teller, hang->steps[i].place);
    buffer_add_text(text, " waits ");
    add_other_side(teller, text, &hang->steps[i]);
    buffer_add_text(text, ".");
  }
  if (hang->step_count > STORY_MAX_STEPS) {
    buffer_format(begin_sentence(teller), "%zu more are part of it.",
                  hang->step_count - STORY_MAX_STEPS);
  }
}

static void tell_loss(const struct teller *teller) {
  const struct hang *hang = teller->hang;
  const struct roles *roles = &teller->analysis->roles;
  const struct profile_process *worker = profile_process(teller->profile, hang->worker);
  struct buffer *text = begin_sentence(teller);
  word_process(text, teller->analysis, hang->worker);
  buffer_add_text(text, " (");
  buffer_add(text, roles_name(roles, roles->processes[hang->worker].role));
  buffer_add_text(text, ") ");
  add_ending(teller, text, hang->worker);
  if (worker->end_call.caller != 0 && worker->end_call.caller != hang->worker) {
    buffer_add_text(text, " from ");
    word_process(text, teller->analysis, worker->end_call.caller);
  }
  if (!hang->is_place_exact && worker->memory.death.signal != 0) {
    deaths_add_size(text, teller->analysis, hang->worker);
  }
  if (hang->place.frames[0] != 0) {
    buffer_add_text(text, hang->is_place_exact ? " in a task" : ". It was last seen in a task");
    set_place(teller, hang->place);
  }
  buffer_add_text(text, ".");
  struct buffer holding = {0};
  deaths_add_holding(&holding, teller->analysis, hang->worker);
  if (holding.size > 0) {
    buffer_add_text(begin_sentence(teller), holding.data + strlen(" "));
  }
  text->has_failed |= holding.has_failed;
  buffer_free(&holding);
}

static void tell_waiters(const struct teller *teller) {
  const struct hang *hang = teller->hang;
  if (hang->waiter_count == 0) {
    return;
  }
  struct buffer *text = begin_sentence(teller);
  add_waiting_thread(teller, text, hang->waiter.wait);
  set_place(teller, hang->waiter.place);
  if (hang->cause != HANG_LOST_WORKER) {
    buffer_add_text(text, " is stuck behind this");
  } else if (hang->waiter.wait->kind == TARGET_FUTURE) {
    buffer_add_text(text, " still waits for the result");
  } else {
    buffer_add_text(text, " still waits ");
    add_target(teller, text, &hang->waiter);
  }
  if (hang->waiter_count > 1) {
    buffer_format(text, ", as %s %zu more", hang->waiter_count == 2 ? "is" : "are",
                  hang->waiter_count - 1);
  }
  buffer_add_text(text, ".");
}

static const char *cure_of_loss(const struct teller *teller) {
  const struct hang *hang = teller->hang;
  struct process_death death = profile_process(teller->profile, hang->worker)->memory.death;
  if (death.is_out_of_memory) {
    return "Use fewer workers or smaller tasks. --prof-memory shows which lines hold the memory.";
  }
  if (signal_is_crash(death.signal)) {
    return "Native code crashed. Check what the task gives it, or try another version of its "
           "library.";
  }
  if (hang->is_place_exact || death.signal == 0) {
    return "Raise an Exception instead of ending the worker, so that the error reaches whoever "
           "waits.";
  }
  if (hang->waiter_count == 0) {
    return "Find what sent the signal, such as a limit on memory or time.";
  }
  return hang->waiter.wait->kind == TARGET_FUTURE
             ? "This pool does not notice a lost task. ProcessPoolExecutor raises an error instead."
             : "Wait with a timeout, and check the worker's exitcode in between.";
}

static void tell_title(const struct teller *teller) {
  const struct hang *hang = teller->hang;
  struct buffer *title = &teller->story->title;
  buffer_add_text(title, hang->cause == HANG_LOST_WORKER ? "Lost worker" : "Deadlock");
  if (hang->label != 0) {
    buffer_add_text(title, " in ");
    buffer_add(title, label_name(teller->profile, hang->label));
  }
}

bool hang_story_tell(const struct analysis *analysis, const struct hang *hang,
                     struct hang_story *story) {
  *story = (struct hang_story){0};
  struct teller teller = {analysis, analysis->profile, hang, story};
  bool is_loss = hang->cause == HANG_LOST_WORKER;
  tell_title(&teller);
  (is_loss ? tell_loss : tell_steps)(&teller);
  if (hang->like_count > 0) {
    buffer_format(begin_sentence(&teller), "%zu more %s %s in the same way.", hang->like_count,
                  hang->like_count == 1 ? "is" : "are", is_loss ? "lost" : "stuck");
  }
  tell_waiters(&teller);
  buffer_add_text(begin_sentence(&teller), is_loss ? cure_of_loss(&teller) : cures[hang->cause]);
  bool is_done = !story->title.has_failed;
  for (size_t i = 0; i < story->count; i++) {
    struct buffer *text = &story->sentences[i].text;
    is_done = is_done && !text->has_failed;
    if (text->size > 0) {
      text->data[0] = (char)toupper((unsigned char)text->data[0]);
    }
  }
  return is_done;
}

static void add_sentence(struct buffer *text, const struct analysis *analysis,
                         const struct story_sentence *sentence) {
  struct record_bytes words = buffer_bytes(&sentence->text);
  buffer_add(text, (struct record_bytes){words.data, sentence->place_offset});
  if (sentence->place.frames[0] != 0) {
    buffer_add_text(text, " at ");
    word_frame_place(text, analysis, sentence->place.frames[0]);
  }
  if (sentence->place.frames[1] != 0) {
    add_caller(text, analysis, &sentence->place);
  }
  buffer_add_text(text, words.data + sentence->place_offset);
}

void hang_story_add_paragraph(struct buffer *text, const struct analysis *analysis,
                              const struct hang *hang) {
  struct hang_story story;
  text->has_failed |= !hang_story_tell(analysis, hang, &story);
  if (hang->label != 0) {
    buffer_add(text, buffer_bytes(&story.title));
    buffer_add_text(text, ". ");
  }
  for (size_t i = 0; i < story.count; i++) {
    buffer_add_text(text, i > 0 ? " " : "");
    add_sentence(text, analysis, &story.sentences[i]);
  }
  hang_story_free(&story);
}

void hang_story_free(struct hang_story *story) {
  buffer_free(&story->title);
  for (size_t i = 0; i < story->count; i++) {
    buffer_free(&story->sentences[i].text);
  }
}
