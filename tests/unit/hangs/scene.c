#include "tests/unit/hangs/scene.h"

#include <stdio.h>
#include <stdlib.h>

#include "profiler/report/text/hang_story.h"

static uint64_t process_of(const struct actor *actors, uint64_t thread) {
  return actors[thread - 1].process != 0 ? actors[thread - 1].process : thread;
}

static void add_thread(struct draft *draft, const struct actor *actors, uint64_t thread) {
  const struct actor *actor = &actors[thread - 1];
  if (actor->process == 0) {
    DRAFT_ADD(draft, RECORD_PROCESS,
              .process = {thread > 1,
                          PID(thread),
                          0,
                          thread > 1 ? PROCESS_ORIGIN_FORK : PROCESS_ORIGIN_ROOT,
                          {"python\0app.py", sizeof("python\0app.py")}});
  }
  DRAFT_ADD(draft, RECORD_THREAD,
            .thread = {.owner = process_of(actors, thread), .native_id = PID(thread)});
  if (actor->name != NULL) {
    DRAFT_ADD(draft, RECORD_THREAD_NAME, .thread_name = {thread, record_text(actor->name)});
  }
  if (actor->process == 0 && thread > 1) {
    draft_start_site(draft, thread, add_context(draft, APP("main:1"), 0, 0));
  }
}

static void add_wait(struct draft *draft, const struct actor *actors, uint64_t thread,
                     uint64_t context) {
  const struct actor *actor = &actors[thread - 1];
  uint64_t target = DRAFT_ADD(draft, RECORD_WAIT_TARGET, .wait_target = {actor->kind});
  DRAFT_ADD(draft, RECORD_WAIT,
            .wait = {.thread = thread,
                     .context = context,
                     .target = target,
                     .key = thread,
                     .began_us = SECOND,
                     .ended_us = actor->ended_us,
                     .flags = actor->flags,
                     .outcome = actor->outcome});
  uint64_t values[SCENE_MAX_BLOCKERS * RECORD_BLOCKER_WIDTH] = {0};
  size_t count = 0;
  for (; count < SCENE_MAX_BLOCKERS && actor->processes[count] != 0; count++) {
    values[count * RECORD_BLOCKER_WIDTH] = PID(actor->processes[count]);
  }
  if (actor->holder != 0) {
    values[0] = PID(process_of(actors, actor->holder));
    values[1] = PID(actor->holder);
    values[2] = actor->kind != TARGET_THREAD ? 1 : 0;
    count = 1;
  }
  DRAFT_ADD(draft, RECORD_BLOCKERS,
            .blockers = {.thread = thread,
                         .began_us = SECOND,
                         .is_complete = count > 0,
                         .values = {values, count * RECORD_BLOCKER_WIDTH}});
}

struct draft scene_draft(const struct actor *actors, size_t count) {
  struct draft draft = draft_begin("host", SECOND);
  add_context(&draft, THREAD APP("take:99"), 0, 0);
  for (uint64_t thread = 1; thread <= count; thread++) {
    const struct actor *actor = &actors[thread - 1];
    uint64_t label = actor->label != NULL ? add_label(&draft, 0, actor->label) : 0;
    uint64_t context = add_context(&draft, actor->frames, actor->activity, label);
    add_thread(&draft, actors, thread);
    draft_sample_in(&draft, thread, context, 0, SECOND);
    if (actor->kind != TARGET_UNKNOWN) {
      add_wait(&draft, actors, thread, context);
    }
  }
  DRAFT_ADD(&draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = SCENE_US});
  return draft;
}

void scene_end(struct draft *draft, uint64_t process, uint64_t time_us, uint64_t signal,
               uint64_t status) {
  DRAFT_ADD(draft, RECORD_PROCESS_END,
            .process_end = {process, time_us,
                            signal != 0 ? PROCESS_ENDING_VANISHED : PROCESS_ENDING_EXIT});
  DRAFT_ADD(draft, RECORD_EVENT,
            .event = {.kind = signal != 0 ? EVENT_KILLED : EVENT_EXITED,
                      .process = process,
                      .value = signal != 0 ? signal : status});
}

const char *scene_tell(struct draft draft) {
  static char told[4096];
  struct profile profile = {0};
  struct report_options options = {0};
  struct analysis analysis;
  struct hangs hangs;
  struct buffer text = {0};
  DRAFT_ADD(&draft, RECORD_CHECKPOINT, .checkpoint = {.time_us = SCENE_US});
  assert_int_equal(draft_finish(&draft, &profile), PROFILE_OK);
  assert_true(analysis_build(&analysis, &profile, &options));
  assert_true(hangs_find(&analysis, &hangs));
  for (size_t i = 0; i < hangs.count; i++) {
    hang_story_add_paragraph(&text, &analysis, &hangs.items[i]);
    buffer_add_text(&text, "\n");
  }
  (void)snprintf(told, sizeof(told), "%s", buffer_bytes(&text).data);
  if (hangs.count > 0 && profile.thread_count < 10) {
    assert_views_fit(&profile);
  }
  buffer_free(&text);
  hangs_free(&hangs);
  analysis_free(&analysis);
  profile_free(&profile);
  return told;
}
