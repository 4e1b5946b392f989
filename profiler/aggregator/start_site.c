#include "profiler/aggregator/start_site.h"

#include "profiler/aggregator/family.h"
#include "profiler/system/clock.h"

enum {
  BIRTH_SLACK_US = 20 * US_PER_MS
};

static void write_site(struct member *child, uint32_t stack) {
  child->sites.stack = stack;
  if (child->sites.process != 0 && stack != 0) {
    struct record record = {.type = RECORD_START_SITE, .start_site = {child->sites.process, stack}};
    profile_writer_add(child->program.catalog->writer, &record);
  }
}

/* A child that has a site may have got that of an earlier one, too brief to be seen. The record is
 * its own if it still lives, and the parent has yet to report on the time since its birth. */
static bool awaits_site(const struct member *parent, struct member *child) {
  if (child == NULL || child->starter_id != 0) {
    return false;
  }
  return child->sites.stack == 0 ||
         (parent->program.last_seen_us <= child->program.start_us + BIRTH_SLACK_US &&
          !program_has_exited(&child->program) && !family_member_is_gone(child));
}

static void take_unnamed(struct family *family, struct member *parent, uint32_t stack) {
  uint32_t pid = parent->sites.unnamed_pid;
  struct member *child = pid != 0 ? family_find(family, pid) : NULL;
  if (awaits_site(parent, child)) {
    write_site(child, stack);
    return;
  }
  parent->sites.unnamed_pid = 0;
  parent->sites.spare_stack = stack;
  parent->program.catalog->writer->unseen_children++;
}

void start_site_take(struct family *family, struct member *parent, uint32_t pid, uint32_t stack) {
  if (pid == 0) {
    take_unnamed(family, parent, stack);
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
  if (stack != 0 && stack != child->sites.stack) {
    write_site(child, stack);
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
    writer->unseen_children -= parent->sites.spare_stack != 0 ? 1 : 0;
    child->sites.stack = parent->sites.spare_stack;
    parent->sites.spare_stack = 0;
    parent->sites.unnamed_pid = child->pid;
  }
  write_site(child, child->sites.stack);
}
