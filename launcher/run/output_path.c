#include "launcher/run/output_path.h"

#include <stdio.h>

#include "profiler/system/clock.h"
#include "profiler/system/profile_file.h"

enum {
  PART_SIZE = 64,
  NAME_SIZE = 4 * PART_SIZE,
  S_PER_MINUTE = 60,
  S_PER_HOUR = 60 * S_PER_MINUTE,
  S_PER_DAY = 24 * S_PER_HOUR,
  EPOCH_YEAR = 1970,
  MONTHS_PER_YEAR = 12,
};

static unsigned days_in_month(unsigned year, unsigned month) {
  static const unsigned days[MONTHS_PER_YEAR] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  bool is_leap_year = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return days[month] + (month == 1 && is_leap_year);
}

/* Avoids gmtime, which would load the time zone before the program has had a chance to set TZ. */
static void format_utc(char text[PART_SIZE], uint64_t unix_s) {
  unsigned day = (unsigned)(unix_s / S_PER_DAY);
  unsigned second = (unsigned)(unix_s % S_PER_DAY);
  unsigned year = EPOCH_YEAR;
  unsigned month = 0;
  while (day >= days_in_month(year, month)) {
    day -= days_in_month(year, month);
    month = (month + 1) % MONTHS_PER_YEAR;
    year += month == 0;
  }
  (void)snprintf(text, PART_SIZE, "%04u%02u%02uT%02u%02u%02uZ", year, month + 1, day + 1,
                 second / S_PER_HOUR, second % S_PER_HOUR / S_PER_MINUTE, second % S_PER_MINUTE);
}

/* Keeps only what needs no quoting in a shell. */
static void copy_plain(char part[PART_SIZE], struct record_bytes text) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  size_t length = text.size < PART_SIZE ? text.size : PART_SIZE - 1;
  memcpy(part, text.data, length);
  part[length] = '\0';
  for (part += strspn(part, plain); *part != '\0'; part += strspn(part, plain)) {
    *part = '_';
  }
}

static void make_name(char name[NAME_SIZE], const char *program, const struct record_header *header,
                      uint32_t pid) {
  char time[PART_SIZE];
  char stem[PART_SIZE];
  char host[PART_SIZE];
  struct record_bytes file = record_text(path_last_part(program));
  if (file.size > strlen(".py") && strcmp(file.data + file.size - strlen(".py"), ".py") == 0) {
    file.size -= strlen(".py");
  }
  format_utc(time, header->started_unix_us / US_PER_S);
  copy_plain(stem, file);
  copy_plain(host, header->host);
  (void)snprintf(name, NAME_SIZE, "%s-%s-%s-%u" PROFILE_EXTENSION, time, stem, host, pid);
}

void output_path_choose(struct output_path *path, const char *output, const char *program,
                        const struct record_header *header, uint32_t pid) {
  char name[NAME_SIZE];
  make_name(name, program, header, pid);
  if (output == NULL) {
    path->shown[0] = '\0';
    path_absolute(path->absolute, PROFILE_DEFAULT_FOLDER);
    path_join(path->absolute, path->absolute, name);
    return;
  }
  if (*path_last_part(output) == '\0') {
    path_make_folders(output);
  }
  if (*path_last_part(output) == '\0' || path_is_folder(output)) {
    path_join(path->shown, output, name);
  } else {
    (void)snprintf(path->shown, sizeof(path->shown), "%s", output);
  }
  path_absolute(path->absolute, path->shown);
}
