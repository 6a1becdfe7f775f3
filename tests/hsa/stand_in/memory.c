/* Allocations, access rights and copies. */
#include "tests/hsa/stand_in/stand_in.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CPUS = 1 << FAR_CPU | 1 << NEAR_CPU };

static bool times_copies;

void *map_twice(size_t size, int client_protection, void **client_view) {
    int file = memfd_create("hsa-stand-in", MFD_CLOEXEC);
    REQUIRE(file >= 0 && ftruncate(file, (off_t)size) == 0, "to go on without shared memory");
    void *ours = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *client_view = mmap(NULL, size, client_protection, MAP_SHARED, file, 0);
    close(file);
    REQUIRE(ours != MAP_FAILED && *client_view != MAP_FAILED, "to go on without address space");
    return memset(ours, JUNK, size);
}

static void allow(struct allocation *allocation, unsigned agents) {
    allocation->allowed = agents | (allocation->pool.owner < FIRST_GPU ? CPUS : 1U << allocation->pool.owner);
    mprotect(allocation->address, allocation->size, allocation->allowed & CPUS ? PROT_READ | PROT_WRITE : PROT_NONE);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size, uint32_t flags, void **ptr) {
    ENTER();
    struct pool pool = pool_of(memory_pool);
    REQUIRE(size > 0 && flags == 0, "an allocation of no bytes, or with flags");
    REQUIRE(pool.owner != FAR_CPU, "memory on the far CPU node, which would slow every copy");
    REQUIRE(pool.owner < FIRST_GPU || pool.flags == HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
            "GPU memory that is not coarse-grained, which would slow every kernel");
    if (size > largest_allocation(pool))
        return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    struct allocation *allocation = make_object(ALLOCATION, sizeof *allocation);
    allocation->pool = pool;
    allocation->size = size;
    allocation->contents = map_twice(size, PROT_NONE, ptr);
    allocation->address = *ptr;
    allow(allocation, 0);
    return HSA_STATUS_SUCCESS;
}

struct allocation *allocation_at(const void *address) {
    struct allocation *allocation = NULL;
    while ((allocation = next_object(ALLOCATION, allocation)))
        if ((uintptr_t)address - (uintptr_t)allocation->address < allocation->size)
            break;
    return allocation;
}

static struct allocation *allocation_starting_at(const void *address) {
    struct allocation *allocation = allocation_at(address);
    REQUIRE(allocation && allocation->address == address, "an address at which no allocation starts");
    return allocation;
}

hsa_status_t hsa_amd_memory_pool_free(void *ptr) {
    ENTER();
    struct allocation *allocation = allocation_starting_at(ptr), freed = *allocation;
    destroy_object(&allocation->object);
    munmap(freed.address, freed.size);
    munmap(freed.contents, freed.size);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t *agents, const uint32_t *flags,
                                         const void *ptr) {
    ENTER();
    REQUIRE(num_agents > 0 && !flags, "to allow no agents, or with flags");
    struct allocation *allocation = allocation_starting_at(ptr);
    unsigned allowed = 0;
    for (uint32_t i = 0; i < num_agents; i++) {
        REQUIRE(is_agent(agents[i]) &&
                    access_to(allocation->pool, agents[i]) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
                "access that is never allowed");
        allowed |= 1U << agents[i].handle;
    }
    allow(allocation, allowed);
    return HSA_STATUS_SUCCESS;
}

static struct allocation *allocation_for(const void *address, const char *what) {
    struct allocation *allocation = allocation_at(address);
    REQUIRE(allocation, "%s in memory that is not the runtime's", what);
    return allocation;
}

char *reach(hsa_agent_t agent, const void *address, size_t size, const char *what) {
    struct allocation *allocation = allocation_for(address, what);
    size_t offset = (size_t)((const char *)address - allocation->address);
    REQUIRE(size <= allocation->size - offset, "%s past the end of an allocation", what);
    REQUIRE(is_agent(agent) && allocation->allowed >> agent.handle & 1, "%s without access rights", what);
    return allocation->contents + offset;
}

struct copy {
    struct allocation *sides[2];
    char *to, *from;
    size_t size;
    struct signal *signal;
    hsa_agent_t gpu;
    bool is_timed;
};

static void *run_copy(void *data) {
    static unsigned copies;
    struct copy copy = *(struct copy *)data;
    free(data);
    uint64_t since = now_ticks();
    memmove(copy.to, copy.from, copy.size);

    LOCKED();
    await_duration(since);
    if (++copies == model.copy_hang_at)
        return NULL;
    copy.signal->value -= copies == model.copy_failure_at;
    complete_signal(copy.signal, copy.gpu, copy.is_timed, true);
    copy.sides[0]->object.users--;
    copy.sides[1]->object.users--;
    return NULL;
}

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src, hsa_agent_t src_agent,
                                       size_t size, uint32_t num_dep_signals, const hsa_signal_t *dep_signals,
                                       hsa_signal_t completion_signal) {
    ENTER();
    REQUIRE(size > 0, "a copy of no bytes, which would never complete");
    REQUIRE(num_dep_signals == 0 && !dep_signals, "a copy with dependencies, which it does not model");
    reach(src_agent, dst, size, "a copy");
    reach(dst_agent, src, size, "a copy");
    struct copy *copy = malloc(sizeof *copy);
    REQUIRE(copy, "to go on without memory");
    *copy = (struct copy){{allocation_for(dst, "a copy"), allocation_for(src, "a copy")},
                          reach(dst_agent, dst, size, "a copy"),
                          reach(src_agent, src, size, "a copy"),
                          size,
                          object_of(SIGNAL, completion_signal.handle),
                          is_gpu(src_agent) ? src_agent : dst_agent,
                          times_copies};
    copy->sides[0]->object.users++;
    copy->sides[1]->object.users++;
    copy->signal->object.users++;
    pthread_t engine;
    REQUIRE(pthread_create(&engine, NULL, run_copy, copy) == 0, "to go on without a thread");
    pthread_detach(engine);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
    ENTER();
    times_copies = enable;
    return HSA_STATUS_SUCCESS;
}
