/* A callback settles each event. A runtime may be late with that, or never make it for a command that failed, so a
 * flush looks at the events itself. Whichever is first settles. */
#include "harness/gpu/opencl/backend.h"

#include "base/keep_errno.h"
#include "counters/ticks.h"
#include "harness/gpu/lock.h"
#include "harness/gpu/opencl/wait.h"

#include <stdlib.h>
#include <sys/queue.h>

enum { CLOSING_NS = 100000000 };

struct watch {
    TAILQ_ENTRY(watch) link; /* it is listed for as long as its event is retained */
    struct gpu_record record;
    cl_event event;
    struct known_queue *queue; /* NULL for a user event */
    uint64_t serial;
    unsigned lookers; /* threads that are using the event */
    bool is_settled, is_listed, awaits_callback;
};

static TAILQ_HEAD(watches, watch) watches = TAILQ_HEAD_INITIALIZER(watches);
static uint64_t watches_made;

static void forget_in_child(void) {
    TAILQ_INIT(&watches);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_in_child);
}

static const char *type_of(cl_event event) {
    cl_command_type type = 0;
    percycle_cl.GetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    switch (type) {
    case CL_COMMAND_NDRANGE_KERNEL:
    case CL_COMMAND_TASK: return "kernel";
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT:
    case CL_COMMAND_WRITE_IMAGE: return "copy to device";
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT:
    case CL_COMMAND_READ_IMAGE: return "copy to host";
    case CL_COMMAND_COPY_BUFFER:
    case CL_COMMAND_COPY_BUFFER_RECT:
    case CL_COMMAND_COPY_IMAGE: return "copy on device";
    case CL_COMMAND_FILL_BUFFER:
    case CL_COMMAND_FILL_IMAGE: return "fill";
    case CL_COMMAND_MAP_BUFFER:
    case CL_COMMAND_MAP_IMAGE: return "map";
    case CL_COMMAND_UNMAP_MEM_OBJECT: return "unmap";
    case CL_COMMAND_MARKER:
    case CL_COMMAND_BARRIER: return "marker";
    default: return "other";
    }
}

/* NULL for a user event. */
static cl_command_queue queue_handle_of(cl_event event) {
    cl_command_queue handle = NULL;
    percycle_cl.GetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &handle, NULL);
    return handle;
}

static struct known_queue *known_queue(cl_command_queue handle) {
    cl_device_id device = NULL;
    percycle_cl.GetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    struct queue_key key = {percycle_opencl_backend.name, (uintptr_t)device, (uintptr_t)handle};
    struct known_queue *queue = percycle_find_queue(key);
    if (queue)
        return queue;
    struct gpu_facts facts;
    percycle_cl_describe_device(device, &facts);
    return percycle_add_queue(key, &facts);
}

static void settle(struct watch *watch, cl_int status) {
    struct gpu_record *record = &watch->record;
    record->at_end.host_ns = percycle_now_ns();
    record->command = record->thread ? type_of(watch->event) : NULL;
    struct problem problem;
    struct gpu_times times;
    if (!percycle_cl_check(status, "it failed", &problem) ||
        (!watch->queue && !PROBLEM(&problem, "a user event has no times")) ||
        !percycle_cl_read_times(watch->event, &times, &problem)) {
        percycle_fail_record(record, watch->queue, problem.text);
        return;
    }
    record->at_launch.device_ns = times.queued;
    record->at_end.device_ns = times.end;
    percycle_finish_record(record, watch->queue, &times);
}

/* These two are called under the lock, and let go of it meanwhile. The first is for a looker. */
static void settle_if_first(struct watch *watch, cl_int status) {
    if (watch->is_settled || status > CL_COMPLETE)
        return;
    watch->is_settled = true;
    percycle_gpu_unlock();
    settle(watch, status);
    percycle_gpu_lock();
}

/* The last to leave a settled watch releases its event. Returns the next in the list. */
static struct watch *leave(struct watch *watch) {
    if (--watch->lookers > 0 || !watch->is_settled)
        return TAILQ_NEXT(watch, link);
    percycle_gpu_unlock();
    percycle_cl.ReleaseEvent(watch->event);
    percycle_gpu_lock();
    struct watch *next = TAILQ_NEXT(watch, link);
    TAILQ_REMOVE(&watches, watch, link);
    watch->is_listed = false;
    if (!watch->awaits_callback)
        free(watch);
    return next;
}

static void CL_CALLBACK on_completion(cl_event event, cl_int status, void *data) {
    (void)event;
    KEEP_ERRNO;
    struct watch *watch = data;
    percycle_gpu_lock();
    watch->awaits_callback = false;
    if (!watch->is_settled) {
        watch->lookers++;
        settle_if_first(watch, status);
        leave(watch);
    } else if (!watch->is_listed) {
        free(watch);
    }
    percycle_gpu_unlock();
}

static bool retain(cl_event event, struct problem *problem) {
    if (!event)
        return PROBLEM(problem, "its event is NULL");
    return percycle_cl_load(problem) &&
           percycle_cl_check(percycle_cl.RetainEvent(event), "cannot retain its event", problem);
}

void percycle_watch_cl_event(const struct gpu_record *record, void *event) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    struct problem problem;
    struct watch *watch = malloc(sizeof *watch);
    if (!(watch || PROBLEM(&problem, "out of memory")) || !retain(event, &problem)) {
        percycle_fail_record(record, NULL, problem.text);
        free(watch);
        return;
    }
    /* The program may have released the queue by the time that the command completes. */
    cl_command_queue handle = queue_handle_of(event);
    *watch = (struct watch){.record = *record,
                            .event = event,
                            .queue = handle ? known_queue(handle) : NULL,
                            .is_listed = true,
                            .awaits_callback = true};
    percycle_gpu_lock();
    watch->serial = __atomic_add_fetch(&watches_made, 1, __ATOMIC_RELAXED);
    TAILQ_INSERT_TAIL(&watches, watch, link);
    percycle_gpu_unlock();
    /* Without a callback, it is left for a flush to find. */
    if (percycle_cl.SetEventCallback(event, CL_COMPLETE, on_completion, watch) != CL_SUCCESS)
        on_completion(event, CL_QUEUED, watch);
}

struct sight {
    size_t running;
    size_t closing; /* completed, and still in another thread's hands */
};

/* Settles what has completed, up to the first that has not unless `looks_at_all`. */
static struct sight look(uint64_t last_serial, bool looks_at_all) {
    struct sight sight = {0};
    cl_command_queue flushed = NULL;
    percycle_gpu_lock();
    for (struct watch *watch = TAILQ_FIRST(&watches);
         watch && watch->serial <= last_serial && (looks_at_all || !sight.running);) {
        if (watch->is_settled) {
            sight.closing++;
            watch = TAILQ_NEXT(watch, link);
            continue;
        }
        watch->lookers++;
        percycle_gpu_unlock();
        cl_int status = percycle_cl_event_status(watch->event);
        cl_command_queue handle = status == CL_QUEUED ? queue_handle_of(watch->event) : NULL;
        if (handle && handle != flushed)
            percycle_cl.Flush(flushed = handle);
        percycle_gpu_lock();
        settle_if_first(watch, status);
        sight.running += !watch->is_settled;
        sight.closing += watch->is_settled && watch->lookers > 1;
        watch = leave(watch);
    }
    percycle_gpu_unlock();
    return sight;
}

size_t percycle_await_cl_events(uint64_t deadline_ns) {
    percycle_gpu_lock();
    uint64_t last_serial = watches_made, began_ns = percycle_now_ns();
    percycle_gpu_unlock();
    for (bool is_first = true;; is_first = false) {
        bool is_late = percycle_now_ns() >= deadline_ns;
        struct sight sight = look(last_serial, is_first || is_late);
        /* Another thread needs only a moment to finish with an event, unless the trace's file has stalled. */
        bool has_waited_enough = is_late && percycle_now_ns() - began_ns >= CLOSING_NS;
        if ((!sight.closing || has_waited_enough) && (is_late || !sight.running))
            return sight.running + sight.closing;
        percycle_cl_pause(began_ns);
    }
}

/* Just before the trace is closed. The report has counted these already. */
__attribute__((destructor(102))) static void trace_what_never_completed(void) {
    if (!__atomic_load_n(&watches_made, __ATOMIC_RELAXED))
        return;
    percycle_gpu_lock();
    for (struct watch *watch = TAILQ_FIRST(&watches); watch; watch = TAILQ_NEXT(watch, link))
        if (!watch->is_settled)
            percycle_trace_untimed(&watch->record, watch->queue, "not completed when the program ended");
    percycle_gpu_unlock();
}
