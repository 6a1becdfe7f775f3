#include "harness/runtime/describe.h"

#include "base/json.h"
#include "counters/machine.h"
#include "harness/runtime/rank.h"
#include "harness/runtime/settings.h"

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
    percycle_context_set_text(result, "version", percycle_version());
    time_t now = time(NULL);
    struct tm utc;
    char date[32];
    if (gmtime_r(&now, &utc) && strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &utc))
        percycle_context_set_text(result, "date", date);
    percycle_context_set_text(result, "program", program_invocation_short_name);
    percycle_context_set_number(result, "pid", getpid());
    percycle_context_set_number(result, "rank", percycle_rank() < 0 ? NAN : (double)percycle_rank());
    percycle_context_set_number(result, "rank_count", percycle_rank_count() < 0 ? NAN : (double)percycle_rank_count());
    struct utsname system;
    if (uname(&system) == 0) {
        percycle_context_set_text(result, "host", system.nodename);
        percycle_context_set_text(result, "kernel", system.release);
        percycle_context_set_text(result, "architecture", system.machine);
    }
}

void percycle_describe_machine(struct result *result, const struct clock_choice *clock, int cpu) {
    describe_run(result);
    struct machine machine = percycle_machine("", cpu);
    percycle_context_set_text(result, "cpu",
                              machine.cpu[0] ? machine.cpu : percycle_context_text(result, "architecture"));
    percycle_json_set_flag(result->context, "virtual_machine", machine.is_virtual);
    percycle_context_set_text(result, "governor", machine.governor);
    percycle_context_set_text(result, "turbo", machine.turbo);
    percycle_context_set_text(result, "clock",
                              percycle_clock_names[clock->uses_pmu ? ROW_CLOCK_PMU : ROW_CLOCK_ESTIMATED]);
    percycle_context_set_text(result, "clock_reason", clock->reason);
    percycle_context_set_text(result, "clock_cause", clock->cause);
    percycle_context_set_text(result, "clock_remedy", clock->remedy);
    percycle_context_set_number(result, "counter_read_ns", round(clock->read_ns * 10) / 10);
}

void percycle_describe_topology(struct result *result, const struct topology *topology) {
    percycle_context_set_number(result, "packages", topology->packages > 0 ? (double)topology->packages : NAN);
    percycle_context_set_number(result, "cores", topology->cores > 0 ? (double)topology->cores : NAN);
    percycle_context_set_number(result, "cpus", topology->cpus);
    percycle_context_set_number(result, "cpus_allowed", topology->allowed);
    percycle_context_set_number(result, "threads_per_core", topology->threads_per_core);
    percycle_context_set_number(result, "numa_nodes", topology->numa_nodes);
    percycle_context_set_text(result, "core_kind", topology->core_kind);
    struct json_object *caches = percycle_json_set(result->context, "caches", json_object_new_array());
    for (size_t i = 0; i < topology->cache_count; i++) {
        const struct cache *cache = &topology->caches[i];
        struct json_object *entry = percycle_json_append(caches, json_object_new_object());
        percycle_json_set_number(entry, "level", cache->level);
        percycle_json_set_text(entry, "type", cache->type);
        percycle_json_set_number(entry, "bytes", cache->bytes ? (double)cache->bytes : NAN);
        percycle_json_set_number(entry, "line_bytes", cache->line_bytes ? (double)cache->line_bytes : NAN);
        percycle_json_set_number(entry, "cpus_sharing", cache->cpus_sharing);
    }
}
