/* What threads leave in their buffers for the writer. Every record is a multiple of 8 bytes long. */
#ifndef PERCYCLE_HARNESS_TRACE_RECORDS_H
#define PERCYCLE_HARNESS_TRACE_RECORDS_H

#include "harness/trace/dispatch.h"
#include "results/model/result.h"

enum call_ending { CALL_ENDED, CALL_LEFT_OPEN, CALL_STILL_OPEN };

/* A call is recorded when it ends, so the order of records does not matter. Texts point into the thread's table. */
struct call_record {
    uint16_t bytes, ending, node, depth;
    uint64_t start_ticks, end_ticks;
    int64_t subticks; /* less the library's own time, as `cycles` is */
    double cycles;    /* NaN if they were not counted */
    uint64_t work[WORK_FIELDS];
    double events[]; /* NaN if not counted. Metrics fill the rest of its bytes */
};

struct metric_record {
    const char *name;
    double mean;
};

struct dispatch_record {
    size_t bytes;
    struct traced_dispatch dispatch; /* its texts point into `texts` */
    uint64_t recorded_ns;
    char texts[];
};

#endif
