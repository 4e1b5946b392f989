/* Windows names no library: it has no native frames, and its pools stay `[native thread]`. */
#include "runtime/native/loader.h"

void loader_report_new(void (*report)(const struct loaded_library *)) {
  (void)report;
}
