/* The readers, the sink and the stream ask these of a runtime inside the program. A watcher has one
 * thread, reads only its target's memory, and has no timers, timed calls or native frames. */
#include "runtime/attach/search/target_memory.h"
#include "runtime/native/native_sampling.h"
#include "runtime/sources/wait_source.h"
#include "runtime/system/hidden_thread.h"
#include "runtime/system/safe_memory.h"

bool safe_memory_read(void *copy, uintptr_t address, size_t size) {
  return target_memory_read(copy, address, size);
}

bool safe_memory_read_steady(void *copy, uintptr_t address, size_t size) {
  return target_memory_read(copy, address, size);
}

uintptr_t safe_memory_read_word(uintptr_t address) {
  uintptr_t word = 0;
  return target_memory_read(&word, address, sizeof(word)) ? word : 0;
}

bool hidden_thread_is_caller(void) {
  return true;
}

bool hidden_thread_has_own_descriptors(void) {
  return true;
}

struct timed_call wait_source_current_call(const struct sampled_thread *thread) {
  (void)thread;
  return (struct timed_call){0};
}

struct context native_sampling_refine_run(struct native_sampling *native,
                                          struct sampled_thread *thread,
                                          const struct raw_stack *stack, struct context context,
                                          uint64_t time_us) {
  (void)native, (void)thread, (void)stack, (void)time_us;
  return context;
}

struct context native_sampling_refine_call(struct native_sampling *native,
                                           const struct sampled_thread *thread,
                                           const struct raw_stack *stack, struct context context) {
  (void)native, (void)thread, (void)stack;
  return context;
}

struct context native_sampling_refine_blocked(struct native_sampling *native,
                                              const struct sampled_thread *thread,
                                              struct raw_stack *stack, struct context context) {
  (void)native, (void)thread, (void)stack;
  return context;
}
