#include "harness/gpu/hsa/target.h"

#include <string.h>

const char *percycle_without_triple(const char *name) {
    const char *processor = strstr(name, "gfx");
    return processor ? processor : name;
}

/* A feature that the code does not name may be on or off. One that it names must be the GPU's. */
static unsigned rate_against(const char *target, const char *offered) {
    size_t length = strcspn(target, ":");
    if (length != strcspn(offered, ":") || memcmp(target, offered, length) != 0)
        return 0;
    unsigned rating = 1;
    for (const char *feature = target + length; *feature; feature += length, rating++) {
        length = 1 + strcspn(feature + 1, ":");
        if (!strchr("+-", feature[length - 1]) || !memmem(offered, strlen(offered), feature, length))
            return 0;
    }
    return rating;
}

unsigned percycle_rate_target(const char *target, const struct gpu_targets *gpu) {
    for (unsigned i = 0; i < gpu->count; i++) {
        unsigned rating = rate_against(target, gpu->names[i]);
        if (rating)
            return (gpu->count - i) * HSA_TARGET_SIZE + rating;
    }
    return 0;
}
