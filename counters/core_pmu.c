#include "counters/core_pmu.h"

#include "counters/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices"

static void look_at_device(const char *root, const char *device, int cpu, struct core_pmu *found) {
    char path[sizeof DEVICES "//cpus" + NAME_MAX], cpus[1024];
    /* A core PMU lists its CPUs, unless it is x86's only one. The others have `cpumask` or nothing. */
    snprintf(path, sizeof path, DEVICES "/%s/cpus", device);
    bool lists_cpus = percycle_read_line(root, path, cpus, sizeof cpus);
    if (!lists_cpus && strcmp(device, "cpu") != 0)
        return;
    found->kinds++;
    if (lists_cpus && !percycle_cpu_list_has(cpus, cpu))
        return;
    snprintf(found->name, sizeof found->name, "%.63s", device);
    snprintf(path, sizeof path, DEVICES "/%s/type", device);
    found->type = (uint32_t)percycle_read_number(root, path, PERF_TYPE_RAW);
}

/* opendir() would use the heap, and a thread's first region may be in a signal handler. */
struct core_pmu percycle_core_pmu(const char *root, int cpu) {
    struct core_pmu found = {0};
    alignas(struct dirent64) char buffer[PATH_MAX];
    snprintf(buffer, sizeof buffer, "%s" DEVICES, root);
    int devices = open(buffer, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (devices < 0)
        return found;
    for (ssize_t bytes; (bytes = getdents64(devices, buffer, sizeof buffer)) > 0;) {
        for (ssize_t at = 0; at < bytes;) {
            const struct dirent64 *device = (const void *)&buffer[at];
            look_at_device(root, device->d_name, cpu, &found);
            at += device->d_reclen;
        }
    }
    close(devices);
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
