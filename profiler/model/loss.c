#include "profiler/model/loss.h"

#include <limits.h>

static const struct {
  const char *name;
  const char *text;
} causes[] = {
    [LOSS_UNKNOWN] = {"unknown", "a newer profpython-report can tell why"},
    [LOSS_DISK_FULL] = {"disk_full", "the disk was full, so it stops early"},
    [LOSS_FILE_SIZE_LIMIT] = {"file_size_limit",
                              "it reached the limit on a file's size (ulimit -f), and stops there"},
    [LOSS_WRITE_ERROR] = {"write_error", "a write to it failed, so it stops early"},
    [LOSS_PROFILE_LIMIT] = {"profile_limit",
                            "the run had more processes, threads or stacks than a profile holds"},
    [LOSS_OUT_OF_MEMORY] = {"out_of_memory", "the aggregator ran out of memory"},
    [LOSS_DESCRIPTOR_LIMIT] = {"descriptor_limit",
                               "processes were dropped at the limit on open files (ulimit -n)"},
    [LOSS_BAD_RECORD] = {"bad_record", "the data of a process was damaged, and is cut off there"},
    [LOSS_PIPE_FULL] = {"pipe_full", "samples were dropped while the aggregator fell behind"},
    [LOSS_PROC_UNREADABLE] = {"proc_unreadable", "/proc did not show the run's processes, so their "
                                                 "memory and other programs are missing"},
    [LOSS_THREAD_TABLE_FULL] = {"thread_table_full",
                                "a process had more threads at once than can be sampled"},
    [LOSS_THREAD_LIMIT] = {"thread_limit",
                           "the profiler gave up its threads at the limit on processes "
                           "(ulimit -u, pids.max), so awaits and some waits are missing"},
};

_Static_assert(sizeof(causes) / sizeof(causes[0]) == LOSS_CAUSE_COUNT, "each cause needs a row");
_Static_assert(LOSS_CAUSE_COUNT <= sizeof(loss_set) * CHAR_BIT, "each cause needs a bit");

const char *loss_name(enum loss_cause cause) {
  return causes[cause].name;
}

const char *loss_text(enum loss_cause cause) {
  return causes[cause].text;
}

bool loss_has_hit(const struct profile *profile, uint32_t process, enum loss_cause cause) {
  return (profile_process(profile, process)->losses & loss_set_of(cause)) != 0;
}

bool profile_is_complete(const struct profile *profile) {
  return !profile->is_cut_off && profile->missing_count == 0 && profile->losses == 0;
}
