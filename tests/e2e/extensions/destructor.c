/* A thread's destructor, which overwrites what the thread has left on its stack. */
#include <stdlib.h>

void overwrite_and_allocate(void *unused);

void overwrite_and_allocate(void *unused) {
  (void)unused;
  volatile char area[64 * 1024];
  for (size_t i = 0; i < sizeof(area); i++) {
    area[i] = 'U';
  }
  void *volatile block = malloc(2000000);
  free(block);
}
