/* The sockets of the aggregator's network namespace, as the kernel lists them for `ss`. Each
 * protocol is read when one of its sockets is first asked for. A zeroed table is an empty one. */
#ifndef PROFPYTHON_AGGREGATOR_WAITS_LINUX_SOCKET_TABLE_H
#define PROFPYTHON_AGGREGATOR_WAITS_LINUX_SOCKET_TABLE_H

#include "profiler/aggregator/waits/linux/open_files.h"
#include "profiler/descriptors/linux/socket_name.h"
#include "profiler/format/wait_record.h"

enum socket_protocol {
  SOCKET_UNIX,
  SOCKET_TCP,
  SOCKET_UDP,
  SOCKET_PROTOCOL_COUNT,
};

struct socket_list {
  bool is_read;
  struct listed_socket *items; /* By inode. */
  size_t count;
  size_t capacity;
  struct listed_socket *by_ports; /* A copy of TCP's or UDP's items, or NULL. */
};

struct socket_table {
  struct socket_list lists[SOCKET_PROTOCOL_COUNT];
};

struct socket_facts {
  enum target_kind kind;
  char name[SOCKET_NAME_SIZE];
  size_t name_size;
  uint64_t peer_inode; /* 0 if the other end is not on this machine, or is not just one. */
};

/* Zeroed facts for a socket that is not listed. */
struct socket_facts socket_table_describe(struct socket_table *table, const struct open_file *file);

/* Leaves the table empty. */
void socket_table_free(struct socket_table *table);

#endif
