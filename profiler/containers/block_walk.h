/* A visit to every block of heap memory that a structure owns, which either measures the structure
 * or turns a shallow copy of it into a deep one. So a structure lists its blocks only once. It
 * visits an array before the blocks that the array's items own.
 *
 * A zeroed walk only measures. */
#ifndef PROFPYTHON_CONTAINERS_BLOCK_WALK_H
#define PROFPYTHON_CONTAINERS_BLOCK_WALK_H

#include <stdbool.h>
#include <stddef.h>

struct block_walk {
  bool makes_copies;
  bool has_failed;
  size_t size_bytes; /* In use, over all blocks so far. */
  void **copies;
  size_t copy_count;
  size_t copy_capacity;
};

#define BLOCK_WALK_ARRAY(walk, items, count, capacity)                                             \
  block_walk_visit(walk, &(items), (size_t)(count) * sizeof(*(items)),                             \
                   (size_t)(capacity) * sizeof(*(items)))

/* `pointer` is the address of the block's pointer, which may be NULL. */
void block_walk_visit(struct block_walk *walk, void *pointer, size_t used_bytes,
                      size_t capacity_bytes);

/* Ends a walk that makes copies. False if memory ran out: the structure then owns nothing, and must
 * be neither used nor freed. */
bool block_walk_end(struct block_walk *walk);

#endif
