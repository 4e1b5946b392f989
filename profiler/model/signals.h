/* Signals as a profile numbers them, which is as Linux does. */
#ifndef PROFPYTHON_MODEL_SIGNALS_H
#define PROFPYTHON_MODEL_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

enum {
  SIGNAL_HANG_UP = 1,
  SIGNAL_INTERRUPT = 2,
  SIGNAL_ILLEGAL_INSTRUCTION = 4,
  SIGNAL_ABORT = 6,
  SIGNAL_BUS_ERROR = 7,
  SIGNAL_ARITHMETIC_ERROR = 8,
  SIGNAL_KILL = 9,
  SIGNAL_SEGMENTATION_FAULT = 11,
  SIGNAL_BROKEN_PIPE = 13,
  SIGNAL_TERMINATE = 15,
};

static inline bool signal_is_crash(uint32_t signal) {
  return signal == SIGNAL_ILLEGAL_INSTRUCTION || signal == SIGNAL_ABORT ||
         signal == SIGNAL_BUS_ERROR || signal == SIGNAL_ARITHMETIC_ERROR ||
         signal == SIGNAL_SEGMENTATION_FAULT;
}

#endif
