#include "tests/hsa/programs.h"

#include <stdlib.h>
#include <string.h>

percycle_gpu_object edited(percycle_gpu_object object, const char *old, const char *new) {
    char *bytes = malloc(object.size);
    if (!bytes || (old && (strlen(old) != strlen(new) || !memmem(object.bytes, object.size, old, strlen(old)))))
        abort();
    memcpy(bytes, object.bytes, object.size);
    for (char *found; old && (found = memmem(bytes, object.size, old, strlen(old)));)
        memmove(found, new, strlen(old));
    return (percycle_gpu_object){bytes, object.size};
}
