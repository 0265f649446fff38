/* Reading and writing for the links that are file descriptors. */
#ifndef HP_AGENT_DESCRIPTOR_H
#define HP_AGENT_DESCRIPTOR_H

#include "agent/links/link.h"

hp_link_status hp_descriptor_read(int fd, uint8_t *bytes, size_t capacity, size_t *size,
                                  int64_t timeout_ns, hp_error *error);

/* The descriptor is non-blocking, and the program ignores SIGPIPE. */
void hp_descriptor_write(int fd, const uint8_t *bytes, size_t size);

/* Opens an address, or returns -1. `timeout_ms` is for an attempt that would otherwise hang. */
typedef int hp_descriptor_opener(const char *address, int timeout_ms, hp_error *error);

/* A link that reads and writes `fd`, which it owns, even on failure. With an opener it reconnects
 * to `address`. */
hp_link *hp_descriptor_link(int fd, hp_descriptor_opener *opener, const char *address,
                            hp_error *error);

#endif
