/* A signal does not say whether it was sent to one process or to its whole group. The witness is a
 * second process in the group, which nobody would signal by itself. If it got the signal too, so
 * did the whole group. */
#ifndef PROFPYTHON_HANDOFF_LINUX_GROUP_WITNESS_H
#define PROFPYTHON_HANDOFF_LINUX_GROUP_WITNESS_H

#include <stdbool.h>

/* Call it with the signals in question blocked. The witness ends with this process. */
void group_witness_start(void);

/* Whether the witness got this signal. Ask once for each signal received. False if there is no
 * witness. */
bool group_witness_got(int number);

#endif
