/* `python` may be a batch file or a small program that runs the real interpreter, as with pyenv-win
 * and Scoop. profpython.exe needs that interpreter's DLL, so it asks the wrapper for its path. */
#ifndef PROFPYTHON_LAUNCHER_WINDOWS_WRAPPER_H
#define PROFPYTHON_LAUNCHER_WINDOWS_WRAPPER_H

#include "launcher/plan/interpreter.h"

/* Replaces the program if it is a wrapper. Exits with a message if that gives no answer. */
void wrapper_resolve(struct interpreter *interpreter);

/* How many wrappers above this process are being asked. Each has only started profpython again. */
unsigned wrapper_depth(void);

#endif
