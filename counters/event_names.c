/* libpfm4's header has its own copy of the perf ABI, so no other file includes it. */
#include "counters/event_names.h"

#include <ctype.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* libpfm4 has no locks of its own. */
static pthread_mutex_t pfm_lock = PTHREAD_MUTEX_INITIALIZER;

static void free_lock_in_child(void) {
    pfm_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* Another thread may hold the lock at a fork, and would never release it in the child. */
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, free_lock_in_child);
}

typedef void (*name_visitor)(const char *name, const char *description, void *state);

static void visit_event(int index, name_visitor visit, void *state) {
    pfm_event_info_t event = {.size = sizeof event};
    if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
        return;
    /* Names are blind to case, and perf's users know the generic ones in small letters. */
    char base[PERCYCLE_EVENT_NAME_SIZE];
    snprintf(base, sizeof base, "%s", event.name);
    for (char *letter = base; event.pmu == PFM_PMU_PERF_EVENT && !strchr(base, '_') && *letter; letter++)
        *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    visit(base, event.desc, state);
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS || mask.type != PFM_ATTR_UMASK)
            continue;
        char name[2 * PERCYCLE_EVENT_NAME_SIZE];
        snprintf(name, sizeof name, "%s:%s", base, mask.name);
        visit(name, mask.desc, state);
    }
}

void percycle_events_visit(name_visitor visit, void *state) {
    pthread_mutex_lock(&pfm_lock);
    bool ready = pfm_initialize() == PFM_SUCCESS;
    for (int id = 0; ready && id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        /* An uncore PMU counts for a whole socket, never for a thread. */
        if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type == PFM_PMU_TYPE_UNCORE || id == PFM_PMU_PERF_EVENT_RAW)
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
            visit_event(index, visit, state);
    }
    pthread_mutex_unlock(&pfm_lock);
}

static size_t smallest(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein distance, blind to case. `typed` is shorter than PERCYCLE_EVENT_NAME_SIZE. */
static size_t edit_distance(const char *typed, const char *name) {
    size_t length = strlen(typed), costs[PERCYCLE_EVENT_NAME_SIZE];
    for (size_t i = 0; i <= length; i++)
        costs[i] = i;
    for (; *name; name++) {
        size_t diagonal = costs[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replace = diagonal + (tolower((unsigned char)typed[i - 1]) != tolower((unsigned char)*name));
            diagonal = costs[i];
            costs[i] = smallest(replace, smallest(costs[i], costs[i - 1]) + 1);
        }
    }
    return costs[length];
}

struct nearest {
    const char *typed;
    char name[PERCYCLE_EVENT_NAME_SIZE];
    size_t distance;
};

static void keep_nearest(const char *name, const char *description, void *state) {
    (void)description;
    struct nearest *nearest = state;
    size_t distance = edit_distance(nearest->typed, name);
    if (distance < nearest->distance) {
        nearest->distance = distance;
        snprintf(nearest->name, sizeof nearest->name, "%s", name);
    }
}

void percycle_nearest_event(const char *typed, char name[static PERCYCLE_EVENT_NAME_SIZE]) {
    char shortened[PERCYCLE_EVENT_NAME_SIZE];
    snprintf(shortened, sizeof shortened, "%s", typed);
    struct nearest nearest = {.typed = shortened, .distance = SIZE_MAX};
    percycle_events_visit(keep_nearest, &nearest);
    memcpy(name, nearest.name, sizeof nearest.name);
}

static void explain_bad_name(const char *name, int status, char *why) {
    char nearest[PERCYCLE_EVENT_NAME_SIZE];
    percycle_nearest_event(name, nearest);
    if (status == PFM_ERR_NOTFOUND || status == PFM_ERR_ATTR)
        snprintf(why, PERCYCLE_REASON_SIZE,
                 "unknown event '%s'; the nearest is '%s' (`percycle events` lists the names)", name, nearest);
    else
        snprintf(why, PERCYCLE_REASON_SIZE, "bad event '%s': %s (`percycle events` lists the names)", name,
                 pfm_strerror(status));
}

static int encode(struct event *event) {
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
    pthread_mutex_lock(&pfm_lock);
    int status = pfm_initialize();
    if (status == PFM_SUCCESS)
        status = pfm_get_os_event_encoding(event->name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    pthread_mutex_unlock(&pfm_lock);
    event->type = attr.type;
    event->config = attr.config;
    event->config1 = attr.config1;
    event->config2 = attr.config2;
    event->exclude_user = attr.exclude_user;
    event->exclude_kernel = attr.exclude_kernel;
    return status;
}

static bool has_name(const struct event_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->events[i].name, name) == 0)
            return true;
    return false;
}

static bool add_named(struct event_list *list, const char *name, size_t length, char *why) {
    struct event event = {0};
    if (length >= sizeof event.name) {
        snprintf(why, PERCYCLE_REASON_SIZE, "unknown event '%.40s...': the name is too long", name);
        return false;
    }
    memcpy(event.name, name, length);
    if (has_name(list, event.name))
        return true;
    int status = encode(&event);
    if (status != PFM_SUCCESS) {
        explain_bad_name(event.name, status, why);
        return false;
    }
    if (list->count == PERCYCLE_MAX_EVENTS) {
        snprintf(why, PERCYCLE_REASON_SIZE, "'%s' is one event too many: the limit is %d", event.name,
                 PERCYCLE_MAX_EVENTS);
        return false;
    }
    list->events[list->count++] = event;
    return true;
}

bool percycle_events_parse(struct event_list *list, const char *names, char why[static PERCYCLE_REASON_SIZE]) {
    static const char separators[] = ", \t\r\n";
    bool all_good = true;
    char later_cause[PERCYCLE_REASON_SIZE];
    for (names += strspn(names, separators); *names; names += strspn(names, separators)) {
        size_t length = strcspn(names, separators);
        all_good = add_named(list, names, length, all_good ? why : later_cause) && all_good;
        names += length;
    }
    return all_good;
}

void percycle_events_add_defaults(struct event_list *list) {
    static const struct event defaults[] = {
        {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = true, .unasked = true},
        {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, .exclude_kernel = true, .unasked = true},
    };
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++)
        if (list->count < PERCYCLE_MAX_EVENTS && !has_name(list, defaults[i].name))
            list->events[list->count++] = defaults[i];
}
