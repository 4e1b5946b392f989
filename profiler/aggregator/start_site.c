#include "profiler/aggregator/start_site.h"

#include "profiler/aggregator/family.h"
#include "profiler/system/clock.h"

enum {
  BIRTH_SLACK_US = 20 * US_PER_MS
};

static void write_site(struct member *child, uint32_t context) {
  child->sites.context = context;
  if (child->sites.process != 0 && context != 0) {
    struct record_event event = {.kind = EVENT_STARTED,
                                 .time_us = child->program.start_us,
                                 .process = child->sites.process,
                                 .context = context};
    profile_writer_add_event(child->program.catalog->writer, event);
  }
}

/* The child that a record without a pid may be late for, or NULL. One that has a site may have got
 * that of an earlier child, too brief to be seen, unless the parent has reported since its birth.
 */
static struct member *find_unnamed(const struct family *family, const struct member *parent) {
  uint32_t pid = parent->sites.unnamed_pid;
  struct member *child = pid != 0 ? family_find(family, pid) : NULL;
  if (child == NULL || child->starter_id != 0 || child->program.id == 0) {
    return NULL;
  }
  bool is_recent = parent->program.last_seen_us <= child->program.start_us + BIRTH_SLACK_US;
  return child->sites.context == 0 || is_recent ? child : NULL;
}

static void take_unnamed(struct family *family, struct member *parent, uint32_t context) {
  struct member *child = find_unnamed(family, parent);
  if (child != NULL && (child->sites.context == 0 ||
                        (!program_has_exited(&child->program) && !family_member_is_gone(child)))) {
    write_site(child, context);
    return;
  }
  parent->sites.spare_context = context;
  parent->sites.is_spare_undated = child != NULL;
  parent->program.catalog->writer->unseen_children++;
}

void start_site_date(struct family *family, struct member *parent, uint64_t time_us) {
  struct member *child = parent->sites.is_spare_undated ? find_unnamed(family, parent) : NULL;
  parent->sites.is_spare_undated = false;
  if (child != NULL && time_us <= child->program.last_seen_us) {
    write_site(child, parent->sites.spare_context);
    parent->sites.spare_context = 0;
  }
}

void start_site_take(struct family *family, struct member *parent, uint32_t pid, uint32_t context) {
  if (pid == 0) {
    take_unnamed(family, parent, context);
    return;
  }
  struct member *child = family_identify(family, pid, 0);
  if (child == NULL) {
    return;
  }
  if (child->sites.process == 0 && !child->sites.is_counted) {
    child->sites.is_counted = true;
    parent->program.catalog->writer->unseen_children++;
  }
  child->starter_id = parent->program.id;
  if (context != 0 && context != child->sites.context) {
    write_site(child, context);
  }
}

void start_site_enter(struct family *family, struct member *child, uint32_t parent_pid) {
  struct profile_writer *writer = child->program.catalog->writer;
  struct member *parent = family_find(family, parent_pid);
  child->sites.process = child->program.id;
  if (child->sites.is_counted) {
    child->sites.is_counted = false;
    writer->unseen_children--;
  }
  if (child->starter_id == 0 && parent != NULL) {
    writer->unseen_children -= parent->sites.spare_context != 0 ? 1 : 0;
    child->sites.context = parent->sites.spare_context;
    parent->sites.spare_context = 0;
    parent->sites.is_spare_undated = false;
    parent->sites.unnamed_pid = child->pid;
  }
  write_site(child, child->sites.context);
}
