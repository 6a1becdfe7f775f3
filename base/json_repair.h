/* For a context, which may have come whole from a file or a worker. json-c takes in more than JSON allows. */
#ifndef PERCYCLE_BASE_JSON_REPAIR_H
#define PERCYCLE_BASE_JSON_REPAIR_H

#include "base/json.h"

/* A copy that is strict JSON: keys and texts are valid UTF-8, and what is null or not finite is left out. */
struct json_object *percycle_json_repaired(struct json_object *value);

#endif
