/* The loop of every kernel that fills an array element by element. */
#ifndef KERNELS_VECTOR_STREAM_H
#define KERNELS_VECTOR_STREAM_H

#include <stdbool.h>

enum { STREAM_STEP = 8 * LANES };

/* to[i] = formula(a, x[i], y[i]). All of this is inlined, so an array that the formula ignores is never read. */
struct stream {
    floats (*formula)(floats a, floats x, floats y);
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

INLINE void fill_step(struct stream *stream, size_t count, bool past_caches) {
    UNROLLED
    for (size_t i = 0; i < count; i += 2 * LANES) {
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
            fill_step(&first, STREAM_STEP / 2, past_caches);
            fill_step(&stream, STREAM_STEP / 2, past_caches);
        }
        n -= 2 * half;
    }
    for (; n >= STREAM_STEP; n -= STREAM_STEP)
        fill_step(&stream, STREAM_STEP, past_caches);
    for (; n >= LANES; n -= LANES, advance(&stream, LANES))
        store(stream.to, vector_at(&stream, 0));
    for (; n > 0; n--)
        fill_one(&stream);
    if (past_caches)
        finish_stores_past_caches();
}

#endif
