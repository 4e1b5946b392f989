#include "profiler/report/text/parts.h"

#include "profiler/report/text/phrases.h"

enum {
  NEARLY_ALL_DIVISOR = 10, /* The rest is less than the sum over this. */
  SLIGHT_DIVISOR = 50,
};

static void add_part(struct parts *parts, const char *name, uint64_t amount) {
  parts->items[parts->count++] = (struct part){name, amount};
  parts->sum += amount;
}

/* Text tells stopped time apart from other blocked time. */
static uint64_t shown_amount(const struct amounts *amounts, enum measure measure) {
  return amounts->of[measure] - (measure == MEASURE_BLOCKED ? amounts->of[MEASURE_STOPPED] : 0);
}

static void add_waits_of_threads(struct parts *parts, const struct amounts *amounts) {
  add_part(parts, "blocked", shown_amount(amounts, MEASURE_BLOCKED));
  add_part(parts, "stopped", amounts->of[MEASURE_STOPPED]);
  add_part(parts, "GIL", amounts->of[MEASURE_GIL_WAIT]);
  add_part(parts, "no core", amounts->of[MEASURE_CORE_WAIT]);
}

struct parts parts_of(enum measure measure, const struct amounts *amounts) {
  const uint64_t *of = amounts->of;
  struct parts parts = {0};
  if (measure == MEASURE_CPU) {
    add_part(&parts, "Python", of[MEASURE_PYTHON]);
    add_part(&parts, "built-in", of[MEASURE_BUILTIN]);
    add_part(&parts, "native", of[MEASURE_NATIVE] - of[MEASURE_BUILTIN]);
    add_part(&parts, "system", of[MEASURE_SYSTEM]);
    add_part(&parts, "GC", of[MEASURE_GC]);
    add_part(&parts, "unknown", of[MEASURE_UNKNOWN]);
  } else if (measure == MEASURE_WALL) {
    add_part(&parts, "CPU", parts_of(MEASURE_CPU, amounts).sum);
    add_waits_of_threads(&parts, amounts);
  } else if (measure_is_in_bytes(measure)) {
    uint64_t native = of[MEASURE_NATIVE_ALLOCATED + (measure - MEASURE_ALLOCATED)];
    add_part(&parts, "Python", of[measure] - native);
    add_part(&parts, "native", native);
  }
  return parts;
}

struct parts parts_of_waiting(const struct amounts *amounts) {
  struct parts parts = {0};
  add_part(&parts, "await", amounts->of[MEASURE_AWAIT]);
  add_waits_of_threads(&parts, amounts);
  return parts;
}

static struct part *find_largest(struct parts *parts) {
  struct part *largest = &parts->items[0];
  for (size_t i = 1; i < parts->count; i++) {
    largest = parts->items[i].amount > largest->amount ? &parts->items[i] : largest;
  }
  return largest;
}

void parts_add_largest(struct buffer *text, struct parts parts) {
  if (parts.sum == 0) {
    return;
  }
  const struct part *largest = find_largest(&parts);
  if (parts.sum - largest->amount > parts.sum / NEARLY_ALL_DIVISOR) {
    phrase_share(text, largest->amount, parts.sum);
    buffer_add_text(text, " ");
  }
  buffer_add_text(text, largest->name);
}

void parts_add_split(struct buffer *text, enum measure measure, const struct amounts *amounts) {
  struct parts parts = parts_of(measure, amounts);
  for (size_t i = 0; i < parts.count; i++) {
    struct part *largest = find_largest(&parts);
    if (largest->amount <= parts.sum / SLIGHT_DIVISOR) {
      return;
    }
    buffer_add_text(text, i > 0 ? ", " : "");
    phrase_share(text, largest->amount, parts.sum);
    buffer_format(text, " %s", largest->name);
    largest->amount = 0;
  }
}

struct clause {
  enum measure measure;
  const char *words; /* They follow its amount. */
};

void parts_add_guess(struct buffer *text, enum measure measure, const struct amounts *amounts) {
  uint64_t guessed_us =
      amounts->of[measure == MEASURE_CPU ? MEASURE_GUESSED_CPU : MEASURE_GUESSED_WALL];
  if (!measure_is_threads_time(measure) ||
      guessed_us <= amounts->of[measure] / NEARLY_ALL_DIVISOR) {
    return;
  }
  phrase_share(text, guessed_us, amounts->of[measure]);
  buffer_format(text, " of its %s is a guess", phrase_measure(measure));
}

void parts_add_memory(struct buffer *text, const struct amounts *amounts) {
  static const struct clause clauses[] = {
      {MEASURE_PEAK, " at the peak"},
      {MEASURE_LIVE, " at the end"},
  };
  if (amounts->of[MEASURE_ALLOCATED] == 0) {
    return;
  }
  buffer_add_text(text, "allocated ");
  phrase_bytes(text, amounts->of[MEASURE_ALLOCATED]);
  buffer_add_text(text, " (");
  parts_add_largest(text, parts_of(MEASURE_ALLOCATED, amounts));
  buffer_add_text(text, ")");
  const char *separator = "; held ";
  for (size_t i = 0; i < sizeof(clauses) / sizeof(*clauses); i++) {
    if (amounts->of[clauses[i].measure] > 0) {
      buffer_add_text(text, separator);
      phrase_bytes(text, amounts->of[clauses[i].measure]);
      buffer_add_text(text, clauses[i].words);
      separator = ", ";
    }
  }
}

void parts_add_leak(struct buffer *text, const struct amounts *amounts) {
  if (amounts->leak_bytes_per_s == 0) {
    return;
  }
  buffer_add_text(text, "likely leak: growing by ");
  phrase_bytes(text, amounts->leak_bytes_per_s);
  buffer_add_text(text, "/s");
}
