#include "profiler/aggregator/waits/linux/socket_table.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/xattr.h>
#include <unistd.h>

/* These need the C library's headers to come first. */
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>

#include "profiler/containers/array.h"

enum {
  REPLY_BYTES = 32 * 1024,
  PROTOCOL_NAME_SIZE = 32,
  /* Leaves out the connections that have been closed, of which a server has very many. */
  WANTED_STATES = ~(1 << TCP_TIME_WAIT),
};

struct listed_socket {
  uint32_t inode;
  uint32_t peer_inode; /* Of a Unix socket. */
  bool is_listening;
  uint8_t name_size;
  union {
    char name[SOCKET_NAME_SIZE]; /* Of a Unix socket. */
    struct {
      struct socket_endpoint own;
      struct socket_endpoint peer;
    };
  };
};

struct request {
  struct nlmsghdr header;
  union {
    struct unix_diag_req local;
    struct inet_diag_req_v2 internet;
  };
};

static struct listed_socket parse_unix(struct nlmsghdr *header) {
  struct unix_diag_msg *message = NLMSG_DATA(header);
  struct listed_socket listed = {.inode = message->udiag_ino,
                                 .is_listening = message->udiag_state == TCP_LISTEN};
  const char *end = (const char *)header + header->nlmsg_len;
  struct rtattr field;
  for (const char *at = (const char *)(message + 1); at + sizeof(field) <= end;
       at += RTA_ALIGN(field.rta_len)) {
    memcpy(&field, at, sizeof(field));
    if (field.rta_len < sizeof(field) || at + field.rta_len > end) {
      break;
    }
    const char *value = at + sizeof(field);
    size_t size = field.rta_len - sizeof(field);
    if (field.rta_type == UNIX_DIAG_PEER && size == sizeof(listed.peer_inode)) {
      memcpy(&listed.peer_inode, value, size);
    } else if (field.rta_type == UNIX_DIAG_NAME) {
      listed.name_size = (uint8_t)socket_name_of_path(value, size, listed.name);
    }
  }
  return listed;
}

static struct listed_socket parse_internet(struct nlmsghdr *header) {
  const struct inet_diag_msg *message = NLMSG_DATA(header);
  const struct inet_diag_sockid *ends = &message->id;
  return (struct listed_socket){
      .inode = message->idiag_inode,
      .is_listening = message->idiag_state == TCP_LISTEN,
      .own = socket_endpoint_make(message->idiag_family, ends->idiag_src, ends->idiag_sport),
      .peer = socket_endpoint_make(message->idiag_family, ends->idiag_dst, ends->idiag_dport),
  };
}

/* Returns whether more is to come. */
static bool take_reply(struct socket_list *list, int family, char *reply, size_t size) {
  for (size_t offset = 0; offset + NLMSG_HDRLEN <= size;) {
    struct nlmsghdr *header = (void *)(reply + offset);
    if (header->nlmsg_type != SOCK_DIAG_BY_FAMILY || header->nlmsg_len < NLMSG_HDRLEN ||
        header->nlmsg_len > size - offset ||
        !array_reserve(&list->items, &list->capacity, list->count + 1, sizeof(*list->items))) {
      return false;
    }
    list->items[list->count++] = family == AF_UNIX ? parse_unix(header) : parse_internet(header);
    offset += NLMSG_ALIGN(header->nlmsg_len);
  }
  return true;
}

static void read_family(struct socket_list *list, uint8_t family, uint8_t protocol) {
  struct request request = {.header = {.nlmsg_len = sizeof(request),
                                       .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                                       .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP}};
  if (family == AF_UNIX) {
    request.local = (struct unix_diag_req){.sdiag_family = family,
                                           .udiag_states = UINT32_MAX,
                                           .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER};
  } else {
    request.internet = (struct inet_diag_req_v2){.sdiag_family = family,
                                                 .sdiag_protocol = protocol,
                                                 .idiag_states = (uint32_t)WANTED_STATES};
  }
  /* The kernel makes each part of the reply inside the call before, so none has to wait. */
  int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
  if (kernel < 0) {
    return;
  }
  _Alignas(struct nlmsghdr) char reply[REPLY_BYTES];
  for (bool has_more = send(kernel, &request, sizeof(request), 0) > 0; has_more;) {
    ssize_t size = recv(kernel, reply, sizeof(reply), 0);
    has_more = size > 0 && take_reply(list, family, reply, (size_t)size);
  }
  (void)close(kernel);
}

static int compare_inodes(const void *one, const void *other) {
  const struct listed_socket *first = one;
  const struct listed_socket *second = other;
  return (first->inode > second->inode) - (first->inode < second->inode);
}

static uint32_t ports_of(uint16_t own_port, uint16_t peer_port) {
  return (uint32_t)own_port << 16 | peer_port;
}

static int compare_ports(const void *one, const void *other) {
  const struct listed_socket *first = one;
  const struct listed_socket *second = other;
  uint32_t first_ports = ports_of(first->own.port, first->peer.port);
  uint32_t second_ports = ports_of(second->own.port, second->peer.port);
  return (first_ports > second_ports) - (first_ports < second_ports);
}

/* A server may wait for thousands of sockets, too many to search the whole list for each. If memory
 * runs out, the list is left empty. */
static void sort_by_ports(struct socket_list *list) {
  list->by_ports = malloc(list->count * sizeof(*list->items));
  if (list->by_ports == NULL) {
    list->count = 0;
    return;
  }
  memcpy(list->by_ports, list->items, list->count * sizeof(*list->items));
  qsort(list->by_ports, list->count, sizeof(*list->by_ports), compare_ports);
}

static void read_list(struct socket_list *list, enum socket_protocol protocol) {
  list->is_read = true;
  if (protocol == SOCKET_UNIX) {
    read_family(list, AF_UNIX, 0);
  } else {
    uint8_t number = protocol == SOCKET_TCP ? IPPROTO_TCP : IPPROTO_UDP;
    read_family(list, AF_INET, number);
    read_family(list, AF_INET6, number);
  }
  if (list->count > 0) {
    qsort(list->items, list->count, sizeof(*list->items), compare_inodes);
  }
  if (list->count > 0 && protocol != SOCKET_UNIX) {
    sort_by_ports(list);
  }
}

static const struct listed_socket *find(const struct socket_list *list, uint64_t inode) {
  const struct listed_socket wanted = {.inode = (uint32_t)inode};
  return list->count > 0 && inode != 0
             ? bsearch(&wanted, list->items, list->count, sizeof(wanted), compare_inodes)
             : NULL;
}

/* SOCKET_PROTOCOL_COUNT for any other. */
static enum socket_protocol read_protocol(const struct open_file *file) {
  static const char *const prefixes[SOCKET_PROTOCOL_COUNT] = {"UNIX", "TCP", "UDP"};
  char path[PROC_PID_PATH_SIZE];
  char name[PROTOCOL_NAME_SIZE] = "";
  open_file_path(file, "fd", path);
  (void)getxattr(path, "system.sockprotoname", name, sizeof(name) - 1);
  enum socket_protocol protocol = SOCKET_UNIX;
  while (protocol < SOCKET_PROTOCOL_COUNT &&
         strncmp(name, prefixes[protocol], strlen(prefixes[protocol])) != 0) {
    protocol++;
  }
  return protocol;
}

/* Only the server's end of a connection has the name. */
static struct socket_facts describe_unix(const struct socket_list *list,
                                         const struct listed_socket *own) {
  const struct listed_socket *peer = find(list, own->peer_inode);
  const struct listed_socket *named = peer != NULL && peer->name_size > 0 ? peer : own;
  struct socket_facts facts = {.kind = own->is_listening ? TARGET_CLIENTS : TARGET_LOCAL_SOCKET,
                               .name_size = named->name_size,
                               .peer_inode = own->peer_inode};
  memcpy(facts.name, named->name, named->name_size);
  return facts;
}

/* How many sockets come before those with these ports in `by_ports`. */
static size_t count_before(const struct socket_list *list, uint64_t ports) {
  size_t low = 0;
  size_t high = list->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (ports_of(list->by_ports[middle].own.port, list->by_ports[middle].peer.port) < ports) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static bool has_listener(const struct socket_list *list, uint16_t port) {
  uint64_t ports = ports_of(port, 0);
  for (size_t i = count_before(list, ports), end = count_before(list, ports + 1); i < end; i++) {
    if (list->by_ports[i].is_listening) {
      return true;
    }
  }
  return false;
}

static uint32_t find_peer_inode(const struct socket_list *list, const struct listed_socket *own) {
  uint64_t ports = ports_of(own->peer.port, own->own.port);
  for (size_t i = count_before(list, ports), end = count_before(list, ports + 1); i < end; i++) {
    const struct listed_socket *other = &list->by_ports[i];
    if (socket_endpoint_equals(&other->own, &own->peer) &&
        socket_endpoint_equals(&other->peer, &own->own)) {
      return other->inode;
    }
  }
  return 0;
}

static struct socket_facts describe_internet(const struct socket_list *list,
                                             const struct listed_socket *own) {
  bool is_server = own->is_listening || has_listener(list, own->own.port);
  struct socket_facts facts = {.kind = is_server ? TARGET_CLIENTS : TARGET_REMOTE,
                               .peer_inode = own->is_listening ? 0 : find_peer_inode(list, own)};
  if (is_server || own->peer.port != 0) {
    facts.name_size = socket_name_of_endpoint(is_server ? &own->own : &own->peer, facts.name);
  }
  return facts;
}

struct socket_facts socket_table_describe(struct socket_table *table,
                                          const struct open_file *file) {
  enum socket_protocol protocol = read_protocol(file);
  if (protocol == SOCKET_PROTOCOL_COUNT) {
    return (struct socket_facts){0};
  }
  struct socket_list *list = &table->lists[protocol];
  if (!list->is_read) {
    read_list(list, protocol);
  }
  const struct listed_socket *own = find(list, file->identity.inode);
  if (own == NULL) {
    return (struct socket_facts){0};
  }
  return protocol == SOCKET_UNIX ? describe_unix(list, own) : describe_internet(list, own);
}

void socket_table_free(struct socket_table *table) {
  for (size_t i = 0; i < SOCKET_PROTOCOL_COUNT; i++) {
    free(table->lists[i].items);
    free(table->lists[i].by_ports);
  }
  *table = (struct socket_table){0};
}
