/* A socket to the worker of the other build, in `percycle ab`. The two share a CPU, and whichever holds the baton runs.
 * A wait ends by itself if the other has died or hung. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_PEER_SOCKET_H
#define PERCYCLE_HARNESS_BENCH_WORKER_PEER_SOCKET_H

#include <stdbool.h>

struct baton {
    int fd; /* 0 if the worker is alone */
    bool is_other_setting_up;
};

/* While both bodies set up, they take pages of memory in turn. Pages that lie side by side are equally fast, and in a
 * VM others can differ by a third. */
void percycle_baton_begin_set_up(struct baton *baton, bool leads);
void percycle_baton_took_page(struct baton *baton);
void percycle_baton_end_set_up(const struct baton *baton);

/* Around each batch of a relay. False if the baton did not come. */
bool percycle_baton_await(const struct baton *baton);
void percycle_baton_pass(const struct baton *baton);

#endif
