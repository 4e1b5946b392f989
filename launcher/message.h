/* The launcher's one-line messages, on stderr. Call console_remember first. */
#ifndef PROFPYTHON_LAUNCHER_MESSAGE_H
#define PROFPYTHON_LAUNCHER_MESSAGE_H

#ifdef __GNUC__
#define MESSAGE_FORMAT __attribute__((format(printf, 1, 2)))
#else
#define MESSAGE_FORMAT
#endif

enum {
  STATUS_WRONG_USE = 2
};

MESSAGE_FORMAT void message_warn(const char *format, ...);

/* Exits with STATUS_WRONG_USE. */
MESSAGE_FORMAT _Noreturn void message_fail(const char *format, ...);

#endif
