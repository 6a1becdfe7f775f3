/* What vector.h needs from AVX-512. */
#include <immintrin.h>

#define VARIANT(kernel) kernel##_avx512

enum { VECTOR_BYTES = 64, PREFETCHES = 1 };

#include "kernels/vector/vector.h"

INLINE floats multiply_add(floats a, floats b, floats c) {
    return _mm512_fmadd_ps(a, b, c);
}

/* The same, kept in `sum`'s register and in program order. Given the choice, gcc spills from a full register file. */
INLINE void add_product(floats *sum, floats a, floats b) {
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+v"(*sum) : "v"(a), "v"(b));
}

INLINE doubles multiply_add_doubles(doubles a, doubles b, doubles c) {
    return _mm512_fmadd_pd(a, b, c);
}

INLINE void store_pair_past_caches(float *to, floats first, floats second) {
    _mm512_stream_ps(to, first);
    _mm512_stream_ps(to + LANES, second);
}

INLINE void finish_stores_past_caches(void) {
    _mm_sfence();
}
