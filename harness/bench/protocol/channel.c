#include "harness/bench/protocol/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16, LONGEST_MESSAGE = 1 << 28 };

struct json_object *percycle_message(const char *key, const char *word) {
    struct json_object *message = json_object_new_object();
    percycle_json_set_text(message, key, word);
    return message;
}

bool percycle_message_is(const struct json_object *message, const char *key, const char *word) {
    const char *held = percycle_json_text(message, key);
    return held && strcmp(held, word) == 0;
}

bool percycle_channel_send(struct channel *channel, struct json_object *message) {
    const char *text = percycle_json_line(message);
    size_t size = text ? strlen(text) + 1 : 0, sent = 0;
    char *line = text ? strdup(text) : NULL;
    json_object_put(message);
    if (!line)
        return false;
    line[size - 1] = '\n';
    while (sent < size) {
        ssize_t count = send(channel->fd, line + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        sent += count < 0 ? 0 : (size_t)count;
    }
    free(line);
    return sent == size;
}

static enum receipt take_line(struct channel *channel, char *end, struct json_object **message) {
    *end = '\0';
    *message = json_tokener_parse(channel->bytes);
    channel->size -= (size_t)(end + 1 - channel->bytes);
    memmove(channel->bytes, end + 1, channel->size);
    if (json_object_is_type(*message, json_type_object))
        return RECEIVED;
    json_object_put(*message);
    *message = NULL;
    return RECEIPT_GARBLED;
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

enum receipt percycle_channel_receive(struct channel *channel, int wait_ms, struct json_object **message) {
    *message = NULL;
    for (size_t searched = 0;;) {
        char *end = channel->size ? memchr(channel->bytes + searched, '\n', channel->size - searched) : NULL;
        if (end)
            return take_line(channel, end, message);
        searched = channel->size;
        if (!make_room(channel))
            return RECEIPT_GARBLED;
        if (poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, wait_ms) <= 0)
            return RECEIPT_WAITING;
        ssize_t count = recv(channel->fd, channel->bytes + channel->size, channel->capacity - channel->size, 0);
        if (count <= 0)
            return count < 0 && errno == EINTR ? RECEIPT_WAITING : RECEIPT_CLOSED;
        channel->size += (size_t)count;
    }
}

void percycle_channel_close(struct channel *channel) {
    if (channel->fd >= 0)
        close(channel->fd);
    free(channel->bytes);
    *channel = (struct channel){.fd = -1};
}
