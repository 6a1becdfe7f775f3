/* The line between a driver and a worker: one JSON object a line, over a socket. docs/architecture.md has the protocol.
 */
#ifndef PERCYCLE_HARNESS_BENCH_PROTOCOL_CHANNEL_H
#define PERCYCLE_HARNESS_BENCH_PROTOCOL_CHANNEL_H

#include "base/json.h"

#include <stddef.h>

#define PERCYCLE_WORKER_FLAG "--percycle-worker="

/* The region that a worker puts around the loop's calls while it records child rows. */
#define PERCYCLE_LOOP_LABEL "(percycle loop)"

/* The versions of the protocol that this release speaks. Add fields freely; a change of meaning needs a new version. */
enum { PROTOCOL_OLDEST = 1, PROTOCOL_NEWEST = 1 };

/* One batch, summed over its calls and threads. On the line each figure is a whole number of thousandths, or -1. */
struct batch_figures {
    double cycles, ns;
    double wall_ns; /* from the first thread's start to the last one's end */
    double nops;    /* the lower of the quiet probes around it; 0 if it was preempted or the core changed speed */
};

struct channel {
    int fd;
    char *bytes; /* received, and not yet taken */
    size_t size, capacity;
};

enum receipt { RECEIVED, RECEIPT_WAITING, RECEIPT_CLOSED, RECEIPT_GARBLED };

/* A message with one member, which says what it is. */
struct json_object *percycle_message(const char *key, const char *word);
bool percycle_message_is(const struct json_object *message, const char *key, const char *word);

/* Takes over `message`. False if the other side has gone. */
bool percycle_channel_send(struct channel *channel, struct json_object *message);

/* Waits up to `wait_ms`, or for ever if that is -1, or until a signal arrives. The caller frees the message. */
enum receipt percycle_channel_receive(struct channel *channel, int wait_ms, struct json_object **message);

void percycle_channel_close(struct channel *channel);

#endif
