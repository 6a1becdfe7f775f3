/* Follows the events that a program tracks. A callback records each event's outcome. A runtime may be late with that,
 * or never make it for a command that failed, so a flush polls the events itself. Whichever is first records the
 * outcome, and the last thread to use an event releases it. */
#include "harness/gpu/opencl/backend.h"

#include "base/keep_errno.h"
#include "counters/ticks.h"
#include "harness/gpu/opencl/runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { CLOSING_NS = 100000000 };

struct tracked_event {
    TAILQ_ENTRY(tracked_event) link; /* it is listed for as long as its event is retained */
    struct gpu_record record;
    cl_event event;
    struct known_queue *queue; /* NULL for a user event */
    uint64_t serial;
    unsigned users; /* threads that are using the event */
    bool is_recorded, is_listed, awaits_callback;
};

static TAILQ_HEAD(, tracked_event) tracked_events = TAILQ_HEAD_INITIALIZER(tracked_events);
static uint64_t events_tracked;

static void forget_in_child(void) {
    TAILQ_INIT(&tracked_events);
}

static void handle_forks(void) {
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

/* Returns the event's queue, or NULL for a user event. */
static cl_command_queue queue_handle_of(cl_event event) {
    cl_command_queue handle = NULL;
    percycle_cl.GetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &handle, NULL);
    return handle;
}

static struct known_queue *known_queue(cl_command_queue handle) {
    cl_device_id device = NULL;
    percycle_cl.GetCommandQueueInfo(handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    struct queue_key key = {percycle_opencl_backend.name, (uintptr_t)device, (uintptr_t)handle};
    struct known_queue *queue = percycle_gpu_queue_find(key);
    if (queue)
        return queue;
    struct gpu_facts facts;
    percycle_cl_describe_device(device, &facts);
    return percycle_gpu_queue_add(key, &facts);
}

static bool read_outcome(const struct tracked_event *tracked, cl_int status, struct gpu_times *times,
                         struct problem *problem) {
    if (!percycle_cl_check(status, "it failed", problem))
        return false;
    if (!tracked->queue)
        return PROBLEM(problem, "a user event has no times");
    return percycle_cl_read_times(tracked->event, times, problem);
}

static void record_outcome(struct tracked_event *tracked, cl_int status) {
    struct gpu_record *record = &tracked->record;
    record->at_end.host_ns = percycle_now_ns();
    record->command = record->thread ? type_of(tracked->event) : NULL;
    struct problem problem;
    struct gpu_times times;
    if (!read_outcome(tracked, status, &times, &problem)) {
        percycle_gpu_record_fail(record, tracked->queue, problem.text);
        return;
    }
    record->at_launch.device_ns = times.queued;
    record->at_end.device_ns = times.end;
    percycle_gpu_record_finish(record, tracked->queue, &times);
}

/* These two are called under the lock, and let go of it meanwhile. The caller has counted itself among the event's
 * users. */
static void record_if_first(struct tracked_event *tracked, cl_int status) {
    if (tracked->is_recorded || status > CL_COMPLETE)
        return;
    tracked->is_recorded = true;
    percycle_gpu_unlock();
    record_outcome(tracked, status);
    percycle_gpu_lock();
}

/* The last user of a recorded event releases it. Returns the next in the list. */
static struct tracked_event *leave(struct tracked_event *tracked) {
    if (--tracked->users > 0 || !tracked->is_recorded)
        return TAILQ_NEXT(tracked, link);
    percycle_gpu_unlock();
    percycle_cl.ReleaseEvent(tracked->event);
    percycle_gpu_lock();
    struct tracked_event *next = TAILQ_NEXT(tracked, link);
    TAILQ_REMOVE(&tracked_events, tracked, link);
    tracked->is_listed = false;
    if (!tracked->awaits_callback)
        free(tracked);
    return next;
}

static void CL_CALLBACK on_completion(cl_event event, cl_int status, void *data) {
    (void)event;
    KEEP_ERRNO;
    struct tracked_event *tracked = data;
    percycle_gpu_lock();
    tracked->awaits_callback = false;
    if (!tracked->is_recorded) {
        tracked->users++;
        record_if_first(tracked, status);
        leave(tracked);
    } else if (!tracked->is_listed) {
        free(tracked);
    }
    percycle_gpu_unlock();
}

static bool retain(cl_event event, struct problem *problem) {
    if (!event)
        return PROBLEM(problem, "its event is NULL");
    return percycle_cl_load(problem) &&
           percycle_cl_check(percycle_cl.RetainEvent(event), "cannot retain its event", problem);
}

void percycle_cl_track(struct gpu_record *record, struct gpu_handles handles) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, handle_forks);
    cl_event event = handles.event;
    struct problem problem = {"out of memory"};
    struct tracked_event *tracked = malloc(sizeof *tracked);
    if (!tracked || !retain(event, &problem)) {
        percycle_gpu_record_fail(record, NULL, problem.text);
        free(tracked);
        return;
    }
    /* The program may have released the queue by the time that the command completes. */
    cl_command_queue handle = queue_handle_of(event);
    *tracked = (struct tracked_event){.record = *record,
                                      .event = event,
                                      .queue = handle ? known_queue(handle) : NULL,
                                      .is_listed = true,
                                      .awaits_callback = true};
    percycle_gpu_lock();
    tracked->serial = __atomic_add_fetch(&events_tracked, 1, __ATOMIC_RELAXED);
    TAILQ_INSERT_TAIL(&tracked_events, tracked, link);
    percycle_gpu_unlock();
    /* Without a callback, it is left for a flush to find. */
    if (percycle_cl.SetEventCallback(event, CL_COMPLETE, on_completion, tracked) != CL_SUCCESS)
        on_completion(event, CL_QUEUED, tracked);
}

struct progress {
    size_t running;
    size_t closing; /* completed, and still in another thread's hands */
};

/* Records what has completed, up to the first that has not unless `polls_all`. */
static struct progress poll_events(uint64_t last_serial, bool polls_all) {
    struct progress progress = {0};
    cl_command_queue flushed = NULL;
    percycle_gpu_lock();
    for (struct tracked_event *tracked = TAILQ_FIRST(&tracked_events);
         tracked && tracked->serial <= last_serial && (polls_all || !progress.running);) {
        if (tracked->is_recorded) {
            progress.closing++;
            tracked = TAILQ_NEXT(tracked, link);
            continue;
        }
        tracked->users++;
        percycle_gpu_unlock();
        cl_int status = percycle_cl_event_status(tracked->event);
        cl_command_queue handle = status == CL_QUEUED ? queue_handle_of(tracked->event) : NULL;
        if (handle && handle != flushed)
            percycle_cl.Flush(flushed = handle);
        percycle_gpu_lock();
        record_if_first(tracked, status);
        progress.running += !tracked->is_recorded;
        progress.closing += tracked->is_recorded && tracked->users > 1;
        tracked = leave(tracked);
    }
    percycle_gpu_unlock();
    return progress;
}

size_t percycle_cl_flush(uint64_t deadline_ns) {
    percycle_gpu_lock();
    uint64_t last_serial = events_tracked, began_ns = percycle_now_ns();
    percycle_gpu_unlock();
    for (bool is_first = true;; is_first = false) {
        bool is_late = percycle_now_ns() >= deadline_ns;
        struct progress progress = poll_events(last_serial, is_first || is_late);
        /* Another thread needs only a moment to finish with an event, unless the trace's file has stalled. */
        bool has_waited_enough = is_late && percycle_now_ns() - began_ns >= CLOSING_NS;
        if ((!progress.closing || has_waited_enough) && (is_late || !progress.running))
            return progress.running + progress.closing;
        percycle_cl_pause(began_ns);
    }
}

/* This runs just before the trace is closed. The report has counted these commands already. */
__attribute__((destructor(102))) static void trace_what_never_completed(void) {
    if (!__atomic_load_n(&events_tracked, __ATOMIC_RELAXED))
        return;
    percycle_gpu_lock();
    for (struct tracked_event *tracked = TAILQ_FIRST(&tracked_events); tracked; tracked = TAILQ_NEXT(tracked, link))
        if (!tracked->is_recorded)
            percycle_gpu_record_trace_untimed(&tracked->record, tracked->queue, "not completed when the program ended");
    percycle_gpu_unlock();
}
