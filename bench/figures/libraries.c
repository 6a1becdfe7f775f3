/* Debian's lz4, zstd and zlib, and the C library, with calls from 10 ns to 10 ms and working sets from L1 to memory.
 * EXTRA_PERCENT gives each call that much more work, which nobody has declared. */
#include <lz4.h>
#include <percycle.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif

/* It is read at run time, so that the builds differ in their work and not in their code. */
static volatile const size_t percent = 100 + EXTRA_PERCENT;

static uint32_t next(uint32_t *state) {
    return *state = *state * 1664525 + 1013904223;
}

/* Words of a small vocabulary, of which the first are the most frequent, compress about as prose does. */
static char *make_text(percycle_bench *bench, size_t size) {
    enum { LONGEST_WORD = 10 };
    char *text = percycle_alloc(bench, size + LONGEST_WORD);
    uint32_t state = 1;
    for (size_t at = 0; at < size; text[at++] = ' ') {
        uint32_t word = (next(&state) >> 8) % (1 + (state >> 21)) * 2654435761U + 7;
        for (uint32_t letters = 2 + (word >> 29); letters > 0; letters--)
            text[at++] = (char)('a' + (next(&word) >> 16) % 26);
    }
    return text;
}

static size_t input_size(percycle_bench *bench) {
    return percycle_arg(bench, "n") * percent / 100;
}

BENCH(lz4_compress, "n=20k,50k,150k,400k,1M,3M") {
    int size = (int)input_size(bench), room = LZ4_compressBound(size);
    char *text = make_text(bench, (size_t)size), *packed = percycle_alloc(bench, (size_t)room);
    PROFILE_LOOP(PERCYCLE_KEEP(LZ4_compress_default(text, packed, size, room)));
}

BENCH(lz4_decompress, "n=100k,300k,1M") {
    int size = (int)input_size(bench), room = LZ4_compressBound(size);
    char *text = make_text(bench, (size_t)size), *packed = percycle_alloc(bench, (size_t)room);
    int packed_size = LZ4_compress_default(text, packed, size, room);
    PROFILE_LOOP(PERCYCLE_KEEP(LZ4_decompress_safe(packed, text, packed_size, size)));
}

/* zstd takes its tables from malloc(), where the pages fall as they may. */
BENCH(zstd_compress, "n=40k,100k,500k") {
    size_t size = input_size(bench), room = ZSTD_compressBound(size);
    char *text = make_text(bench, size), *packed = percycle_alloc(bench, room);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    PROFILE_LOOP(PERCYCLE_KEEP(ZSTD_compressCCtx(context, packed, room, text, size, 3)));
    ZSTD_freeCCtx(context);
}

BENCH(zstd_decompress, "n=60k,400k") {
    size_t size = input_size(bench), room = ZSTD_compressBound(size);
    char *text = make_text(bench, size), *packed = percycle_alloc(bench, room);
    size_t packed_size = ZSTD_compress(packed, room, text, size, 1);
    ZSTD_DCtx *context = ZSTD_createDCtx();
    PROFILE_LOOP(PERCYCLE_KEEP(ZSTD_decompressDCtx(context, text, size, packed, packed_size)));
    ZSTD_freeDCtx(context);
}

BENCH(deflate, "n=60k,180k") {
    size_t size = input_size(bench), room = compressBound(size);
    Bytef *text = (Bytef *)make_text(bench, size), *packed = percycle_alloc(bench, room);
    PROFILE_LOOP(PERCYCLE_KEEP(compress(packed, &(uLongf){room}, text, size)));
}

BENCH(adler32, "n=3200,32k,320k,3200k") {
    size_t size = input_size(bench);
    const Bytef *bytes = percycle_alloc(bench, size);
    PROFILE_LOOP(PERCYCLE_KEEP(adler32_z(1, bytes, size)));
}

BENCH(memchr, "n=200k,600k,8M,48M") {
    size_t size = input_size(bench);
    const char *bytes = percycle_alloc(bench, size);
    PROFILE_LOOP(PERCYCLE_KEEP(memchr(bytes, 1, size)));
}

/* A call this short cannot do 3% more, so that share of the calls does its work twice. */
BENCH(short_adler32, "n=16,160") {
    size_t size = percycle_arg(bench, "n"), each = percent, owed = 0;
    const Bytef *bytes = percycle_alloc(bench, size);
    uLong sum = 1;
    PROFILE_LOOP(for (owed += each; owed >= 100; owed -= 100) sum = adler32_z(sum, bytes, size));
    PERCYCLE_KEEP(sum);
}
