#include "harness/runtime/settings.h"

#include "base/text.h"
#include "base/whole_file.h"
#include "counters/event_names.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An empty variable counts as unset. A set-user-ID program must not write where its caller says. */
static const char *variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && value[0] ? value : NULL;
}

/* Neither file need exist yet. */
static bool name_one_file(const char *left, const char *right) {
    const char *const paths[] = {left, right};
    struct stat folders[2] = {0};
    for (int i = 0; i < 2; i++) {
        size_t length = (size_t)(basename(paths[i]) - paths[i]);
        if (length < PATH_MAX)
            stat(length ? strndupa(paths[i], length) : ".", &folders[i]);
    }
    return strcmp(basename(left), basename(right)) == 0 && (folders[0].st_ino || strcmp(left, right) == 0) &&
           folders[0].st_dev == folders[1].st_dev && folders[0].st_ino == folders[1].st_ino;
}

static bool take_trace(struct settings *settings, const char *pattern, struct problem *problem) {
    const char *extension = strrchr(pattern, '.');
    settings->traces_csv = extension && strcasecmp(extension, ".csv") == 0;
    if (!settings->traces_csv && (!extension || strcasecmp(extension, ".json") != 0))
        return PROBLEM(problem, "'%s' names no format of trace; end it in .json or .csv", pattern);
    if (settings->out && name_one_file(settings->out, pattern))
        return PROBLEM(problem, "'%s' is PERCYCLE_OUT too; give the trace a file of its own", pattern);
    char path[PATH_MAX];
    if (!percycle_expand_path(path, pattern, false, problem))
        return false;
    int error = percycle_check_writable(path);
    settings->trace = error ? NULL : pattern;
    return !error || PROBLEM(problem, "cannot write %s: %s", path, strerror(error));
}

static bool take_trace_limit(struct settings *settings, const char *text) {
    static const char *const suffixes[] = {"", "k", "M", "G"};
    const char *suffix;
    double limit = percycle_read_decimal(text, &suffix);
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        if (strcasecmp(suffix, suffixes[i]) == 0 && limit < 0x1p63 && fabs(limit - round(limit)) < 1e-6) {
            settings->trace_limit = (uint64_t)round(limit);
            return true;
        }
        limit *= 1000;
    }
    return false;
}

static void read_trace(struct settings *settings, void (*complain)(const char *text, void *state), void *state) {
    const char *pattern = variable("PERCYCLE_TRACE"), *limit = variable("PERCYCLE_TRACE_LIMIT");
    struct problem problem;
    if (pattern && !take_trace(settings, pattern, &problem)) {
        percycle_describe_problem(&problem, "PERCYCLE_TRACE: %s", problem.text);
        complain(problem.text, state);
    }
    settings->trace_limit = UINT64_MAX;
    if (settings->trace && limit && !take_trace_limit(settings, limit)) {
        percycle_describe_problem(&problem,
                                  "PERCYCLE_TRACE_LIMIT is '%s'; use a number of calls, like 5000, 200k or 1M", limit);
        complain(problem.text, state);
    }
}

void percycle_read_settings(struct settings *settings, void (*complain)(const char *text, void *state), void *state) {
    *settings = (struct settings){.fenced = true, .out = variable("PERCYCLE_OUT")};
    struct problem problem;

    const char *clock = variable("PERCYCLE_CLOCK");
    if (clock && strcasecmp(clock, "pmu") == 0) {
        settings->clock = CLOCK_WISH_PMU;
    } else if (clock && strcasecmp(clock, "estimated") == 0) {
        settings->clock = CLOCK_WISH_ESTIMATED;
    } else if (clock && strcasecmp(clock, "auto") != 0) {
        percycle_describe_problem(&problem, "PERCYCLE_CLOCK is '%s'; use auto, pmu or estimated", clock);
        complain(problem.text, state);
    }

    const char *fence = variable("PERCYCLE_FENCE");
    if (fence && strcasecmp(fence, "off") == 0) {
        settings->fenced = false;
    } else if (fence && strcasecmp(fence, "on") != 0) {
        percycle_describe_problem(&problem, "PERCYCLE_FENCE is '%s'; use on or off", fence);
        complain(problem.text, state);
    }

    const char *events = variable("PERCYCLE_EVENTS");
    char why[PERCYCLE_REASON_SIZE];
    if (events && !percycle_events_parse(&settings->events, events, why)) {
        percycle_describe_problem(&problem, "PERCYCLE_EVENTS: %s", why);
        complain(problem.text, state);
    }
    read_trace(settings, complain, state);
}

long percycle_rank(void) {
    /* MPI comes first: under mpirun in a Slurm job, every rank inherits one SLURM_PROCID. */
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = variable(names[i]);
        if (value && !value[strspn(value, "0123456789")])
            return strtol(value, NULL, 10);
    }
    return -1;
}

enum { FIELD_SIZE = HOST_NAME_MAX + 1 };

static bool expand_field(char text[static FIELD_SIZE], char letter) {
    switch (letter) {
    case 'p': snprintf(text, FIELD_SIZE, "%d", getpid()); return true;
    case 'r': snprintf(text, FIELD_SIZE, "%ld", percycle_rank() < 0 ? 0 : percycle_rank()); return true;
    case '%': return true;
    case 'h': gethostname(text, FIELD_SIZE - 1); return true;
    default: return false;
    }
}

static bool has_pid_field(const char *pattern) {
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 'p')
            return true;
    return false;
}

/* Where the process ID goes in a name without %p. A device or a pipe keeps its name. */
static const char *place_for_pid(const char *pattern) {
    if (has_pid_field(pattern) || percycle_is_written_in_place(pattern))
        return NULL;
    const char *extension = strrchr(pattern, '.');
    return extension && !strchr(extension, '/') ? extension : pattern + strlen(pattern);
}

/* It uses no stream, since a process's first region may be in a signal handler. */
bool percycle_expand_path(char path[static PATH_MAX], const char *pattern, bool needs_pid, struct problem *problem) {
    path[0] = '\0';
    const char *pid_place = needs_pid ? place_for_pid(pattern) : NULL;
    size_t length = 0;
    for (const char *at = pattern; length < PATH_MAX - 1; at++) {
        if (at == pid_place)
            length += (size_t)snprintf(path + length, PATH_MAX - length, ".%d", getpid());
        if (!*at || length >= PATH_MAX - 1)
            break;
        char text[FIELD_SIZE] = {*at};
        if (*at == '%' && !expand_field(text, *++at))
            return PROBLEM(problem, "cannot write %s: a %% must be followed by p, h, r or another %%", pattern);
        length += (size_t)snprintf(path + length, PATH_MAX - length, "%s", text);
    }
    return length < PATH_MAX - 1 || PROBLEM(problem, "cannot write %.60s...: the name is too long", pattern);
}
