/* A socket to the worker of the other build, in `percycle ab`. The two share a CPU, and whichever holds the baton runs.
 * A wait ends by itself if the other has died or hung. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_PEER_SOCKET_H
#define PERCYCLE_HARNESS_BENCH_WORKER_PEER_SOCKET_H

#include <stdbool.h>

struct peer_socket {
    int fd; /* 0 if the worker is alone */
    bool is_other_setting_up;
};

/* While both bodies set up, they take pages of memory in turn. Pages that lie side by side are equally fast, and in a
 * VM others can differ by a third. */
void percycle_peer_begin_set_up(struct peer_socket *baton, bool leads);
void percycle_peer_took_page(struct peer_socket *baton);
void percycle_peer_end_set_up(const struct peer_socket *baton);

/* Around each batch of a relay. False if the baton did not come. */
bool percycle_peer_await_turn(const struct peer_socket *baton);
void percycle_peer_pass_turn(const struct peer_socket *baton);

#endif
