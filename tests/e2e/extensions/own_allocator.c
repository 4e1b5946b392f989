/* An allocator that reserves address space, as jemalloc and mimalloc do. */
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

enum {
  RESERVE_BYTES = 1 << 30,
  HUGE_PAGE_BYTES = 2 << 20,
};

static char *next_free;

struct block {
  char *start;
  size_t size;
};

/* `is_plain` leaves out all that marks the mapping as a reserve, except its size. */
void reserve(bool is_plain, bool has_huge_pages) {
  int protection = is_plain ? PROT_READ | PROT_WRITE : PROT_NONE;
  next_free = mmap(NULL, RESERVE_BYTES, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(next_free, RESERVE_BYTES, has_huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  mprotect(next_free, RESERVE_BYTES, PROT_READ | PROT_WRITE);
}

char *take(size_t size) {
  char *start = next_free;
  next_free += (size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
  return start;
}

void commit_anew(char *start, size_t size) {
  (void)mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

char *fill(char *start, size_t size) {
  return memset(start, 1, size);
}

static void *fill_block(void *context) {
  const struct block *block = context;
  return fill(block->start, block->size);
}

char *fill_in_thread(char *start, size_t size) {
  struct block block = {start, size};
  pthread_t thread;
  pthread_create(&thread, NULL, fill_block, &block);
  pthread_join(thread, NULL);
  return start;
}

void give_back(char *start, size_t size, bool is_lazy) {
  madvise(start, size, is_lazy ? MADV_FREE : MADV_DONTNEED);
}
