/* A program built with ThreadSanitizer sees our calls of the C library, but not the atomics that order them. These two
 * tell it that what one thread wrote before the first, another may read after the second. */
#ifndef PERCYCLE_HARNESS_REGIONS_HANDOVER_H
#define PERCYCLE_HARNESS_REGIONS_HANDOVER_H

/* Where the library is itself built so, its atomics must do the job unaided. */
#ifdef __SANITIZE_THREAD__
#define PERCYCLE_TELL_SANITIZER(function, place) (void)(place)
#else
__attribute__((weak, visibility("default"))) void __tsan_release(void *place);
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *place);
#define PERCYCLE_TELL_SANITIZER(function, place) ((function) ? (function)((void *)(place)) : (void)0)
#endif

static inline void percycle_tsan_release(const void *place) {
    PERCYCLE_TELL_SANITIZER(__tsan_release, place);
}

static inline void percycle_tsan_acquire(const void *place) {
    PERCYCLE_TELL_SANITIZER(__tsan_acquire, place);
}

#endif
