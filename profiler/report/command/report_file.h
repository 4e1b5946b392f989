/* A report's file: who may read it, and its removal if the command is interrupted. */
#ifndef PROFPYTHON_REPORT_COMMAND_REPORT_FILE_H
#define PROFPYTHON_REPORT_COMMAND_REPORT_FILE_H

enum {
  REPORT_FILE_PRIVATE = 0600,
  REPORT_FILE_PUBLIC = 0666,
};

/* Makes a new file for writing, or gives a negative libuv code. On Windows, where a mode says
 * nothing of other users, only this user can ever open it. */
int report_file_create(const char *path, int mode);

/* Takes all but `mode` away from an open file, where the system lets it. */
void report_file_restrict(int descriptor, int mode);

/* Until the next call, a signal that ends the command first removes this file. NULL for none. */
void report_file_remove_on_signal(const char *path);

#endif
