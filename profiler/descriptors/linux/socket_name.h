/* Names what a socket waits for. May run in a signal handler. */
#ifndef PROFPYTHON_DESCRIPTORS_LINUX_SOCKET_NAME_H
#define PROFPYTHON_DESCRIPTORS_LINUX_SOCKET_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  SOCKET_NAME_SIZE = 112, /* Holds any address. */
  SOCKET_HOST_BYTES = 16,
  DECIMAL_SIZE = 10, /* The digits of any 32-bit number. */
};

/* An IPv4 host is held in its IPv6 form, so that both ends of a connection have the same bytes. */
struct socket_endpoint {
  uint8_t host[SOCKET_HOST_BYTES];
  uint16_t port;
};

/* `host` is an `in_addr` or an `in6_addr`, and `port` is in the network's byte order. */
struct socket_endpoint socket_endpoint_make(int family, const void *host, uint16_t port);

bool socket_endpoint_equals(const struct socket_endpoint *one, const struct socket_endpoint *other);

/* Whether a connection's other end is on this machine. */
bool socket_endpoint_is_near(const struct socket_endpoint *own, const struct socket_endpoint *peer);

/* The functions below return the size of what they wrote, which is not terminated. */

/* Such as "127.0.0.1:5432" or "[::1]:80". */
size_t socket_name_of_endpoint(const struct socket_endpoint *endpoint, char name[SOCKET_NAME_SIZE]);

/* From the `size` bytes of a `sun_path`. An abstract name starts with "@". */
size_t socket_name_of_path(const char *path, size_t size, char name[SOCKET_NAME_SIZE]);

size_t decimal_write(uint32_t number, char digits[DECIMAL_SIZE]);

#endif
