#include "harness/bench/worker/start.h"

#include "harness/bench/protocol/channel.h"
#include "harness/bench/worker/worker.h"
#include "harness/options/flags.h"
#include "harness/runtime/setup.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

void percycle_worker_serve_if_asked(int argc, char **argv) {
    if (argc != 2 || strncmp(argv[1], PERCYCLE_WORKER_FLAG, strlen(PERCYCLE_WORKER_FLAG)) != 0)
        return;
    int fd = (int)strtol(argv[1] + strlen(PERCYCLE_WORKER_FLAG), NULL, 10);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the driver has asked this for its own child, which may be a script */
    percycle_mark_as_worker();
    percycle_worker_serve(fd);
    exit(STATUS_FINE);
}
