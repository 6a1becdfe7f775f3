/* What percycle_track_cl adds to a launch, and the runtime's own total of the device times that it records. Prints
 * JSON. */
#include "bench/figures/own_queue.h"
#include "counters/ticks.h"

#include <percycle_gpu.h>

enum { BURSTS = 200, LAUNCHES = 50 };

static int compare(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double median(double *values) {
    qsort(values, BURSTS, sizeof *values, compare);
    return values[BURSTS / 2];
}

static cl_ulong tracked_device_ns;

/* The launching thread's time for each launch, and in `*whole_ns` the time until all have completed. */
static double burst(cl_command_queue queue, int tracks, double *whole_ns) {
    cl_event events[LAUNCHES];
    uint64_t began_ns = percycle_now_ns();
    for (int i = 0; i < LAUNCHES; i++) {
        events[i] = launch(queue, NULL);
        if (tracks)
            percycle_track_cl("bump", events[i], (percycle_work){.ops = OWN_ITEMS});
    }
    double launch_ns = (double)(percycle_now_ns() - began_ns) / LAUNCHES;
    MUST(clFinish(queue));
    *whole_ns = (double)(percycle_now_ns() - began_ns) / LAUNCHES;
    percycle_gpu_flush(UINT64_MAX);
    for (int i = 0; i < LAUNCHES; i++) {
        if (tracks)
            tracked_device_ns +=
                time_of(events[i], CL_PROFILING_COMMAND_END) - time_of(events[i], CL_PROFILING_COMMAND_START);
        MUST(clReleaseEvent(events[i]));
    }
    return launch_ns;
}

int main(void) {
    start_opencl();
    cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    static double plain[BURSTS], added[BURSTS], added_to_whole[BURSTS];
    for (int i = 0; i < BURSTS; i++) {
        double launch_ns[2], whole_ns[2];
        for (int turn = 0; turn < 2; turn++) {
            int tracks = (i + turn) % 2;
            launch_ns[tracks] = burst(queue, tracks, &whole_ns[tracks]);
        }
        plain[i] = launch_ns[0];
        added[i] = launch_ns[1] - launch_ns[0];
        added_to_whole[i] = whole_ns[1] - whole_ns[0];
    }
    printf("{\"launch_ns\": %.0f, \"added_ns\": %.0f, \"added_to_whole_ns\": %.0f, \"launches\": %d, \"device_ns\": "
           "%llu}\n",
           median(plain), median(added), median(added_to_whole), BURSTS * LAUNCHES,
           (unsigned long long)tracked_device_ns);
    return 0;
}
