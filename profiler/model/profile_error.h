/* Why a profile cannot be read, and the limits past which it is refused. */
#ifndef PROFPYTHON_MODEL_PROFILE_ERROR_H
#define PROFPYTHON_MODEL_PROFILE_ERROR_H

/* docs/profile-format.md states these. That on definitions holds for each file, the
 * others for the merged profile. */
enum {
  PROFILE_MAX_DEFINITIONS = 32000000, /* Of each numbered type of record, with repeats. */
  PROFILE_MAX_FILES = 250000,
  PROFILE_MAX_FUNCTIONS = 2000000,
  PROFILE_MAX_STACKS = 8000000,
  PROFILE_MAX_PROCESSES = 1000000,
  PROFILE_MAX_THREADS = 8000000,
  PROFILE_MAX_STACK_TIMES = 16000000,
  PROFILE_MAX_SOURCE_LINES = 4000000,
  PROFILE_MAX_TEXT_BYTES = 256 * 1024 * 1024,
};

#define PROFILE_ERRORS(X)                                                                          \
  X(PROFILE_OK, "no error")                                                                        \
  X(PROFILE_UNREADABLE, "cannot be read")                                                          \
  X(PROFILE_NO_MEMORY, "not enough memory to read it")                                             \
  X(PROFILE_FOREIGN, "not a profpython profile")                                                   \
  X(PROFILE_NEWER, "written in a newer version of the format; upgrade profpython to read it")      \
  X(PROFILE_BAD_RECORD, "damaged: a record is malformed")                                          \
  X(PROFILE_BAD_ORDER, "damaged: a record is out of place")                                        \
  X(PROFILE_BAD_REFERENCE, "damaged: a record refers to one that does not exist")                  \
  X(PROFILE_BAD_CHECKSUM, "damaged: a checksum does not match")                                    \
  X(PROFILE_BAD_NUMBER, "damaged: a number or a sum is impossibly large")                          \
  X(PROFILE_RECORD_TOO_LARGE, "damaged: a record is over the size limit")                          \
  X(PROFILE_STACK_TOO_DEEP, "over the limit on the depth of a stack")                              \
  X(PROFILE_TOO_MANY_DEFINITIONS, "over the limit on definitions")                                 \
  X(PROFILE_TOO_MANY_FILES, "over the limit on source files")                                      \
  X(PROFILE_TOO_MANY_FUNCTIONS, "over the limit on functions")                                     \
  X(PROFILE_TOO_MANY_STACKS, "over the limit on stacks")                                           \
  X(PROFILE_TOO_MANY_PROCESSES, "over the limit on processes")                                     \
  X(PROFILE_TOO_MANY_THREADS, "over the limit on threads")                                         \
  X(PROFILE_TOO_MANY_SOURCE_LINES, "over the limit on source lines")                               \
  X(PROFILE_TOO_MUCH_TEXT, "over the limit on names and source text")

enum profile_error {
#define PROFILE_ERROR_NAME(name, message) name,
  PROFILE_ERRORS(PROFILE_ERROR_NAME)
#undef PROFILE_ERROR_NAME
};

/* Reads well after a file's name and a colon. */
const char *profile_error_message(enum profile_error error);

#endif
