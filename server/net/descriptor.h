// Reads and writes that wait, also on a descriptor that another process has made non-blocking.
#ifndef SERVER_NET_DESCRIPTOR_H
#define SERVER_NET_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

// As read(2).
ssize_t descriptor_read(int descriptor, char *bytes, size_t size);

// Writes all of the bytes, or sets errno.
bool descriptor_write(int descriptor, const char *bytes, size_t size);

#endif
