#include "harness/bench/protocol/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16, LONGEST_MESSAGE = 1 << 28 };

bool percycle_channel_send(struct channel *channel, const struct message *message) {
    char *line = percycle_message_encode(message);
    if (!line)
        return false;
    size_t size = strlen(line), sent = 0;
    while (sent < size) {
        ssize_t count = send(channel->fd, line + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        sent += count < 0 ? 0 : (size_t)count;
    }
    free(line);
    return sent == size;
}

static enum receive_status take_line(struct channel *channel, char *end, struct arena *arena, struct message *message) {
    *end = '\0';
    bool is_message = percycle_message_decode(channel->bytes, arena, message);
    channel->size -= (size_t)(end + 1 - channel->bytes);
    memmove(channel->bytes, end + 1, channel->size);
    return is_message ? RECEIVED : RECEIVE_GARBLED;
}

static bool make_room(struct channel *channel) {
    if (channel->capacity - channel->size >= CHUNK_BYTES)
        return true;
    size_t capacity = 2 * channel->capacity + CHUNK_BYTES;
    char *bytes = capacity < LONGEST_MESSAGE ? realloc(channel->bytes, capacity) : NULL;
    if (bytes) {
        channel->bytes = bytes;
        channel->capacity = capacity;
    }
    return bytes != NULL;
}

enum receive_status percycle_channel_receive(struct channel *channel, int wait_ms, struct arena *arena,
                                             struct message *message) {
    for (size_t searched = 0;;) {
        char *end = channel->size ? memchr(channel->bytes + searched, '\n', channel->size - searched) : NULL;
        if (end)
            return take_line(channel, end, arena, message);
        searched = channel->size;
        if (!make_room(channel))
            return RECEIVE_GARBLED;
        if (poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, wait_ms) <= 0)
            return RECEIVE_WAITING;
        ssize_t count = recv(channel->fd, channel->bytes + channel->size, channel->capacity - channel->size, 0);
        if (count <= 0)
            return count < 0 && errno == EINTR ? RECEIVE_WAITING : RECEIVE_CLOSED;
        channel->size += (size_t)count;
    }
}

void percycle_channel_close(struct channel *channel) {
    if (channel->fd >= 0)
        close(channel->fd);
    free(channel->bytes);
    *channel = (struct channel){.fd = -1};
}
