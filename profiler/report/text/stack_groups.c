#include "profiler/report/text/stack_groups.h"

#include <ctype.h>
#include <stdlib.h>

#include "profiler/containers/array.h"
#include "profiler/report/text/stack_wording.h"

enum {
  /* Threads with one stack are told apart by what they wait for, if that gives no more groups. */
  MOST_SPLITS = 4
};

struct builder {
  struct stack_groups *groups;
  const struct analysis *analysis;
  bool keeps_all_frames;
  bool has_failed;
  struct credit *credits[CREDIT_MODE_COUNT]; /* Folded, whatever the options say. */
  struct buffer text;
  struct shown_frames frames;
};

static uint32_t intern(struct builder *builder, struct intern_table *table, const void *key,
                       size_t size) {
  uint32_t id = intern_table_add(table, key, size);
  builder->has_failed |= id == 0;
  return id;
}

/* Empties the builder's text. */
static uint32_t intern_text(struct builder *builder) {
  struct record_bytes text = buffer_bytes(&builder->text);
  builder->has_failed |= builder->text.has_failed;
  builder->text.size = 0;
  return intern(builder, &builder->groups->keys, text.data, text.size);
}

static bool is_idle(struct builder *builder, uint32_t process, uint32_t stack) {
  const struct analysis *analysis = builder->analysis;
  unsigned mode = analysis_credit_mode(analysis, process);
  if (builder->credits[mode] == NULL) {
    builder->credits[mode] = credit_assign(analysis->profile, &analysis->code, mode, false);
    builder->has_failed |= builder->credits[mode] == NULL;
  }
  const struct credit *credits = builder->credits[mode];
  return stack == 0 ||
         (credits != NULL && (credits[stack].is_idle || credits[stack].is_in_event_loop));
}

/* Whoever waits to send, or for another to end, still has work in hand. */
static bool may_wait_for_work(struct thread_state state) {
  return state.is_in_wait && (state.wait.flags & WAIT_WANTS_ROOM) == 0 &&
         state.wait.kind != TARGET_THREAD && state.wait.kind != TARGET_CHILD;
}

/* Threads have the same job if their names differ only in their numbers. */
static uint32_t intern_job(struct builder *builder, uint32_t thread) {
  struct record_bytes name =
      thread != 0 ? profile_thread_name(builder->analysis->profile, thread) : record_text("");
  for (size_t i = 0; i < name.size; i++) {
    buffer_add_repeated(&builder->text, name.data[i], isdigit((unsigned char)name.data[i]) ? 0 : 1);
  }
  return intern_text(builder);
}

static void add_member(struct builder *builder, struct stack_member member, uint32_t stack,
                       struct thread_state state) {
  struct stack_groups *groups = builder->groups;
  const struct analysis *analysis = builder->analysis;
  uint32_t role = analysis->roles.processes[member.process].role;
  shown_frames_choose(&builder->frames, analysis, stack,
                      analysis_credit_mode(analysis, member.process), builder->keeps_all_frames);
  member.frames = intern(builder, &groups->frames, builder->frames.items,
                         builder->frames.count * sizeof(*builder->frames.items));
  member.is_idle = (may_wait_for_work(state) || member.kind == MEMBER_TASKS) &&
                   is_idle(builder, member.process, stack);
  word_doing(&builder->text, &groups->states, &member, true);
  member.doing = intern_text(builder);
  word_fate(&builder->text, &groups->states, member.process);
  uint32_t place[] = {member.kind,         role, member.frames, state.kind, state.wait.kind,
                      intern_text(builder)};
  member.place = intern(builder, &groups->keys, place, sizeof(place));
  uint32_t peers[] = {member.kind, role, intern_job(builder, member.thread)};
  member.peers = intern(builder, &groups->keys, peers, sizeof(peers));
  if (array_reserve(&groups->members, &groups->member_capacity, groups->member_count + 1,
                    sizeof(member))) {
    groups->members[groups->member_count++] = member;
  } else {
    builder->has_failed = true;
  }
}

/* Once a run has ended by itself, every thread's last stack is of the same interest. */
static bool shows_ended(const struct builder *builder, uint32_t id) {
  const struct analysis *analysis = builder->analysis;
  const struct thread_states *states = &builder->groups->states;
  const struct profile_thread *thread = profile_thread(analysis->profile, id);
  const struct profile_process *process = profile_process(analysis->profile, thread->process);
  const struct run_ending *ending = &states->endings[process->run];
  const struct profile_process *main = profile_process(analysis->profile, ending->main_process);
  bool is_orderly =
      !ending->goes_on && main->last.phase == LAST_PHASE_ENDED && main->last.has_exited;
  bool is_notable = thread->process == ending->main_process ||
                    thread->process == analysis->options->process ||
                    process_has_failed(states, thread->process);
  return is_orderly || analysis->profile->selection.thread != NULL ||
         (is_notable && process->first_thread == id);
}

static void add_thread(struct builder *builder, uint32_t id) {
  const struct profile *profile = builder->analysis->profile;
  const struct profile_thread *thread = profile_thread(profile, id);
  if (thread->is_left_out || thread->last.phase == LAST_PHASE_UNBORN ||
      (profile->selection.focus != NULL && thread->last.stack == 0)) {
    return;
  }
  struct thread_state state = thread_state_of(&builder->groups->states, id);
  /* Windows starts a thread to handle Ctrl-C. */
  if (state.kind == THREAD_STATE_UNKNOWN && thread->last.stack == 0 && thread->name == 0 &&
      profile_process(profile, thread->process)->last.signal != 0) {
    return;
  }
  if (state.kind == THREAD_STATE_ENDED && (thread->last.stack == 0 || !shows_ended(builder, id))) {
    builder->groups->ended_thread_count++;
    return;
  }
  struct stack_member member = {.process = thread->process, .thread = id, .count = 1};
  add_member(builder, member, thread->last.stack, state);
}

static void add_process(struct builder *builder, uint32_t id) {
  const struct thread_states *states = &builder->groups->states;
  const struct profile_process *process = profile_process(builder->analysis->profile, id);
  if (process->is_left_out || process->last.phase == LAST_PHASE_UNBORN) {
    return;
  }
  bool is_unprofiled = process->kind == PROCESS_KIND_UNPROFILED;
  for (uint32_t thread = process->first_thread; thread != 0 && !is_unprofiled;
       thread = states->next_threads[thread]) {
    add_thread(builder, thread);
  }
  if (states->is_replaced[id] ||
      (process->last.phase == LAST_PHASE_ENDED && thread_states_is_early(states, id))) {
    return;
  }
  if (is_unprofiled) {
    struct stack_member member = {.kind = MEMBER_UNPROFILED, .process = id, .count = 1};
    struct thread_state state = {.kind = process->last.is_stopped ? THREAD_STATE_STOPPED
                                                                  : THREAD_STATE_UNKNOWN};
    add_member(builder, member, 0, state);
  }
  for (size_t i = 0; i < process->last.suspended.count; i++) {
    struct suspended_tasks tasks = process->last.suspended.items[i];
    struct stack_member member = {.kind = MEMBER_TASKS, .process = id, .count = tasks.count};
    if (tasks.stack != 0 && tasks.count > 0) {
      add_member(builder, member, tasks.stack, (struct thread_state){0});
    }
  }
}

static int compare_numbers(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int compare_members(const void *left, const void *right) {
  const struct stack_member *a = left;
  const struct stack_member *b = right;
  if (a->place != b->place) {
    return compare_numbers(a->place, b->place);
  }
  if (a->group != b->group) {
    return compare_numbers(a->group, b->group);
  }
  return a->process != b->process ? compare_numbers(a->process, b->process)
                                  : compare_numbers(a->thread, b->thread);
}

/* Leaves the members of each group next to each other. */
static void split_places(struct stack_groups *groups) {
  struct stack_member *members = groups->members;
  for (size_t i = 0; i < groups->member_count; i++) {
    members[i].group = members[i].doing;
  }
  qsort(members, groups->member_count, sizeof(*members), compare_members);
  for (size_t first = 0, end = 0; first < groups->member_count; first = end) {
    size_t split_count = 0;
    for (; end < groups->member_count && members[end].place == members[first].place; end++) {
      split_count += end == first || members[end].doing != members[end - 1].doing ? 1 : 0;
    }
    for (size_t i = first; split_count > MOST_SPLITS && i < end; i++) {
      members[i].group = 0;
    }
  }
  qsort(members, groups->member_count, sizeof(*members), compare_members);
}

static enum group_rank rank_of(const struct stack_groups *groups, const struct stack_group *group,
                               uint64_t peer_count) {
  const struct analysis *analysis = groups->states.analysis;
  const struct stack_member *member = group->members;
  enum thread_state_kind state = member->thread != 0
                                     ? thread_state_of(&groups->states, member->thread).kind
                                     : THREAD_STATE_UNKNOWN;
  if (analysis->roles.processes[member->process].is_helper) {
    return state == THREAD_STATE_ENDED ? RANK_ENDED : RANK_HELPER;
  }
  if (profile_process(analysis->profile, member->process)->last.is_stopped ||
      process_has_failed(&groups->states, member->process)) {
    return RANK_ALARMING;
  }
  if (state == THREAD_STATE_ENDED) {
    return group->is_main ? RANK_ORDINARY : RANK_ENDED;
  }
  if (member->kind == MEMBER_UNPROFILED) {
    return RANK_UNPROFILED;
  }
  if (member->is_idle) {
    return RANK_IDLE;
  }
  return 2 * group->count < peer_count ? RANK_ODD : RANK_ORDINARY;
}

/* The main thread mostly waits for the others, so it follows those that are as rare. */
static int compare_groups(const void *left, const void *right) {
  const struct stack_group *a = left;
  const struct stack_group *b = right;
  if (a->rank != b->rank) {
    return compare_numbers(a->rank, b->rank);
  }
  if (a->count != b->count) {
    return compare_numbers(a->count, b->count);
  }
  return a->is_main != b->is_main ? compare_numbers(a->is_main, b->is_main)
                                  : compare_members(a->members, b->members);
}

static void make_groups(struct stack_groups *groups, uint64_t *peer_counts) {
  const struct profile *profile = groups->states.analysis->profile;
  struct stack_group *group = NULL;
  for (size_t i = 0; i < groups->member_count; i++) {
    const struct stack_member *member = &groups->members[i];
    if (group == NULL || member->place != member[-1].place || member->group != member[-1].group) {
      const struct profile_process *process = profile_process(profile, member->process);
      group = &groups->items[groups->count++];
      group->members = member;
      group->does_alike = member->group != 0;
      group->is_main = groups->states.endings[process->run].main_process == member->process &&
                       member->thread != 0 && member->thread == process->first_thread;
    }
    group->member_count++;
    group->count += member->count;
    peer_counts[member->peers] += member->count;
  }
  for (group = groups->items; group < groups->items + groups->count; group++) {
    group->rank = rank_of(groups, group, peer_counts[group->members->peers]);
  }
  qsort(groups->items, groups->count, sizeof(*groups->items), compare_groups);
}

static bool gather_members(struct stack_groups *groups, bool keeps_all_frames) {
  const struct analysis *analysis = groups->states.analysis;
  struct builder *builder = calloc(1, sizeof(*builder));
  if (builder == NULL) {
    return false;
  }
  builder->groups = groups;
  builder->analysis = analysis;
  builder->keeps_all_frames = keeps_all_frames;
  for (uint32_t id = 1; id <= analysis->profile->process_count && !builder->has_failed; id++) {
    if (process_is_chosen(id, analysis->options->process)) {
      add_process(builder, id);
    }
  }
  bool is_done = !builder->has_failed;
  for (unsigned mode = 0; mode < CREDIT_MODE_COUNT; mode++) {
    free(builder->credits[mode]);
  }
  buffer_free(&builder->text);
  free(builder);
  return is_done;
}

bool stack_groups_build(struct stack_groups *groups, const struct analysis *analysis,
                        bool keeps_all_frames) {
  *groups = (struct stack_groups){0};
  if (!thread_states_build(&groups->states, analysis) ||
      !gather_members(groups, keeps_all_frames)) {
    return false;
  }
  uint64_t *peer_counts = calloc((size_t)groups->keys.count + 1, sizeof(*peer_counts));
  groups->items = calloc(groups->member_count + 1, sizeof(*groups->items));
  bool has_memory = peer_counts != NULL && groups->items != NULL;
  if (has_memory && groups->member_count > 0) {
    split_places(groups);
    make_groups(groups, peer_counts);
  }
  free(peer_counts);
  return has_memory;
}

const struct shown_frame *stack_group_frames(const struct stack_groups *groups,
                                             const struct stack_group *group, size_t *count) {
  size_t size = 0;
  const struct shown_frame *frames =
      intern_table_key(&groups->frames, group->members->frames, &size);
  *count = size / sizeof(*frames);
  return frames;
}

void stack_groups_free(struct stack_groups *groups) {
  thread_states_free(&groups->states);
  free(groups->items);
  free(groups->members);
  intern_table_free(&groups->frames);
  intern_table_free(&groups->keys);
}
