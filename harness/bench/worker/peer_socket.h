/* In `percycle ab`, a socket joins the workers of the two builds. They share a CPU, and a byte on the socket passes it
 * from one to the other. The driver gives the socket a time limit, so a wait ends if the peer has died or hung. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_PEER_SOCKET_H
#define PERCYCLE_HARNESS_BENCH_WORKER_PEER_SOCKET_H

#include <stdbool.h>

struct peer_socket {
    int fd; /* 0 if the worker is alone */
    bool is_peer_setting_up;
};

/* These three make the two bodies take pages of memory in turn while they set up. Pages that lie side by side are
 * equally fast, and in a VM others can differ by a third. */
void percycle_peer_begin_set_up(struct peer_socket *peer, bool goes_first);
void percycle_peer_took_page(struct peer_socket *peer);
void percycle_peer_end_set_up(const struct peer_socket *peer);

/* Waits until the peer has run a batch. Returns false if it does not. */
bool percycle_peer_await_turn(const struct peer_socket *peer);

/* Tells the peer that this worker has run a batch. */
void percycle_peer_pass_turn(const struct peer_socket *peer);

#endif
