/* A case gets its memory from percycle_alloc(). */
#include "counters/evict.h"
#include "counters/machine.h"
#include "harness/bench/worker/body.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small pages land at random in a physically indexed cache, which makes one process faster than the next. */
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define SMALLEST_IN_HUGE_PAGES ((size_t)64 << 10)

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

void *percycle_alloc(percycle_bench *bench, size_t bytes) {
    /* The kernel would grant the mapping, and then kill something when it is touched. */
    if (bytes > SIZE_MAX / 2 || (bytes > HUGE_PAGE_BYTES && bytes > percycle_available_memory("")))
        percycle_body_fail(bench, "cannot allocate %zu bytes: there is not that much memory free", bytes);

    size_t page = (size_t)sysconf(_SC_PAGESIZE), unit = bytes >= SMALLEST_IN_HUGE_PAGES ? HUGE_PAGE_BYTES : page;
    size_t usable = round_up(bytes ? bytes : 1, unit);
    /* Pages to both sides stay closed, so that a wild kernel crashes and does not measure well. */
    struct buffer buffer = {.bytes = bytes, .usable_bytes = usable, .mapped_bytes = usable + unit + page};
    buffer.mapping = mmap(NULL, buffer.mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer.mapping == MAP_FAILED)
        percycle_body_fail(bench, "cannot allocate %zu bytes: %s", bytes, strerror(errno));
    buffer.start =
        (char *)buffer.mapping + (round_up((uintptr_t)buffer.mapping + page, unit) - (uintptr_t)buffer.mapping);
    ARENA_APPEND(&bench->arena, bench->buffers, buffer);
    if (mprotect(buffer.start, usable, PROT_READ | PROT_WRITE) != 0 || bench->arena.failed)
        percycle_body_fail(bench, "cannot allocate %zu bytes: %s", bytes, strerror(ENOMEM));
    if (unit == HUGE_PAGE_BYTES)
        madvise(buffer.start, usable, MADV_HUGEPAGE);
    for (size_t offset = 0; offset < bytes; offset += page) {
        ((volatile char *)buffer.start)[offset] = 0;
        if ((offset + page) % HUGE_PAGE_BYTES == 0)
            percycle_peer_took_page(&bench->job->peer);
    }
    return buffer.start;
}

void percycle_buffers_evict(const percycle_bench *bench) {
    for (size_t i = 0; i < bench->buffers.count; i++)
        percycle_evict(bench->buffers.items[i].start, bench->buffers.items[i].bytes);
}

void percycle_buffers_free(percycle_bench *bench) {
    for (size_t i = 0; i < bench->buffers.count; i++)
        munmap(bench->buffers.items[i].mapping, bench->buffers.items[i].mapped_bytes);
    bench->buffers.count = 0;
}
