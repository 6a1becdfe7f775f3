/* Preloaded, it makes opening /dev/kfd fail with the errno in KFD_ERROR, whatever the machine has. */
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int open(const char *path, int flags, ...) {
    const char *error = getenv("KFD_ERROR");
    if (error && strcmp(path, "/dev/kfd") == 0) {
        errno = (int)strtol(error, NULL, 10);
        return -1;
    }
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & (O_CREAT | __O_TMPFILE) ? va_arg(arguments, int) : 0;
    va_end(arguments);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
