/* The loop of every kernel that fills an array element by element. It prefetches where the instruction set's header
 * sets PREFETCHES, which suits vectors of a whole line. */
#ifndef KERNELS_VECTOR_STREAM_H
#define KERNELS_VECTOR_STREAM_H

#include <stdbool.h>

enum { STREAM_STEP = 8 * LANES, BEYOND_L1_FLOATS = 1 << 14 };

enum distance { IN_L1, BEYOND_L1, FAR };

/* to[i] = formula(a, x[i], y[i]). It uses the first `inputs` of x and y. All of this is inlined, so the others are
 * never read. */
struct stream {
    floats (*formula)(floats a, floats x, floats y);
    int inputs;
    float a;
    const float *x, *y;
    float *to;
};

INLINE void advance(struct stream *stream, size_t count) {
    stream->x += count;
    stream->y += count;
    stream->to += count;
}

INLINE floats vector_at(const struct stream *stream, size_t i) {
    return stream->formula(broadcast(stream->a), load(stream->x + i), load(stream->y + i));
}

INLINE void fill_one(struct stream *stream) {
    *stream->to = stream->formula(broadcast(stream->a), broadcast(*stream->x), broadcast(*stream->y))[0];
    advance(stream, 1);
}

/* L2 can have more lines in flight than L1, and a store that misses L1 holds up those behind it. On Golden Cove
 * these prefetches save a third of the time in memory, and up to a tenth in L2. */
INLINE void prefetch_for(const struct stream *stream, size_t i, enum distance distance, bool past_caches) {
    enum { LOADS_AHEAD = 512, STORES_AHEAD = 256 };
    if (distance == FAR && stream->inputs > 0)
        __builtin_prefetch(stream->x + i + LOADS_AHEAD, 0, INTO_L2);
    if (distance == FAR && stream->inputs > 1)
        __builtin_prefetch(stream->y + i + LOADS_AHEAD, 0, INTO_L2);
    if (distance != IN_L1 && !past_caches)
        __builtin_prefetch(stream->to + i + STORES_AHEAD);
}

INLINE void fill_step(struct stream *stream, size_t count, enum distance distance, bool past_caches) {
    UNROLLED
    for (size_t i = 0; i < count; i += 2 * LANES) {
        if (PREFETCHES) {
            prefetch_for(stream, i, distance, past_caches);
            prefetch_for(stream, i + LANES, distance, past_caches);
        }
        floats first = vector_at(stream, i), second = vector_at(stream, i + LANES);
        (past_caches ? store_pair_past_caches : store_pair)(stream->to + i, first, second);
    }
    advance(stream, count);
}

/* Stores past the caches do not read a line before they overwrite it, which saves a transfer from memory. */
INLINE void fill(size_t n, struct stream stream, bool past_caches) {
    /* A store across two lines costs double, and one past the caches must be aligned. */
    for (; __builtin_expect((uintptr_t)stream.to % LINE_BYTES != 0, 0) && n > 0; n--)
        fill_one(&stream);
    if (__builtin_expect(n >= FAR_FLOATS, 0)) {
        size_t half = n / STREAM_STEP * STREAM_STEP / 2;
        struct stream first = stream;
        advance(&stream, half);
        for (size_t left = half; left > 0; left -= STREAM_STEP / 2) {
            fill_step(&first, STREAM_STEP / 2, FAR, past_caches);
            fill_step(&stream, STREAM_STEP / 2, FAR, past_caches);
        }
        n -= 2 * half;
    }
    if (PREFETCHES && __builtin_expect(n >= BEYOND_L1_FLOATS, 0))
        for (; n >= STREAM_STEP; n -= STREAM_STEP)
            fill_step(&stream, STREAM_STEP, BEYOND_L1, past_caches);
    for (; n >= STREAM_STEP; n -= STREAM_STEP)
        fill_step(&stream, STREAM_STEP, IN_L1, past_caches);
    for (; n >= LANES; n -= LANES, advance(&stream, LANES))
        store(stream.to, vector_at(&stream, 0));
    for (; n > 0; n--)
        fill_one(&stream);
    if (past_caches)
        finish_stores_past_caches();
}

#endif
