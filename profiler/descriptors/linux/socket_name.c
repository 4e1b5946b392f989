#include "profiler/descriptors/linux/socket_name.h"

#include <arpa/inet.h>
#include <string.h>

enum {
  IPV4_BYTES = 4,
  IPV4_OFFSET = SOCKET_HOST_BYTES - IPV4_BYTES,
};

static const uint8_t ipv4_prefix[IPV4_OFFSET] = {[IPV4_OFFSET - 2] = UINT8_MAX, UINT8_MAX};

static bool is_ipv4(const struct socket_endpoint *endpoint) {
  return memcmp(endpoint->host, ipv4_prefix, IPV4_OFFSET) == 0;
}

struct socket_endpoint socket_endpoint_make(int family, const void *host, uint16_t port) {
  struct socket_endpoint endpoint = {.port = ntohs(port)};
  if (family == AF_INET) {
    memcpy(endpoint.host, ipv4_prefix, IPV4_OFFSET);
    memcpy(endpoint.host + IPV4_OFFSET, host, IPV4_BYTES);
  } else {
    memcpy(endpoint.host, host, SOCKET_HOST_BYTES);
  }
  return endpoint;
}

bool socket_endpoint_equals(const struct socket_endpoint *one,
                            const struct socket_endpoint *other) {
  return one->port == other->port && memcmp(one->host, other->host, SOCKET_HOST_BYTES) == 0;
}

bool socket_endpoint_is_near(const struct socket_endpoint *own,
                             const struct socket_endpoint *peer) {
  return memcmp(own->host, peer->host, SOCKET_HOST_BYTES) == 0 ||
         (is_ipv4(peer) && peer->host[IPV4_OFFSET] == IN_LOOPBACKNET);
}

size_t decimal_write(uint32_t number, char digits[DECIMAL_SIZE]) {
  size_t count = 1;
  for (uint32_t rest = number / 10; rest > 0; rest /= 10) {
    count++;
  }
  for (size_t i = count; i > 0; i--, number /= 10) {
    digits[i - 1] = (char)('0' + number % 10);
  }
  return count;
}

size_t socket_name_of_endpoint(const struct socket_endpoint *endpoint,
                               char name[SOCKET_NAME_SIZE]) {
  size_t size = 0;
  if (is_ipv4(endpoint)) {
    for (size_t i = IPV4_OFFSET; i < SOCKET_HOST_BYTES; i++) {
      size += decimal_write(endpoint->host[i], name + size);
      name[size++] = '.';
    }
    size--;
  } else {
    name[0] = '[';
    (void)inet_ntop(AF_INET6, endpoint->host, name + 1, INET6_ADDRSTRLEN);
    size = strlen(name);
    name[size++] = ']';
  }
  name[size++] = ':';
  return size + decimal_write(endpoint->port, name + size);
}

size_t socket_name_of_path(const char *path, size_t size, char name[SOCKET_NAME_SIZE]) {
  size = size < SOCKET_NAME_SIZE ? size : SOCKET_NAME_SIZE;
  if (size == 0) {
    return 0;
  }
  size = 1 + strnlen(path + 1, size - 1);
  memcpy(name, path, size);
  if (name[0] == '\0') {
    name[0] = '@';
  }
  return size;
}
