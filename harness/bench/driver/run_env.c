#include "harness/bench/driver/run_env.h"

#include "base/json.h"
#include "counters/estimate.h"
#include "counters/event_names.h"
#include "counters/evict.h"
#include "harness/runtime/describe.h"

#include <errno.h>
#include <math.h>
#include <string.h>

bool percycle_venue_open(struct venue *venue, const struct run_options *options, struct problem *problem) {
    *venue = (struct venue){.options = options, .events = options->settings.events};
    int error = percycle_topology_load(&venue->topology, options->cpu);
    if (error == ERANGE && options->cpu >= 0)
        return PROBLEM(problem, "--cpu: CPU %d does not exist, or is outside this process's affinity", options->cpu);
    if (error)
        return PROBLEM(problem, "hwloc cannot read the CPUs that this process may use: %s", strerror(error));
    error = percycle_topology_bind(&venue->topology, venue->topology.order, 1);
    if (error)
        return PROBLEM(problem, "cannot pin to CPU %d: %s", venue->topology.order[0], strerror(error));

    venue->clock = percycle_choose_clock(options->settings.clock);
    if (options->settings.clock == CLOCK_WISH_PMU && !venue->clock.uses_pmu)
        return PROBLEM(problem,
                       "PERCYCLE_CLOCK is pmu, but there is no cycle counter: %s; `percycle machine` says more",
                       venue->clock.reason);
    if (venue->clock.uses_pmu)
        percycle_events_add_defaults(&venue->events);
    return true;
}

void percycle_venue_close(struct venue *venue) {
    if (venue->topology.allowed > 0)
        percycle_topology_bind(&venue->topology, venue->topology.order, venue->topology.allowed);
    percycle_topology_free(&venue->topology);
}

static double mean_nops_here(struct venue *venue) {
    enum { PROBES = 8 };
    double sum = 0;
    for (int i = 0; i < PROBES; i++) {
        double nops = percycle_probe().nops_per_cycle;
        percycle_quiet_record(&venue->quiet, nops);
        sum += nops;
    }
    return sum / PROBES;
}

void percycle_venue_find_quiet_cpu(struct venue *venue) {
    enum { MOST_TRIED = 4 };
    struct topology *topology = &venue->topology;
    int candidates = venue->options->cpu >= 0 ? 1 : topology->equals < MOST_TRIED ? topology->equals : MOST_TRIED;
    int best = 0, tried = 1;
    double best_nops = mean_nops_here(venue), level = percycle_quiet_level(&venue->quiet);
    for (; tried < candidates && !percycle_is_quiet(best_nops, level); tried++) {
        double nops = percycle_topology_bind(topology, &topology->order[tried], 1) == 0 ? mean_nops_here(venue) : 0;
        best = nops > best_nops ? tried : best;
        best_nops = fmax(nops, best_nops);
    }
    int cpu = topology->order[best];
    topology->order[best] = topology->order[0];
    topology->order[0] = cpu;
    if (best != tried - 1)
        percycle_topology_bind(topology, topology->order, 1);
}

const char *percycle_venue_objection(const struct venue *venue, const struct bench_case *each, struct arena *arena) {
    if (each->threads > venue->topology.allowed)
        return percycle_arena_text(arena, "it needs %d CPUs, and this process is allowed %d", each->threads,
                                   venue->topology.allowed);
    return each->cold && !percycle_can_evict() ? "--cold needs x86-64 or arm64" : NULL;
}

void percycle_venue_describe(const struct venue *venue, const struct benchmark *benchmark, struct result *result) {
    percycle_describe_machine(result, &venue->clock, venue->topology.order[0]);
    percycle_describe_topology(result, &venue->topology);
    percycle_context_set_number(result, "ghz", round(venue->ghz_sum / venue->ghz_count * 1000) / 1000);
    double level = percycle_quiet_level(&venue->quiet);
    percycle_context_set_number(result, "quiet_level", level > 0 ? round(level * 100) / 100 : NAN);
    if (!benchmark)
        return;
    percycle_context_set_text(result, "compiler", benchmark->compiler);
    percycle_context_set_text(result, "flags", benchmark->flags);
    percycle_json_set_flag(result->context, "optimised", benchmark->optimised);
}
