#include "runtime/waits/linux/socket_target.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "profiler/descriptors/linux/socket_name.h"
#include "profiler/system/linux/kernel.h"
#include "runtime/system/safe_memory.h"

enum {
  FIRST_EPHEMERAL_PORT = 32768,
  PORTS_PER_WORD = 64,
};

struct address {
  socklen_t size;
  union {
    sa_family_t family;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
    struct sockaddr_un local;
  };
};

static _Atomic uint64_t listening_ports[(UINT16_MAX + 1) / PORTS_PER_WORD];

static bool read_address(long call, int socket, struct address *address) {
  *address = (struct address){.size = sizeof(address->local)};
  return kernel_call(call, (long)socket, &address->local, &address->size) == 0;
}

static bool read_option(int socket, long option, void *value, socklen_t size) {
  return kernel_call(SYS_getsockopt, (long)socket, (long)SOL_SOCKET, option, value, &size) == 0;
}

static bool is_listening(int socket) {
  int value = 0;
  return read_option(socket, SO_ACCEPTCONN, &value, sizeof(value)) && value != 0;
}

static bool is_internet(const struct address *address) {
  return address->family == AF_INET || address->family == AF_INET6;
}

static struct socket_endpoint endpoint_of(const struct address *address) {
  return address->family == AF_INET
             ? socket_endpoint_make(AF_INET, &address->ipv4.sin_addr, address->ipv4.sin_port)
             : socket_endpoint_make(AF_INET6, &address->ipv6.sin6_addr, address->ipv6.sin6_port);
}

static size_t path_size(const struct address *address) {
  const size_t offset = offsetof(struct sockaddr_un, sun_path);
  size_t size = address->size < sizeof(address->local) ? address->size : sizeof(address->local);
  return size > offset ? size - offset : 0;
}

/* Without an address it has no name. */
static void set_target(struct wait_target *target, enum target_kind kind,
                       const struct address *address) {
  if (target == NULL) {
    return;
  }
  target->kind = kind;
  if (address != NULL && is_internet(address)) {
    struct socket_endpoint endpoint = endpoint_of(address);
    target->name_size = socket_name_of_endpoint(&endpoint, target->name);
  } else if (address != NULL) {
    target->name_size =
        socket_name_of_path(address->local.sun_path, path_size(address), target->name);
  }
}

void socket_target_note_listening(int socket) {
  struct address own;
  if (read_address(SYS_getsockname, socket, &own) && is_internet(&own)) {
    uint16_t port = endpoint_of(&own).port;
    listening_ports[port / PORTS_PER_WORD] |= UINT64_C(1) << port % PORTS_PER_WORD;
  }
}

/* A process may have been given a socket on which another listens. */
static bool is_server(uint16_t own_port, uint16_t peer_port) {
  return (listening_ports[own_port / PORTS_PER_WORD] >> own_port % PORTS_PER_WORD & 1) != 0 ||
         (own_port < FIRST_EPHEMERAL_PORT && peer_port >= FIRST_EPHEMERAL_PORT);
}

static uint64_t hash_endpoint(const struct socket_endpoint *endpoint) {
  return hash_add(hash_bytes(0, endpoint->host, sizeof(endpoint->host)), endpoint->port);
}

static struct flows connect_ends(enum descriptor_reach reach, uint64_t own, uint64_t peer) {
  return (struct flows){reach, wait_target_key(peer, own), wait_target_key(own, peer)};
}

static struct flows read_internet(int socket, const struct address *own,
                                  struct wait_target *target) {
  /* Unlike getpeername, this answers while the connection is being made, and after it was reset. */
  struct address peer = {0};
  if (!read_option(socket, SO_PEERNAME, &peer.local, own->size)) {
    bool awaits_clients = is_listening(socket);
    set_target(target, awaits_clients ? TARGET_CLIENTS : TARGET_REMOTE,
               awaits_clients ? own : NULL);
    return (struct flows){.reach = REACH_NONE};
  }
  struct socket_endpoint own_end = endpoint_of(own);
  struct socket_endpoint peer_end = endpoint_of(&peer);
  bool serves = is_server(own_end.port, peer_end.port);
  set_target(target, serves ? TARGET_CLIENTS : TARGET_REMOTE, serves ? own : &peer);
  return socket_endpoint_is_near(&own_end, &peer_end)
             ? connect_ends(REACH_LOOPBACK, hash_endpoint(&own_end), hash_endpoint(&peer_end))
             : (struct flows){.reach = REACH_NONE};
}

static struct flows flows_of_pair_end(const struct file_identity *identity) {
  return connect_ends(REACH_LOCAL, file_identity_hash(identity), 0);
}

/* Both ends can see the server's path and the client's pid, but not which of that client's
 * connections this is. */
static struct flows read_unix(int socket, const struct file_identity *identity,
                              const struct address *own, struct wait_target *target) {
  struct address peer;
  if (!read_address(SYS_getpeername, socket, &peer)) {
    set_target(target, is_listening(socket) ? TARGET_CLIENTS : TARGET_LOCAL_SOCKET, own);
    return (struct flows){.reach = REACH_NONE};
  }
  bool is_client = path_size(&peer) > 0;
  const struct address *server = is_client ? &peer : own;
  set_target(target, TARGET_LOCAL_SOCKET, server);
  if (path_size(server) == 0) {
    return flows_of_pair_end(identity);
  }
  uint64_t path = hash_bytes(0, server->local.sun_path, path_size(server));
  if (is_client) {
    return connect_ends(REACH_LOCAL, thread_identity_process_id(), path);
  }
  struct ucred client = {0};
  (void)read_option(socket, SO_PEERCRED, &client, sizeof(client));
  return connect_ends(REACH_LOCAL, path, (uint64_t)client.pid);
}

struct flows socket_target_read(int socket, const struct file_identity *identity,
                                struct wait_target *target) {
  struct address own;
  (void)read_address(SYS_getsockname, socket, &own);
  if (own.family == AF_UNIX) {
    return read_unix(socket, identity, &own, target);
  }
  return is_internet(&own) ? read_internet(socket, &own, target)
                           : (struct flows){.reach = REACH_NONE};
}

void socket_target_name_address(uintptr_t address, size_t size, struct wait_target *target) {
  struct address peer = {0};
  peer.size = (socklen_t)(size < sizeof(peer.local) ? size : sizeof(peer.local));
  if (safe_memory_read(&peer.local, address, peer.size) &&
      (is_internet(&peer) || peer.family == AF_UNIX)) {
    set_target(target, peer.family == AF_UNIX ? TARGET_LOCAL_SOCKET : TARGET_REMOTE, &peer);
  }
}

bool socket_target_pair_keys(const int sockets[2], struct seen_aliases *aliases) {
  struct flows ends[2];
  for (size_t i = 0; i < 2; i++) {
    struct file_identity identity;
    if (!file_identity_read(sockets[i], "", &identity)) {
      return false;
    }
    ends[i] = flows_of_pair_end(&identity);
  }
  uint64_t *key = aliases->keys;
  for (size_t i = 0; i < 2; i++) {
    *key++ = file_aspect_key(ends[i].outgoing, FILE_ASPECT_DATA);
    *key++ = file_aspect_key(ends[1 - i].incoming, FILE_ASPECT_DATA);
    *key++ = file_aspect_key(ends[i].incoming, FILE_ASPECT_ROOM);
    *key++ = file_aspect_key(ends[1 - i].outgoing, FILE_ASPECT_ROOM);
  }
  return true;
}
