/* Scenarios for PERCYCLE_TRACE. It also plays the GPU side, through the trace's own header. */
#include "counters/ticks.h"
#include "harness/runtime/lifecycle.h"
#include "harness/runtime/setup.h"
#include "harness/trace/dispatch.h"
#include "tests/programs/scenarios.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <percycle.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static off_t size_of_trace(void) {
    struct stat status;
    const char *path = getenv("PERCYCLE_TRACE");
    return path && stat(path, &status) == 0 ? status.st_size : 0;
}

/* Records a call, and returns once the writer has put it in the file. */
static void record_and_await(const char *label) {
    char *text = NULL;
    size_t size = 0;
    PROFILE(label, (void)0);
    for (bool is_there = false; !is_there; usleep(5000)) {
        FILE *file = fopen(getenv("PERCYCLE_TRACE"), "re");
        is_there = file && getdelim(&text, &size, '\0', file) > 0 && strstr(text, label);
        if (file)
            fclose(file);
    }
    free(text);
}

static void print_status(const char *task, const char *field) {
    char line[300];
    snprintf(line, sizeof line, "/proc/%s/status", task);
    FILE *status = fopen(line, "re");
    REQUIRE(status);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            fputs(line + strlen(field), stdout);
    fclose(status);
}

static void descend(long depth) {
    PROFILE_SCOPE("descend", .ops = depth);
    percycle_metric("level", (double)depth);
    if (depth > 1)
        descend(depth - 1);
    percycle_add_work((percycle_work){.bytes_read = 10 * (uint64_t)depth});
}

static void recursive(void) {
    PROFILE("top", descend(number_argument(0)));
    PROFILE("after", (void)0);
}

static void switched(void) {
    PROFILE("forgotten", (void)0);
    PROFILE("across reset", percycle_reset(), .ops = 5);
    PROFILE("turns off", percycle_capture(0));
    PROFILE("muted", percycle_capture(1));
    percycle_token outer = percycle_begin("outer", (percycle_work){0});
    percycle_token inner = percycle_begin("skipped", (percycle_work){.ops = UINT64_MAX});
    percycle_end(outer);
    percycle_end(inner);
}

static void late_names(void) {
    PROFILE("first\r\n\"row\",", percycle_metric("early", 1.5));
    record_and_await("written");
    percycle_thread_name("=named, \"late\"");
    PROFILE("second", {
        percycle_metric("=1+1", -2);
        percycle_metric("label", 1);
        percycle_metric("label", 2);
    });
    record_and_await("rewritten");
}

static void many_metrics(void) {
    PROFILE_SCOPE("wide");
    for (long i = 0; i < number_argument(0); i++) {
        char name[32];
        snprintf(name, sizeof name, "m%ld", i);
        percycle_metric(name, (double)i);
    }
}

static sem_t is_ready;

static void *idle_in_region(void *unused) {
    percycle_thread_name("idler");
    PROFILE("before idling", (void)0);
    PROFILE_SCOPE("idling", .ops = 7);
    sem_post(&is_ready);
    pause();
    return unused;
}

static void start_idler(void) {
    pthread_t thread;
    sem_init(&is_ready, 0, 0);
    REQUIRE(pthread_create(&thread, NULL, idle_in_region, NULL) == 0);
    sem_wait(&is_ready);
}

static void open_at_exit(void) {
    start_idler();
    PROFILE("exiting", exit(0));
}

static void killed_when_idle(void) {
    start_idler();
    record_and_await("last");
    raise(SIGKILL);
}

static void *kill_at_size(void *unused) {
    while (size_of_trace() < number_argument(0))
        usleep(50);
    usleep((unsigned)number_argument(1));
    raise(SIGKILL);
    return unused;
}

static void killed_when_busy(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, kill_at_size, NULL) == 0);
    for (long call = 0;; call++)
        PROFILE(call % 3 ? "call" : "a call with a longer label", (void)0, .ops = call);
}

static void flood(void) {
    PROFILE("all", for (long call = 0; call < number_argument(0); call++) PROFILE("call", (void)0, .ops = 1));
    print_status("self", "VmHWM:");
}

static void *outlive_main(void *unused) {
    usleep(10000);
    PROFILE("outliving", (void)0);
    return unused;
}

static void region_at_exit(void) {
    PROFILE("atexit", (void)0);
}

static void main_exits(void) {
    pthread_t thread;
    REQUIRE(atexit(region_at_exit) == 0);
    PROFILE("main", REQUIRE(pthread_create(&thread, NULL, outlive_main, NULL) == 0));
    pthread_exit(NULL);
}

static void closes_descriptors(void) {
    enum { DESCRIPTORS = 900 };
    record_and_await("before");
    int own = open("own", O_WRONLY | O_CREAT, 0666);
    for (int fd = 3; fd < DESCRIPTORS; fd++)
        number_argument(0) ? dup2(own, fd) : close(fd);
    record_and_await("after");
    for (int fd = 3; number_argument(0) && fd < DESCRIPTORS; fd++)
        REQUIRE(fcntl(fd, F_GETFD) == 0);
}

static void once(void) {
    PROFILE("once", printf("%d\n", getpid()));
}

static void execs(void) {
    record_and_await("before exec");
    pid_t child = number_argument(0) ? fork() : 0;
    if (child == 0)
        execl("/proc/self/exe", "traced", "once", NULL);
    REQUIRE(waitpid(child, NULL, 0) == child);
}

static void signal_masks(void) {
    record_and_await("call");
    DIR *tasks = opendir("/proc/self/task");
    REQUIRE(tasks);
    for (struct dirent *task; (task = readdir(tasks));)
        if (task->d_name[0] != '.')
            print_status(task->d_name, "SigBlk:");
    closedir(tasks);
}

static void bracketed(void) {
    for (int call = 0; call < 30; call++) {
        unsigned long long before = percycle_now_ns(), inside = 0;
        PROFILE("call", inside = percycle_now_ns());
        printf("%llu %llu %llu\n", before, inside, (unsigned long long)percycle_now_ns());
        usleep(10000);
    }
}

enum { COMMANDS = 6 };
static struct traced_dispatch commands[COMMANDS];

static void launch(int index, const char *queue, uint64_t start_us, uint64_t length_us) {
    static const char *const labels[COMMANDS] = {"first", "overlapping", "later", "elsewhere", "=broken", "orphan"};
    uint64_t thread = percycle_trace_thread(), now = percycle_now_ns();
    uint64_t start = (index ? commands[0].queued_ns : now) + 60000000000 + 1000 * start_us;
    commands[index] = (struct traced_dispatch){
        labels[index],
        queue,
        "kernel",
        NULL,
        thread,
        2,
        {1024, 768},
        {16, 8},
        now,
        now + 5,
        start,
        start + 1000 * length_us,
        1000 * length_us,
        2.0 * 1000 * (double)length_us,
        {1, 2, 3},
    };
}

static void *launch_and_end(void *unused) {
    percycle_thread_name("launcher");
    launch(5, "gpu 1", 500, 10);
    return unused;
}

static void *complete_in_reverse(void *unused) {
    for (int i = COMMANDS; i-- > 0;)
        percycle_trace_dispatch(&commands[i]);
    return unused;
}

static void dispatches(void) {
    /* The public GPU calls do this before they trace anything. */
    percycle_lifecycle_install_hooks();
    percycle_setup();
    launch(0, "gpu 0", 0, 100);
    PROFILE("launching", launch(1, "gpu 0", 50, 100));
    launch(2, "gpu 0", 150, 10);
    launch(3, "gpu 1", 0, 100);
    launch(4, "gpu 1", 0, 0);
    commands[4].error = "it never \"completed\"";
    commands[4].start_ns = commands[4].end_ns = 0;
    commands[4].cycles = NAN;
    run_threads(1, launch_and_end);
    if (commands[0].thread)
        record_and_await("between");
    run_threads(1, complete_in_reverse);
    printf("%llu\n", (unsigned long long)commands[0].thread);
}

int main(int argc, char **argv) {
    (void)argc;
    alarm(100);
    static const struct scenario scenarios[] = {
        SCENARIO(recursive),
        SCENARIO(switched),
        SCENARIO(late_names),
        SCENARIO(many_metrics),
        SCENARIO(open_at_exit),
        SCENARIO(killed_when_idle),
        SCENARIO(killed_when_busy),
        SCENARIO(flood),
        SCENARIO(main_exits),
        SCENARIO(closes_descriptors),
        SCENARIO(once),
        SCENARIO(execs),
        SCENARIO(signal_masks),
        SCENARIO(bracketed),
        SCENARIO(dispatches),
        {0},
    };
    return run_scenario(scenarios, argv);
}
