/* Asks the system why a process could not be opened. Each writes one line, with cause and cure. */
#ifndef PROFPYTHON_ATTACH_SEARCH_TARGET_OBSTACLE_H
#define PROFPYTHON_ATTACH_SEARCH_TARGET_OBSTACLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False if the number names nothing at all. */
bool target_obstacle_explain_absence(uint32_t pid, char *text, size_t size);

void target_obstacle_explain_refusal(uint32_t pid, char *text, size_t size);

#endif
