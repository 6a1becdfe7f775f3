/* A case gets its memory from percycle_alloc(), or names memory of its own. */
#include "counters/evict.h"
#include "counters/huge_pages.h"
#include "counters/machine.h"
#include "harness/bench/worker/body.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small pages land at random in a physically indexed cache, which makes one process faster than the next. */
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define SMALLEST_IN_HUGE_PAGES ((size_t)64 << 10)

/* Addresses that are a multiple of 4 KiB apart share their sets in the first cache, and a load from one waits for a
 * store to the other. Each buffer starts 25 lines after the last within that span. That is the golden section of its 64
 * lines, so any number of buffers are spread about evenly, and it is odd, so 64 of them meet every line. */
enum { LINE_BYTES = 64, STAGGER_SPAN = 4096, STAGGER_STEP = 25 };

struct placement {
    size_t alignment, offset;
    size_t page_bytes; /* 0 leaves the choice to this file */
};

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t small_page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Returns where the next buffer starts in its first page. Each process makes the same calls, and so gets the same. */
static size_t lead_of(const percycle_bench *bench, struct placement placement) {
    size_t step = STAGGER_STEP * larger(placement.alignment, LINE_BYTES);
    return bench->buffers.count * step % STAGGER_SPAN + placement.offset;
}

/* Returns room for `usable_bytes` at a multiple of `unit`. Pages to both sides stay closed, so that a wild kernel
 * crashes and does not measure well. */
static char *reserve(percycle_bench *bench, struct buffer *buffer, size_t unit) {
    size_t page = small_page_bytes();
    buffer->mapped_bytes = buffer->usable_bytes + unit + page;
    buffer->mapping = mmap(NULL, buffer->mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer->mapping == MAP_FAILED)
        percycle_body_fail(bench, "cannot allocate %zu bytes: %s", buffer->bytes, strerror(errno));
    return (char *)buffer->mapping + (round_up((uintptr_t)buffer->mapping + page, unit) - (uintptr_t)buffer->mapping);
}

/* These are pages that the administrator has set aside. Returns whether there were enough. */
static bool map_reserved_pages(char *base, size_t bytes, size_t page_bytes) {
    int size = (int)((unsigned)__builtin_ctzll(page_bytes) << MAP_HUGE_SHIFT);
    return mmap(base, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_HUGETLB | size, -1,
                0) != MAP_FAILED;
}

static void touch(percycle_bench *bench, char *base, size_t bytes) {
    size_t page = small_page_bytes();
    for (size_t offset = 0; offset < bytes; offset += page) {
        ((volatile char *)base)[offset] = 0;
        if ((offset + page) % HUGE_PAGE_BYTES == 0)
            percycle_peer_took_page(&bench->job->peer);
    }
}

static void *allocate(percycle_bench *bench, size_t bytes, struct placement placement) {
    /* The kernel would grant the mapping, and then kill something when it is touched. */
    if (bytes > SIZE_MAX / 4 || (bytes > HUGE_PAGE_BYTES && bytes > percycle_available_memory("")))
        percycle_body_fail(bench, "cannot allocate %zu bytes: there is not that much memory free", bytes);

    size_t small = small_page_bytes(), lead = lead_of(bench, placement), page = placement.page_bytes;
    if (page == 0)
        page = bytes >= SMALLEST_IN_HUGE_PAGES ? HUGE_PAGE_BYTES : small;
    bool must_be_huge = placement.page_bytes > small;
    /* Unless huge pages were asked for, the stagger alone does not cost one more. */
    size_t end = lead + larger(bytes, 1);
    struct buffer buffer = {.bytes = bytes,
                            .usable_bytes = larger(round_up(must_be_huge ? end : bytes, page), round_up(end, small))};
    char *base = reserve(bench, &buffer, larger(page, placement.alignment));
    buffer.start = base + lead;
    ARENA_APPEND(&bench->arena, bench->buffers, buffer);

    bool is_reserved = must_be_huge && map_reserved_pages(base, buffer.usable_bytes, page);
    if (bench->arena.failed || (!is_reserved && mmap(base, buffer.usable_bytes, PROT_READ | PROT_WRITE,
                                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED))
        percycle_body_fail(bench, "cannot allocate %zu bytes: %s", bytes, strerror(ENOMEM));
    bool can_be_huge = is_reserved || (must_be_huge && page == percycle_transparent_page_bytes());
    if (!is_reserved && (page > small || placement.page_bytes))
        madvise(base, buffer.usable_bytes, page > small ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    if (!must_be_huge || can_be_huge)
        touch(bench, base, end);
    if (must_be_huge && !is_reserved && !(can_be_huge && percycle_huge_page_bytes(base) >= (double)buffer.usable_bytes))
        percycle_body_skip(bench,
                           "the system has too few pages of %zu bytes to give; /sys/kernel/mm/hugepages can "
                           "set some aside",
                           page);
    return buffer.start;
}

void *percycle_alloc(percycle_bench *bench, size_t bytes) {
    return allocate(bench, bytes, (struct placement){.alignment = LINE_BYTES});
}

static bool is_sane_power_of_two(size_t number) {
    return number > 0 && (number & (number - 1)) == 0 && number <= SIZE_MAX / 8;
}

void *percycle_alloc_aligned(percycle_bench *bench, size_t bytes, size_t alignment, size_t offset, size_t page_bytes) {
    if (!is_sane_power_of_two(alignment) || offset >= alignment)
        percycle_body_fail(bench,
                           "percycle_alloc_aligned needs an alignment that is a power of two and an offset below it, "
                           "not %zu and %zu",
                           alignment, offset);
    if (page_bytes != 0 && !is_sane_power_of_two(page_bytes))
        percycle_body_fail(bench, "percycle_alloc_aligned needs a page size that is a power of two, or 0, not %zu",
                           page_bytes);
    if (page_bytes != 0 && page_bytes < small_page_bytes())
        percycle_body_skip(bench, "this system's pages have at least %zu bytes", small_page_bytes());
    return allocate(bench, bytes, (struct placement){alignment, offset, page_bytes});
}

void percycle_uses_memory(percycle_bench *bench, const void *start, size_t bytes) {
    if (bench->stage != STAGE_BEFORE_LOOP || (!start && bytes > 0))
        percycle_body_fail(bench, "percycle_uses_memory needs an address, before PROFILE_LOOP");
    if (bytes > 0)
        ARENA_APPEND(&bench->arena, bench->named_memory, (struct memory_range){start, bytes});
    if (bench->arena.failed)
        percycle_body_fail(bench, "out of memory");
}

static void evict(const char *start, size_t bytes) {
    size_t lead = (uintptr_t)start % LINE_BYTES;
    percycle_evict(start - lead, lead + bytes);
}

void percycle_buffers_evict(const percycle_bench *bench) {
    for (size_t i = 0; i < bench->buffers.count; i++)
        evict(bench->buffers.items[i].start, bench->buffers.items[i].bytes);
    for (size_t i = 0; i < bench->named_memory.count; i++)
        evict(bench->named_memory.items[i].start, bench->named_memory.items[i].bytes);
    for (size_t i = 0; i < bench->pools.count; i++)
        evict(bench->pools.items[i].input, bench->pools.items[i].bytes);
}

void percycle_buffers_free(percycle_bench *bench) {
    for (size_t i = 0; i < bench->buffers.count; i++)
        munmap(bench->buffers.items[i].mapping, bench->buffers.items[i].mapped_bytes);
    bench->buffers.count = 0;
}
