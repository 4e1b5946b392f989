/* Readers cut a thread's samples at a pause, and a sample that spans one would put work on the
 * wrong side. So the thread that asks for it ends its sample there. */
#ifndef PROFPYTHON_MODULE_BOUNDARY_H
#define PROFPYTHON_MODULE_BOUNDARY_H

#include "runtime/sampling/recording.h"

enum boundary {
  BOUNDARY_PAUSE,
  BOUNDARY_RESUME,
  BOUNDARY_MARK, /* What lies on either side may be reported without the other. */
};

/* For the thread itself, with the recording's lock. `stack` is room for a walk. */
void boundary_draw(struct recording *recording, struct sampled_thread *thread,
                   enum boundary boundary, struct thread_moment now, struct raw_stack *stack);

#endif
