#include "results/model/peaks.h"

#include <math.h>
#include <string.h>

bool percycle_peaks_are_own(const struct result *result) {
    return result->context.peaks && !result->context.peaks_from;
}

static struct peaks_origin origin_of(const struct result *result) {
    const struct context *context = &result->context;
    if (context->peaks_from)
        return *context->peaks_from;
    return (struct peaks_origin){context->cpu, context->core_kind, context->host, context->date,
                                 .partial = result->partial};
}

void percycle_peaks_copy(struct result *into, const struct result *from) {
    struct peaks_origin origin = origin_of(from);
    struct context source;
    percycle_codec_clear(&percycle_context_codec, &source);
    source.peaks = from->context.peaks;
    source.peaks_from = &origin;
    into->context.peaks = NULL;
    into->context.peaks_from = NULL;
    percycle_codec_fill(&percycle_context_codec, &into->arena, &into->context, &source);
    percycle_notes_drop(&into->notes, NOTE_PARTIAL_PEAKS);
    if (origin.partial)
        percycle_notes_add(&into->arena, &into->notes, NOTE_PARTIAL_PEAKS,
                           "the run that measured the peaks was interrupted, so ceilings may be missing or read low");
}

const char *percycle_peaks_foreign_cpu(const struct result *result) {
    const struct peaks_origin *origin = result->context.peaks_from;
    if (!origin)
        return NULL;
    struct arena scratch = {0};
    struct context theirs = {.cpu = origin->cpu, .core_kind = origin->core_kind};
    bool differs = percycle_context_differences(&result->context, &theirs, &scratch).count > 0;
    percycle_arena_free(&scratch);
    return differs || result->context.mixed_cpus ? origin->cpu : NULL;
}

bool percycle_peaks_are_disturbed(const struct result *result) {
    return result->context.peaks && result->context.peaks->one.disturbed;
}

struct level_peaks *percycle_peaks_find_level(const struct team_peaks *team, const char *name) {
    for (size_t i = 0; i < team->levels.count; i++)
        if (team->levels.items[i].name && strcmp(team->levels.items[i].name, name) == 0)
            return &team->levels.items[i];
    return NULL;
}

double *percycle_peaks_find_ops(const struct team_peaks *team, const char *type) {
    for (size_t i = 0; i < team->ops_per_cycle.count; i++)
        if (strcmp(team->ops_per_cycle.items[i].name, type) == 0)
            return &team->ops_per_cycle.items[i].value;
    return NULL;
}

static double positive(double number) {
    return number > 0 ? number : NAN;
}

static double ops_ceiling(const struct team_peaks *team, const char *type) {
    const double *ops = percycle_peaks_find_ops(team, type);
    return ops ? positive(*ops) : NAN;
}

bool percycle_peaks_know_type(const struct result *result, const char *type) {
    return !isnan(ops_ceiling(&result->context.peaks->one, type));
}

const char *percycle_peaks_fastest_type(const struct result *result) {
    const struct team_peaks *one = &result->context.peaks->one;
    const char *fastest = "float";
    for (size_t i = 0; i < one->ops_per_cycle.count; i++)
        if (one->ops_per_cycle.items[i].value > ops_ceiling(one, fastest))
            fastest = one->ops_per_cycle.items[i].name;
    return fastest;
}

static void raise_to_one(struct result *result, const char *name, double *all, double one) {
    if (!all || !(positive(*all) < one))
        return;
    *all = one;
    percycle_notes_add(&result->arena, &result->notes, NOTE_PEAKS,
                       "%s: all cores together measured less than one alone, so they are given its ceiling; they may "
                       "hinder each other, or the machine was busy",
                       name);
}

void percycle_peaks_raise_team(struct result *result) {
    struct peaks *peaks = result->context.peaks;
    for (size_t i = 0; i < peaks->one.levels.count; i++) {
        const struct level_peaks *one = &peaks->one.levels.items[i];
        struct level_peaks *all = percycle_peaks_find_level(&peaks->all, one->name);
        if (!all)
            continue;
        raise_to_one(result, one->name, &all->read, one->read);
        raise_to_one(result, one->name, &all->write, one->write);
        raise_to_one(result, one->name, &all->bytes_per_cycle, one->bytes_per_cycle);
    }
    for (size_t i = 0; i < peaks->one.ops_per_cycle.count; i++) {
        const struct named_number *one = &peaks->one.ops_per_cycle.items[i];
        raise_to_one(result, one->name, percycle_peaks_find_ops(&peaks->all, one->name), one->value);
    }
}

/* Each thread can do what one does alone, until they reach what all did together. */
static double team_ceiling(double threads, double one, double all) {
    return one > 0 ? fmax(one, fmin(threads * one, positive(all))) : NAN;
}

struct ceilings percycle_peaks_ceilings(const struct result *result, double threads, const char *type) {
    static const struct team_peaks no_team;
    static const struct level_peaks no_level;
    const struct team_peaks *one = &result->context.peaks->one;
    /* A smaller team sets no limit to this one. */
    const struct team_peaks *all =
        result->context.peaks->all.threads >= threads ? &result->context.peaks->all : &no_team;
    struct ceilings ceilings = {.ops = team_ceiling(threads, ops_ceiling(one, type), ops_ceiling(all, type))};
    for (size_t i = 0; i < one->levels.count && i < MOST_LEVELS; i++) {
        const struct level_peaks *level = &one->levels.items[i];
        if (!level->name)
            continue;
        const struct level_peaks *shared = percycle_peaks_find_level(all, level->name);
        shared = shared ? shared : &no_level;
        ceilings.levels[ceilings.level_count++] = (struct level_ceiling){
            level->name,
            positive(level->bytes) * (i < OWN_CACHE_LEVELS ? threads : 1),
            team_ceiling(threads, level->read, shared->read),
            team_ceiling(threads, level->write, shared->write),
            team_ceiling(threads, level->bytes_per_cycle, shared->bytes_per_cycle),
        };
    }
    return ceilings;
}
