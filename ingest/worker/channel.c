#include "ingest/worker/channel.h"

#include <limits.h>
#include <string.h>
#include <sys/socket.h>

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} control;

bool ps_channel_send(int socket, int fd, const char *name, uint32_t flags) {
    control extra = {
        .header = {.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(extra.bytes + CMSG_LEN(0), &fd, sizeof fd);
    struct iovec parts[] = {{&flags, sizeof flags}, {(void *)name, strlen(name) + 1}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    if (fd >= 0) {
        message.msg_control = &extra;
        message.msg_controllen = sizeof extra;
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL) > 0;
}

bool ps_channel_request(int socket, int *fd, ps_buffer *name, uint32_t *flags) {
    control extra = {.bytes = {0}};
    char bytes[PATH_MAX + 1] = {0};
    uint32_t received = 0;
    struct iovec parts[] = {{&received, sizeof received}, {bytes, PATH_MAX}};
    struct msghdr message = {
        .msg_iov = parts, .msg_iovlen = 2, .msg_control = &extra, .msg_controllen = sizeof extra};
    if (!ps_channel_send(socket, -1, "", 0) || recvmsg(socket, &message, 0) <= 0 ||
        message.msg_controllen == 0)
        return false;
    memcpy(fd, extra.bytes + CMSG_LEN(0), sizeof *fd);
    ps_buffer_add_text(name, bytes);
    *flags = received;
    return true;
}
