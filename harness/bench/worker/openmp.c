#include "harness/bench/worker/openmp.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MOST_CPUS = 8192 };

struct cpus {
    cpu_set_t set[MOST_CPUS / CPU_SETSIZE];
};

const char *percycle_openmp_cpu_hint(void) {
    if (getenv("OMP_PLACES"))
        return "; OMP_PLACES may name too few";
    return getenv("GOMP_CPU_AFFINITY") ? "; GOMP_CPU_AFFINITY may name too few" : "";
}

static bool is_asked_to_bind(void) {
    return getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") || getenv("KMP_AFFINITY");
}

/* Fills in the CPUs of the first `most` places. Returns false if there are none. */
static bool find_cpus_of_places(int most, struct cpus *cpus) {
    /* To ask would start LLVM's runtime, in a program that may never use it. */
    if (!is_asked_to_bind())
        return false;
    int (*count_places)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_num_places");
    int (*count_cpus)(int) = (int (*)(int))dlsym(RTLD_DEFAULT, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = (void (*)(int, int *))dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids");
    CPU_ZERO_S(sizeof cpus->set, cpus->set);
    int places = count_places && count_cpus && list_cpus ? count_places() : 0;
    for (int place = 0; place < places && place < most; place++) {
        int ids[MOST_CPUS], count = count_cpus(place);
        if (count > MOST_CPUS)
            return false;
        list_cpus(place, ids);
        for (int i = 0; i < count; i++)
            CPU_SET_S((size_t)ids[i], sizeof cpus->set, cpus->set);
    }
    return CPU_COUNT_S(sizeof cpus->set, cpus->set) > 0;
}

void percycle_openmp_unbind(void) {
    struct cpus all;
    if (find_cpus_of_places(INT_MAX, &all))
        sched_setaffinity(0, sizeof all.set, all.set);
}

void percycle_openmp_bind_first(void) {
    struct cpus own, first;
    if (sched_getaffinity(0, sizeof own.set, own.set) != 0 || !find_cpus_of_places(1, &first))
        return;
    CPU_AND_S(sizeof first.set, first.set, first.set, own.set);
    const struct cpus *chosen = CPU_COUNT_S(sizeof first.set, first.set) > 0 ? &first : &own;
    sched_setaffinity(0, sizeof chosen->set, chosen->set);
}
