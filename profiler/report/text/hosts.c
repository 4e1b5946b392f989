#include "profiler/report/text/hosts.h"

#include <stdlib.h>

#include "profiler/report/text/phrases.h"

enum {
  MOST_NAMED_HOSTS = 3
};

struct host_time {
  uint32_t name;
  uint64_t cpu_us;
};

static int compare_names(const void *first, const void *second) {
  uint32_t a = ((const struct host_time *)first)->name;
  uint32_t b = ((const struct host_time *)second)->name;
  return (a > b) - (a < b);
}

static int compare_busiest_first(const void *first, const void *second) {
  uint64_t a = ((const struct host_time *)first)->cpu_us;
  uint64_t b = ((const struct host_time *)second)->cpu_us;
  return a != b ? (a < b) - (a > b) : compare_names(first, second);
}

/* `hosts` is zeroed, and has room for one a run. Returns their count. */
static size_t sum_by_host(const struct profile *profile, struct host_time *hosts) {
  for (size_t i = 0; i < profile->run_count; i++) {
    hosts[i].name = profile->runs[i].host;
  }
  for (uint32_t i = 0; i < profile->process_count; i++) {
    hosts[profile->processes[i].run].cpu_us += profile->processes[i].time.cpu_us;
  }
  qsort(hosts, profile->run_count, sizeof(*hosts), compare_names);
  size_t count = 1;
  for (size_t i = 1; i < profile->run_count; i++) {
    if (hosts[i].name == hosts[count - 1].name) {
      hosts[count - 1].cpu_us += hosts[i].cpu_us;
    } else {
      hosts[count++] = hosts[i];
    }
  }
  qsort(hosts, count, sizeof(*hosts), compare_busiest_first);
  return count;
}

void hosts_write_line(const struct analysis *analysis, struct screen *screen) {
  const struct profile *profile = analysis->profile;
  if (profile->run_count < 2 || analysis->options->process != PROFILE_ALL_PROCESSES) {
    return;
  }
  struct host_time *hosts = calloc(profile->run_count, sizeof(*hosts));
  if (hosts == NULL) {
    screen->output->has_failed = true;
    return;
  }
  size_t count = sum_by_host(profile, hosts);
  if (count > 1) {
    struct buffer text = {0};
    buffer_format(&text, "CPU on %zu hosts:", count);
    for (size_t i = 0; i < count && i < MOST_NAMED_HOSTS; i++) {
      buffer_add_text(&text, i > 0 ? ", " : " ");
      buffer_add(&text, profile_text(profile, hosts[i].name));
      buffer_add_text(&text, " ");
      phrase_time(&text, analysis, hosts[i].cpu_us);
    }
    if (count > MOST_NAMED_HOSTS) {
      buffer_format(&text, " and %zu more", count - MOST_NAMED_HOSTS);
    }
    screen_paragraph(screen, STYLE_PLAIN, &text);
  }
  free(hosts);
}

void hosts_warn_of_missing(const struct analysis *analysis, struct screen *screen) {
  const struct profile *profile = analysis->profile;
  size_t count = profile->missing_count;
  for (size_t i = 0; i < count && i < MOST_NAMED_HOSTS; i++) {
    struct buffer text = {0};
    buffer_add_text(&text, "Work on ");
    buffer_add(&text, profile_text(profile, profile->missing[i].host));
    buffer_add_text(&text, " is missing: ");
    buffer_add(&text, profile_text(profile, profile->missing[i].reason));
    buffer_add_text(&text, ".");
    if (i + 1 == MOST_NAMED_HOSTS && count > MOST_NAMED_HOSTS) {
      buffer_format(&text, " --format=json lists %zu more.", count - MOST_NAMED_HOSTS);
    }
    screen_paragraph(screen, STYLE_WARNING, &text);
  }
}
