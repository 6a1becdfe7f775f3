#ifndef PERCYCLE_HARNESS_REGIONS_ANNOTATIONS_H
#define PERCYCLE_HARNESS_REGIONS_ANNOTATIONS_H

#include "harness/regions/registry.h"

/* Where set, this thread's metrics go here and not to a region. A benchmark's body uses it outside its loop. */
extern PERCYCLE_INTERNAL PERCYCLE_THREAD_LOCAL void (*percycle_metric_sink)(const char *name, double value);

#endif
