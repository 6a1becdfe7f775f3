#include "counters/counter.h"

#include "base/keep_errno.h"
#include "counters/core_pmu.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

const struct event percycle_cycles_event = {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
                                            .exclude_kernel = true};

bool percycle_event_is_hardware(const struct event *event) {
    return event->type != PERF_TYPE_SOFTWARE && event->type != PERF_TYPE_TRACEPOINT;
}

/* A system call that fills fresh memory takes its faults in the kernel. A name with a modifier has made its own choice.
 */
static bool is_any_fault(const struct event *event) {
    const char *colon = strrchr(event->name, ':');
    bool has_modifier = colon && colon > event->name && colon[-1] != ':';
    return event->type == PERF_TYPE_SOFTWARE && !has_modifier &&
           (event->config == PERF_COUNT_SW_PAGE_FAULTS || event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
            event->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

/* These happen inside the kernel, so they read 0 if it is excluded. */
static bool happens_in_kernel(const struct event *event) {
    return event->type == PERF_TYPE_TRACEPOINT ||
           (event->type == PERF_TYPE_SOFTWARE &&
            (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES || event->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             event->config == 11 /* cgroup switches, which older headers lack */));
}

static bool read_rusage(uint64_t config, bool whole_process, uint64_t *value) {
    struct rusage usage;
    if (getrusage(whole_process ? RUSAGE_SELF : RUSAGE_THREAD, &usage) != 0)
        return false;
    switch (config) {
    case PERF_COUNT_SW_PAGE_FAULTS: *value = (uint64_t)(usage.ru_minflt + usage.ru_majflt); return true;
    case PERF_COUNT_SW_PAGE_FAULTS_MIN: *value = (uint64_t)usage.ru_minflt; return true;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ: *value = (uint64_t)usage.ru_majflt; return true;
    case PERF_COUNT_SW_CONTEXT_SWITCHES: *value = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw); return true;
    default: return false;
    }
}

/* The last quarter of the descriptors is left to the program, which must not fail on our account. */
static bool is_in_reserve(long fd) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd >= limit.rlim_cur - limit.rlim_cur / 4;
}

/* A program that has closed its standard streams expects their numbers for the next files that it opens. */
static int move_above_stderr(int fd) {
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), error = errno;
    close(fd);
    errno = error;
    return moved;
}

static int open_descriptor(const struct event *event, unsigned options) {
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = event->type,
        .config = event->config,
        .config1 = event->config1,
        .config2 = event->config2,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .pinned = (options & COUNTER_PINNED) != 0,
        .inherit = (options & COUNTER_INHERITED) != 0,
        .exclude_user = event->exclude_user,
        .exclude_kernel = event->exclude_kernel && !happens_in_kernel(event) && !is_any_fault(event),
        .exclude_hv = 1,
    };
#ifdef __aarch64__
    if (percycle_event_is_hardware(event) && !attr.inherit)
        attr.config1 |= 2; /* asks for access from user space */
#endif
    long fd;
    do
        fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    while (fd < 0 && errno == EINTR);
    fd = fd >= 0 && fd <= STDERR_FILENO ? move_above_stderr((int)fd) : fd;
    if (fd >= 0 && is_in_reserve(fd)) {
        close((int)fd);
        errno = EMFILE;
        return -1;
    }
    return (int)fd;
}

/* Asked once, so that on other machines a thread's first region opens no file and takes no memory from the heap. */
static bool is_hybrid(void) {
    static int kinds = -1;
    if (__atomic_load_n(&kinds, __ATOMIC_RELAXED) < 0)
        __atomic_store_n(&kinds, percycle_core_pmu("", 0).kinds, __ATOMIC_RELAXED);
    return __atomic_load_n(&kinds, __ATOMIC_RELAXED) > 1;
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

int percycle_counter_open(struct counter *counter, const struct event *event, unsigned options) {
    *counter = (struct counter){.inherited = (options & COUNTER_INHERITED) != 0, .config = event->config};
    bool is_hardware = percycle_event_is_hardware(event);
    struct core_pmu pmu = is_hardware && is_hybrid() ? percycle_core_pmu("", sched_getcpu()) : (struct core_pmu){0};
    struct event addressed = percycle_event_on_pmu(*event, &pmu);
    counter->fd = open_descriptor(&addressed, options);
    if (counter->fd < 0 || ioctl(counter->fd, PERF_EVENT_IOC_ID, &counter->id) != 0) {
        int cause = errno;
        if (counter->fd >= 0)
            close(counter->fd);
        uint64_t value;
        if (event->type != PERF_TYPE_SOFTWARE || !read_rusage(event->config, false, &value))
            return cause;
        counter->source = COUNTER_RUSAGE;
        return 0;
    }
    counter->source = COUNTER_PERF;
    if (is_hardware && !counter->inherited) {
        /* This fails once the allowance of locked memory is spent. Reads are then slower, and as true. */
        void *page = mmap(NULL, page_size(), PROT_READ, MAP_SHARED, counter->fd, 0);
        counter->page = page == MAP_FAILED ? NULL : page;
    }
    return 0;
}

/* The program may have closed the descriptor and opened a file under its number, which we must not read or close. */
static bool owns_descriptor(const struct counter *counter) {
    uint64_t id = 0;
    return counter->source == COUNTER_PERF && ioctl(counter->fd, PERF_EVENT_IOC_ID, &id) == 0 && id == counter->id;
}

void percycle_counter_disown(struct counter *counter) {
    if (owns_descriptor(counter))
        close(counter->fd);
    *counter = (struct counter){0};
}

void percycle_counter_close(struct counter *counter) {
    if (counter->page)
        munmap((void *)counter->page, page_size());
    percycle_counter_disown(counter);
}

bool percycle_counter_syscall_read(const struct counter *counter, struct count *count) {
    KEEP_ERRNO;
    *count = (struct count){0, 0, 0};
    /* The C library's read() would make every region a cancellation point. */
    return counter->source == COUNTER_RUSAGE
               ? read_rusage(counter->config, counter->inherited, &count->value)
               : owns_descriptor(counter) && syscall(SYS_read, counter->fd, count, sizeof *count) == sizeof *count;
}
