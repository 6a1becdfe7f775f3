/* The library is a guest, so none of its calls may change errno. */
#ifndef PERCYCLE_BASE_KEEP_ERRNO_H
#define PERCYCLE_BASE_KEEP_ERRNO_H

#include <errno.h>

static inline void percycle_restore_errno(const int *saved) {
    errno = *saved;
}

/* Puts errno back at the end of the enclosing block. */
#define KEEP_ERRNO const int saved_errno __attribute__((cleanup(percycle_restore_errno), unused)) = errno

#endif
