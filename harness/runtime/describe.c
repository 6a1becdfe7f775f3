#include "harness/runtime/describe.h"

#include "counters/machine.h"
#include "harness/runtime/rank.h"

#include <errno.h>
#include <math.h>
#include <percycle.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *percycle_version(void) {
    return VERSION_TEXT(PERCYCLE_VERSION_MAJOR, PERCYCLE_VERSION_MINOR, PERCYCLE_VERSION_PATCH);
}

static void describe_run(struct result *result) {
    result->context.version = percycle_version();
    time_t now = time(NULL);
    struct tm utc;
    char date[32];
    if (gmtime_r(&now, &utc) && strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &utc))
        result->context.date = percycle_arena_text_if_any(&result->arena, date);
    result->context.program = percycle_arena_text_if_any(&result->arena, program_invocation_short_name);
    result->context.pid = getpid();
    result->context.rank = percycle_rank() < 0 ? NAN : (double)percycle_rank();
    result->context.rank_count = percycle_rank_count() < 0 ? NAN : (double)percycle_rank_count();
    struct utsname system;
    if (uname(&system) == 0) {
        result->context.host = percycle_arena_text_if_any(&result->arena, system.nodename);
        result->context.kernel = percycle_arena_text_if_any(&result->arena, system.release);
        result->context.architecture = percycle_arena_text_if_any(&result->arena, system.machine);
    }
}

void percycle_describe_machine(struct result *result, const struct clock_choice *clock, int cpu) {
    describe_run(result);
    struct machine machine = percycle_machine("", cpu);
    result->context.cpu =
        percycle_arena_text_if_any(&result->arena, machine.cpu[0] ? machine.cpu : result->context.architecture);
    result->context.virtual_machine = percycle_tristate(machine.is_virtual);
    result->context.governor = percycle_arena_text_if_any(&result->arena, machine.governor);
    result->context.turbo = percycle_arena_text_if_any(&result->arena, machine.turbo);
    result->context.clock = percycle_clock_names[clock->uses_pmu ? ROW_CLOCK_PMU : ROW_CLOCK_ESTIMATED];
    result->context.clock_reason = percycle_arena_text_if_any(&result->arena, clock->reason);
    result->context.clock_cause = percycle_arena_text_if_any(&result->arena, clock->cause);
    result->context.clock_remedy = percycle_arena_text_if_any(&result->arena, clock->remedy);
    result->context.counter_read_ns = round(clock->read_ns * 10) / 10;
}

void percycle_describe_topology(struct result *result, const struct topology *topology) {
    result->context.packages = topology->packages > 0 ? (double)topology->packages : NAN;
    result->context.cores = topology->cores > 0 ? (double)topology->cores : NAN;
    result->context.cpus = topology->cpus;
    result->context.cpus_allowed = topology->allowed;
    result->context.threads_per_core = topology->threads_per_core;
    result->context.numa_nodes = topology->numa_nodes;
    result->context.core_kind = percycle_arena_text_if_any(&result->arena, topology->core_kind);
    result->context.caches.count = 0;
    result->context.caches.items = percycle_arena_alloc(&result->arena, 0);
    for (const struct cache *cache = topology->caches; cache < topology->caches + topology->cache_count; cache++)
        ARENA_APPEND(&result->arena, result->context.caches,
                     (struct context_cache){cache->level, cache->type, cache->bytes ? (double)cache->bytes : NAN,
                                            cache->line_bytes ? (double)cache->line_bytes : NAN,
                                            .cpus_sharing = cache->cpus_sharing});
}
