// Reads and writes that wait.
#include "server/net/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

static bool is_worth_retrying(int descriptor, short event) {
    if (errno == EAGAIN) {
        poll(&(struct pollfd){.fd = descriptor, .events = event}, 1, -1);
        return true;
    }
    return errno == EINTR;
}

ssize_t descriptor_read(int descriptor, char *bytes, size_t size) {
    ssize_t count = 0;
    do {
        count = read(descriptor, bytes, size);
    } while (count < 0 && is_worth_retrying(descriptor, POLLIN));
    return count;
}

bool descriptor_write(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, bytes + done, size - done);
        if (count < 0 && !is_worth_retrying(descriptor, POLLOUT)) {
            return false;
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}
