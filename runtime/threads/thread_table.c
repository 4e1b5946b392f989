#include "runtime/threads/thread_table.h"

struct sampled_thread *thread_table_reserve(struct thread_table *table) {
  while (table->first_free < table->slot_count &&
         table->threads[table->first_free].phase != THREAD_FREE) {
    table->first_free++;
  }
  if (table->first_free == CPU_TIMER_MAX_SLOTS) {
    return NULL;
  }
  if (table->first_free == table->slot_count) {
    table->slot_count++;
  }
  struct sampled_thread *thread = &table->threads[table->first_free];
  *thread = (struct sampled_thread){.phase = THREAD_RESERVED, .slot = table->first_free};
  table->running_count++;
  return thread;
}

void thread_table_release(struct thread_table *table, struct sampled_thread *thread) {
  thread->phase = THREAD_FREE;
  if (thread->slot < table->first_free) {
    table->first_free = thread->slot;
  }
  while (table->slot_count > 0 && table->threads[table->slot_count - 1].phase == THREAD_FREE) {
    table->slot_count--;
  }
}
