/* Programs with regions. tests/e2e/test_regions.py says what each must report. */
#include "tests/programs/scenarios.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <percycle.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

void work_in_library(void);

static void spin(void) {
    for (int i = 0; i < 20000; i++)
        PERCYCLE_KEEP(i);
}

static void spin_for_functor(void *calls) {
    ++*(int *)calls;
    percycle_add_work((percycle_work){.ops = 5});
    percycle_metric("depth", *(int *)calls);
}

static void nested(void) {
    int calls = 0;
    for (int i = 0; i < 3; i++) {
        PROFILE_SCOPE("outer", 8, 2, 4);
        PROFILE("inner", spin(), .ops = 1000);
        percycle_profile("functor", spin_for_functor, &calls, (percycle_work){.bytes_read = 7});
        work_in_library();
    }
    PROFILE("inner", spin());
    puts("own output");
}

static void labelled(void) {
    char buffer[256];
    for (char **label = arguments; *label; label++) {
        snprintf(buffer, sizeof buffer, "%s", *label);
        PROFILE(buffer, spin(), .ops = 1);
    }
    PROFILE("literal", percycle_metric(arguments[0], 1.5));
    percycle_thread_name(arguments[0]);
}

static void amounts(void) {
    volatile int minus_one = -1;
    volatile double fraction = 2.75;
    PROFILE("negative", (void)0, minus_one, 3, minus_one * fraction);
    PROFILE("types", (void)0, fraction, (char)3, 1ULL << 62);
    for (int i = 0; i < 5; i++)
        PROFILE("overflow", (void)0, 1ULL << 62, (1ULL << 61) + 1);
}

static void switched(void) {
    PROFILE("forgotten", spin());
    percycle_reset();
    percycle_capture(0);
    PROFILE("muted", percycle_capture(1));
    PROFILE("whole", percycle_capture(0));
    percycle_capture(1);
    REQUIRE(percycle_write(arguments[0]) == 0);
    PROFILE("later", spin());
}

static void jumped(void) {
    static jmp_buf back;
    percycle_token token = percycle_begin("outer", (percycle_work){0});
    if (setjmp(back) == 0)
        PROFILE("left", PROFILE("deeper", longjmp(back, 1)));
    percycle_end(token);
    PROFILE("after", spin());
    PROFILE("exiting", exit(0));
}

static void misused(void) {
    percycle_token token = percycle_begin(NULL, (percycle_work){0});
    percycle_metric("bad", NAN);
    percycle_end(token);
    for (int i = 0; i < 3; i++) {
        percycle_end(token);
        percycle_add_work((percycle_work){.ops = 1});
    }
    PROFILE("fine", percycle_end(12345));
    REQUIRE(percycle_write("/no/such/folder/x.json") == -1);
}

static pthread_barrier_t all_started;

static void *count_on_thread(void *unused) {
    static int named;
    if (!__atomic_exchange_n(&named, 1, __ATOMIC_RELAXED))
        percycle_thread_name("first worker");
    PROFILE("call", (void)0, .ops = 3);
    pthread_barrier_wait(&all_started);
    /* The program must still be able to open its own files. */
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    REQUIRE(close(open("/dev/null", O_RDONLY)) == 0);
    pthread_mutex_unlock(&one_at_a_time);
    for (int i = 1; i < 100; i++)
        PROFILE("call", (void)0, .ops = 3);
    return unused;
}

static void threaded(void) {
    pthread_barrier_init(&all_started, NULL, (unsigned)number_argument(0));
    run_threads(number_argument(0), count_on_thread);
}

static long resident_pages(void) {
    char text[128] = "";
    int fd = open("/proc/self/statm", O_RDONLY);
    REQUIRE(read(fd, text, sizeof text - 1) > 0 && close(fd) == 0);
    char *at = strchr(text, ' ');
    long resident = strtol(at, &at, 10);
    return resident - strtol(at, NULL, 10);
}

static void short_lived_threads(void) {
    pthread_barrier_init(&all_started, NULL, 1);
    long descriptors = 0, pages = 0;
    for (long i = 0; i < (arguments[0] ? number_argument(0) : 1500); i++) {
        run_threads(1, count_on_thread);
        if (i == 500)
            descriptors = entries_in("/proc/self/fd"), pages = resident_pages();
    }
    printf("%ld %ld\n", entries_in("/proc/self/fd") - descriptors, resident_pages() - pages);
}

static void many_calls(void) {
    long pages = 0;
    for (long i = 0; i < 5000000; i++) {
        PROFILE("call", (void)0, 3, 5, 7);
        if (i == 1000000)
            pages = resident_pages();
    }
    printf("%ld\n", resident_pages() - pages);
}

static void alternate(int depth) {
    if (depth > 0)
        PROFILE(depth % 2 ? "odd" : "even", alternate(depth - 1), .ops = 1);
}

static void past_the_limits(void) {
    alternate(1000);
    char label[32];
    for (int i = 0; i < 20000; i++) {
        snprintf(label, sizeof label, "label %d", i);
        PROFILE(label, (void)0, .ops = 1);
    }
}

static int is_stopping, has_recorded;

static void *record_until_stopped(void *unused) {
    for (; !__atomic_load_n(&is_stopping, __ATOMIC_RELAXED); __atomic_store_n(&has_recorded, 1, __ATOMIC_RELAXED))
        PROFILE("outer", PROFILE("inner", (void)0, .ops = 2), .ops = 1);
    return unused;
}

static void snapshots(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        REQUIRE(pthread_create(&threads[i], NULL, record_until_stopped, NULL) == 0);
    while (__atomic_load_n(&has_recorded, __ATOMIC_RELAXED) == 0)
        usleep(100);
    for (int i = 0; i < 20; i++) {
        char path[32];
        snprintf(path, sizeof path, "snapshot%02d.json", i);
        usleep(2000);
        REQUIRE(percycle_write(path) == 0);
    }
    for (int i = 0; i < 50; i++) {
        percycle_capture(i % 2);
        percycle_reset();
        usleep(100);
    }
    __atomic_store_n(&is_stopping, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void forked(void) {
    PROFILE("before", spin());
    pid_t child;
    PROFILE("forking", child = fork());
    if (child == 0) {
        PROFILE("child", spin());
        return;
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    printf("%d\n", child);
}

static void good_guest(void) {
    setlocale(LC_ALL, "");
    int traps = feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) < 0 ? 0 : fegetexcept();
    char decimal_point = localeconv()->decimal_point[0];
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    for (int i = 0; i < 2000; i++) {
        errno = EDOM;
        PROFILE(
            "errno",
            {
                REQUIRE(errno == EDOM);
                spin();
                percycle_metric("half", 0.5);
                errno = ERANGE;
            },
            .ops = 1);
        REQUIRE(errno == ERANGE);
    }
    percycle_write("snapshot.csv");
    percycle_write("snapshot.md");
    percycle_write(NULL);
    REQUIRE(errno == ERANGE);
    REQUIRE(fegetexcept() == traps);
    sched_getaffinity(0, sizeof after, &after);
    REQUIRE(CPU_EQUAL(&before, &after) && localeconv()->decimal_point[0] == decimal_point);
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action = {0};
        REQUIRE(sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
    printf("%.1f\n", 0.5);
    REQUIRE(chdir("/") == 0);
}

static void region_at_exit(void) {
    PROFILE("atexit", spin());
}

__attribute__((destructor)) static void region_in_destructor(void) {
    if (arguments && strcmp(arguments[-1], "late") == 0)
        PROFILE("destructor", spin());
}

static void late(void) {
    REQUIRE(atexit(region_at_exit) == 0);
    PROFILE("main", spin());
}

static volatile sig_atomic_t signals_handled;

static void region_in_handler(int number) {
    PROFILE("handler", signals_handled++, .ops = number == SIGALRM);
}

static void interrupted(void) {
    PROFILE("main", (void)0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = region_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    long calls = 1;
    for (; signals_handled < 1000; calls++)
        PROFILE("main", (void)0);
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", calls, (int)signals_handled);
}

static void *region_with_cancel_pending(void *has_finished) {
    pthread_cancel(pthread_self());
    for (int i = 0; i < 3; i++)
        PROFILE("uncancelled", (void)0);
    *(int *)has_finished = 1;
    return NULL;
}

static void cancelled(void) {
    pthread_t thread;
    int has_finished = 0;
    REQUIRE(pthread_create(&thread, NULL, region_with_cancel_pending, &has_finished) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0 && has_finished);
}

static void faulting(void) {
    enum { PAGES = 200 };
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (int call = 0; call < 5; call++) {
        volatile char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
        PROFILE("touch", for (size_t i = 0; i < PAGES; i++) memory[i * page] = 1);
        PROFILE("sleep", usleep(2000));
    }
}

static void reading(void) {
    size_t bytes = 200 * (size_t)sysconf(_SC_PAGESIZE);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    PROFILE("read", REQUIRE(getrandom(memory, bytes, 0) == (ssize_t)bytes));
}

static void idle(void) {}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scenario scenarios[] = {
        SCENARIO(nested),      SCENARIO(labelled),
        SCENARIO(amounts),     SCENARIO(switched),
        SCENARIO(jumped),      SCENARIO(misused),
        SCENARIO(threaded),    SCENARIO(short_lived_threads),
        SCENARIO(many_calls),  SCENARIO(past_the_limits),
        SCENARIO(snapshots),   SCENARIO(forked),
        SCENARIO(good_guest),  SCENARIO(late),
        SCENARIO(interrupted), SCENARIO(faulting),
        SCENARIO(cancelled),   SCENARIO(reading),
        SCENARIO(idle),        {0},
    };
    return run_scenario(scenarios, argv);
}
