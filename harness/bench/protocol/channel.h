/* A channel carries messages between a driver and a worker, a line each, over a socket. */
#ifndef PERCYCLE_HARNESS_BENCH_PROTOCOL_CHANNEL_H
#define PERCYCLE_HARNESS_BENCH_PROTOCOL_CHANNEL_H

#include "harness/bench/protocol/messages.h"

struct channel {
    int fd;
    char *bytes; /* received, and not yet taken */
    size_t size, capacity;
};

enum receive_status { RECEIVED, RECEIVE_WAITING, RECEIVE_CLOSED, RECEIVE_GARBLED };

/* Returns false if the other side has gone. */
bool percycle_channel_send(struct channel *channel, const struct message *message);

/* Waits up to `wait_ms`, or for ever if that is -1, or until a signal arrives. The message lives in `arena`. */
enum receive_status percycle_channel_receive(struct channel *channel, int wait_ms, struct arena *arena,
                                             struct message *message);

void percycle_channel_close(struct channel *channel);

#endif
