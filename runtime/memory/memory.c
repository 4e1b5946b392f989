#include "runtime/memory/memory.h"

#include "runtime/memory/allocations.h"
#include "runtime/memory/python_hooks.h"
#include "runtime/system/console.h"

static void warn(const struct run_settings *settings, const char *text) {
  if (settings->is_root) {
    console_warn(text, strlen(text));
  }
}

void memory_start(struct sampler *sampler, const struct run_settings *settings) {
  static bool is_hooked;
  if ((settings->features & RUN_FEATURE_MEMORY) == 0) {
    return;
  }
  if (is_hooked) {
    allocations_restart_thread();
    native_hooks_restart();
  }
  if (!heap_start(sampler)) {
    warn(settings, "a limit on memory leaves no room to record this process's allocations");
    return;
  }
  if (!is_hooked) {
    is_hooked = true;
    python_hooks_install();
    if (!native_hooks_install()) {
      warn(settings, "malloc cannot be followed here, so only Python's allocations are recorded");
    }
  }
}
