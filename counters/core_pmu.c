#include "counters/core_pmu.h"

#include "counters/sysfs.h"

#include <dirent.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#define DEVICES "/sys/bus/event_source/devices"

struct core_pmu percycle_core_pmu(const char *root, int cpu) {
    struct core_pmu found = {0};
    char path[PATH_MAX], cpus[1024];
    snprintf(path, sizeof path, "%s" DEVICES, root);
    DIR *devices = opendir(path);
    if (!devices)
        return found;
    for (const struct dirent *device; (device = readdir(devices));) {
        /* A core PMU lists its CPUs, unless it is x86's only one. The others have `cpumask` or nothing. */
        snprintf(path, sizeof path, DEVICES "/%s/cpus", device->d_name);
        bool lists_cpus = percycle_read_line(root, path, cpus, sizeof cpus);
        if (!lists_cpus && strcmp(device->d_name, "cpu") != 0)
            continue;
        found.kinds++;
        if (lists_cpus && !percycle_cpu_list_has(cpus, cpu))
            continue;
        snprintf(found.name, sizeof found.name, "%.63s", device->d_name);
        snprintf(path, sizeof path, DEVICES "/%s/type", device->d_name);
        found.type = (uint32_t)percycle_read_number(root, path, PERF_TYPE_RAW);
    }
    closedir(devices);
    return found;
}

/* The Arm architecture's number for a generic event, or 0. */
static uint64_t arm_event_number(const struct event *event) {
    static const uint64_t numbers[] = {
        [PERF_COUNT_HW_CPU_CYCLES] = 0x11,
        [PERF_COUNT_HW_INSTRUCTIONS] = 0x08,
        [PERF_COUNT_HW_CACHE_REFERENCES] = 0x04,
        [PERF_COUNT_HW_CACHE_MISSES] = 0x03,
        [PERF_COUNT_HW_BRANCH_MISSES] = 0x10,
        [PERF_COUNT_HW_BUS_CYCLES] = 0x1d,
        [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = 0x23,
        [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = 0x24,
    };
    bool is_listed = event->type == PERF_TYPE_HARDWARE && event->config < sizeof numbers / sizeof *numbers;
    return is_listed ? numbers[event->config] : 0;
}

struct event percycle_event_on_pmu(struct event event, const struct core_pmu *pmu) {
    if (pmu->kinds < 2 || !pmu->name[0])
        return event;
    /* Older Arm drivers refuse the extended type, and all need their own type for reads from user space. */
    bool is_arm = strncmp(pmu->name, "armv", 4) == 0;
    uint64_t arm_number = is_arm ? arm_event_number(&event) : 0;
    if (arm_number) {
        event.type = pmu->type;
        event.config = arm_number;
    } else if (event.type == PERF_TYPE_HARDWARE || event.type == PERF_TYPE_HW_CACHE) {
        event.config |= (uint64_t)pmu->type << 32;
    } else if (event.type == PERF_TYPE_RAW && is_arm) {
        /* Not on Intel, where a raw code is the P cores' and means something else on the others. */
        event.type = pmu->type;
    }
    return event;
}
