/* open_wait_source.h for a watcher. Windows does not say what another process's thread waits for.
 */
#include "runtime/sources/open_wait_source.h"

void open_wait_source_check(struct sink *sink, struct sampled_thread *thread, uint64_t now_us) {
  (void)sink, (void)thread, (void)now_us;
}
