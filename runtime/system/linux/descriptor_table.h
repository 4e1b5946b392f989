/* Getting rid of inherited descriptors. Allocates nothing. */
#ifndef PROFPYTHON_SYSTEM_LINUX_DESCRIPTOR_TABLE_H
#define PROFPYTHON_SYSTEM_LINUX_DESCRIPTOR_TABLE_H

#include <stdbool.h>

/* Gives the calling thread a table of its own, empty but for `kept` if that is not negative. False
 * if it must go on sharing. */
bool descriptor_table_leave(int kept);

/* Closes `first` and all above it. */
void descriptor_table_close_from(int first);

#endif
