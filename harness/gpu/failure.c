/* How a call of the GPU API fails. */
#include "harness/gpu/device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Each thread's latest cause. A compiler's log may be long, so it is on the heap. */
static pthread_key_t cause_key;
static bool has_cause_key;
static __thread bool has_printed;

static void make_cause_key(void) {
    has_cause_key = pthread_key_create(&cause_key, free) == 0;
}

static char *latest_cause(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_cause_key);
    return has_cause_key ? pthread_getspecific(cause_key) : NULL;
}

const char *percycle_gpu_error(void) {
    const char *cause = latest_cause();
    return cause ? cause : "";
}

int percycle_gpu_fail(const struct gpu_host *host, enum gpu_outcome outcome, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause, *earlier = latest_cause();
    cause = vasprintf(&cause, format, arguments) < 0 ? NULL : cause;
    va_end(arguments);
    if (has_cause_key && pthread_setspecific(cause_key, cause) == 0)
        free(earlier);
    if (host && host->bench)
        host->end_case(host->bench, outcome, cause ? cause : "out of memory");
    /* A program may well try a back end that this machine lacks. */
    has_printed = outcome != GPU_ABSENT;
    if (has_printed)
        percycle_say("percycle", "%s", cause ? cause : "out of memory");
    return -1; /* NOLINT(clang-analyzer-unix.Malloc): the key has it */
}

void percycle_gpu_fail_unusable(const percycle_gpu *gpu, const char *function) {
    if (gpu)
        percycle_gpu_fail(&gpu->host, GPU_FAILED, "%s: the device has been closed", function);
    else if (!latest_cause())
        percycle_gpu_fail(NULL, GPU_FAILED, "%s was given NULL", function);
    else if (!has_printed)
        percycle_gpu_fail(NULL, GPU_FAILED, "%s", latest_cause());
}
