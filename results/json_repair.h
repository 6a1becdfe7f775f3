/* For a context, which may have come whole from a file or a worker. json-c takes in more than JSON allows. */
#ifndef PERCYCLE_RESULTS_JSON_REPAIR_H
#define PERCYCLE_RESULTS_JSON_REPAIR_H

#include "results/json.h"

/* A copy that is strict JSON: keys and texts are valid UTF-8, and what is null or not finite is left out. */
struct json_object *percycle_json_repaired(struct json_object *value);

#endif
