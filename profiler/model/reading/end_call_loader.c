#include "profiler/model/reading/end_call_loader.h"

#include "profiler/containers/array.h"
#include "profiler/model/reading/loaded_run.h"
#include "profiler/model/reading/party_index.h"
#include "profiler/model/signals.h"

enum {
  MAX_END_CALLS = 1024 * 1024, /* Later ones are dropped. */
  /* A process that lives on for longer has handled the signal, and ends for another reason. */
  LONGEST_DYING_US = 10 * 1000 * 1000,
};

struct loaded_end_call {
  struct end_call call;
  uint64_t unix_us;
  uint32_t pid; /* 0 for the caller's own. */
  uint32_t signal;
};

enum profile_error end_call_loader_add(struct run_loader *run, const struct record_event *event) {
  struct end_call_loader *loader = &run->end_calls;
  struct stack_time site;
  if (!code_loader_find_context(&run->code, event->context, &site)) {
    return PROFILE_BAD_REFERENCE;
  }
  if (event->id > UINT32_MAX || event->value > UINT32_MAX || event->time_us > PROFILE_MAX_NUMBER) {
    return PROFILE_BAD_NUMBER;
  }
  if (loader->count == MAX_END_CALLS) {
    return PROFILE_OK;
  }
  if (!array_reserve(&loader->calls, &loader->capacity, loader->count + 1,
                     sizeof(*loader->calls))) {
    return PROFILE_NO_MEMORY;
  }
  loader->calls[loader->count++] = (struct loaded_end_call){
      .call = {loaded_run_process_id(run, event->process), site.stack, site.label},
      .unix_us = loaded_run(run)->start_unix_us + event->time_us,
      .pid = (uint32_t)event->id,
      .signal = (uint32_t)event->value,
  };
  return PROFILE_OK;
}

/* A process that handles SIGTERM by exiting was ended by its sender too. */
static bool fits_end(const struct loaded_end_call *loaded, const struct profile_process *process) {
  uint32_t signal = process->memory.death.signal;
  bool is_own = loaded->pid == 0;
  bool has_that_end =
      signal != 0 ? loaded->signal == signal
                  : process->has_exit_status && loaded->signal == (is_own ? 0 : SIGNAL_TERMINATE);
  return has_that_end && (is_own || loaded->unix_us <= process->end_unix_us) &&
         process->end_unix_us <= loaded->unix_us + LONGEST_DYING_US;
}

/* A signal to itself goes before those of others, who may signal it while it dies. Theirs go before
 * its exit, which is then only its answer. */
static void give_call(struct profile *profile, const struct party_index *index,
                      const struct loaded_end_call *loaded) {
  struct wait_party target = {.pid = loaded->pid, .process = loaded->call.caller};
  party_index_complete(index, loaded->call.caller, loaded->unix_us, &target);
  if (target.process == 0) {
    return;
  }
  struct profile_process *process = &profile->processes[target.process - 1];
  bool goes_first = loaded->signal != 0 && (loaded->pid == 0 || process->memory.death.signal == 0);
  if (fits_end(loaded, process) && (process->end_call.caller == 0 || goes_first)) {
    process->end_call = loaded->call;
  }
}

enum profile_error end_call_loader_finish(struct run_loader *run) {
  if (run->end_calls.count == 0) {
    return PROFILE_OK;
  }
  struct party_index index;
  bool is_built = party_index_build(&index, run->profile, loaded_run_process_id(run, 1));
  for (size_t i = 0; is_built && i < run->end_calls.count; i++) {
    give_call(run->profile, &index, &run->end_calls.calls[i]);
  }
  party_index_free(&index);
  return is_built ? PROFILE_OK : PROFILE_NO_MEMORY;
}

/* Whether the call may yet turn out to have ended a process that stays. */
static bool is_of_use(const struct party_index *index, const struct fold *fold,
                      const struct loaded_end_call *loaded) {
  struct wait_party target = {.pid = loaded->pid, .process = loaded->call.caller};
  party_index_complete(index, loaded->call.caller, loaded->unix_us, &target);
  return loaded->unix_us + LONGEST_DYING_US >= fold->before_unix_us ||
         (fold->processes[target.process] != 0 &&
          fits_end(loaded, profile_process(index->profile, target.process)));
}

bool end_call_loader_fold(struct run_loader *run, const struct fold *fold) {
  struct end_call_loader *loader = &run->end_calls;
  struct party_index index;
  bool is_built = party_index_build(&index, run->profile, 1);
  size_t count = 0;
  for (size_t i = 0; is_built && i < loader->count; i++) {
    struct loaded_end_call loaded = loader->calls[i];
    bool has_lost_target = loaded.pid == 0 && fold->processes[loaded.call.caller] == 0;
    if (!has_lost_target && is_of_use(&index, fold, &loaded)) {
      loaded.call.caller = fold->heirs[loaded.call.caller];
      loader->calls[count++] = loaded;
    }
  }
  loader->count = count;
  party_index_free(&index);
  return is_built;
}

void end_call_loader_walk(struct end_call_loader *loader, struct block_walk *walk) {
  BLOCK_WALK_ARRAY(walk, loader->calls, loader->count, loader->capacity);
}
