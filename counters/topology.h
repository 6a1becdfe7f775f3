/* The layout of CPUs and caches, through hwloc, and where to run on it. */
#ifndef PERCYCLE_COUNTERS_TOPOLOGY_H
#define PERCYCLE_COUNTERS_TOPOLOGY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PERCYCLE_MAX_CACHES = 8 };

struct cache {
    int level;
    const char *type; /* "data", "instruction" or "unified" */
    uint64_t bytes;
    int line_bytes, cpus_sharing;
};

/* Counts are of the whole machine. The caches and the kind are those of the first CPU in `order`. */
struct topology {
    struct hwloc_topology *hwloc;
    int packages, cores, cpus, numa_nodes, threads_per_core, core_kinds;
    char core_kind[64]; /* empty unless the CPU is hybrid */
    struct cache caches[PERCYCLE_MAX_CACHES];
    size_t cache_count;

    int *order;         /* the allowed CPUs, best first: separate cores before siblings, and the fastest kind first */
    int allowed;        /* how many those are */
    int separate_cores; /* how many at the front lie on different cores */
    int equals;         /* how many at the front are separate cores of one kind in one NUMA node and cache domain */
};

/* Loads the topology, within this process's affinity. `first_cpu` is put first, unless it is -1. Returns 0, or an
 * errno: ERANGE if `first_cpu` is not allowed. */
int percycle_topology_load(struct topology *topology, int first_cpu);

/* Frees hwloc's state. The facts stay valid, but `order` and binding do not. */
void percycle_topology_free(struct topology *topology);

/* Binds the calling thread, and so every thread and process that it starts later. Returns 0 or an errno. */
int percycle_topology_bind(const struct topology *topology, const int *cpus, int count);

#endif
