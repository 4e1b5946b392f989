/* Records, from outside, the members of a run that send nothing: shells, compilers, other Pythons.
 * It only sees those that are alive when it looks. A reader gets the rest from the kernel's totals,
 * as docs/profile-format.md describes. */
#ifndef PROFPYTHON_AGGREGATOR_CENSUS_H
#define PROFPYTHON_AGGREGATOR_CENSUS_H

#include "profiler/aggregator/family.h"

/* Looks for new members, and at all that live. If `is_thorough` it records even the youngest, and
 * hands all that it knows to the writer. Returns whether another look is due soon. */
bool census_take(struct family *family, struct catalog *catalog, bool is_thorough);

/* Puts the process, and those between it and the nearest program above it, in the profile. Does
 * nothing if there is no such program. */
void census_enter_ancestors(struct family *family, struct catalog *catalog, uint32_t pid);

/* The CPU time that an unprofiled member was seen to use before it became the program of `hello`.
 */
uint64_t census_cpu_before_us(const struct member *member, const struct record_hello *hello);

#endif
