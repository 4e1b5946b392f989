/* Reads the context of a timer's signal. For its handler. */
#ifndef PROFPYTHON_SYSTEM_LINUX_INTERRUPTION_H
#define PROFPYTHON_SYSTEM_LINUX_INTERRUPTION_H

#include "runtime/system/interruption.h"

struct interruption interruption_describe(void *context);

#endif
