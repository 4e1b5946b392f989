/* A signal does not say whether it was sent to one process or to its whole group. The witness is a
 * second member of the group, which nobody would aim at: what it got too, all got. */
#ifndef PROFPYTHON_LAUNCHER_LINUX_GROUP_WITNESS_H
#define PROFPYTHON_LAUNCHER_LINUX_GROUP_WITNESS_H

#include <stdbool.h>

/* Call it with the signals in question blocked. The witness ends with this process. */
void group_witness_start(void);

/* Ask once for each signal received. False if there is no witness. */
bool group_witness_got(int number);

#endif
