/* Regions and signal handlers. test_stress.py says what each scenario must report. */
#include "tests/programs/scenarios.h"

#include <percycle.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/time.h>
#include <unistd.h>

enum { WAITERS = 40 };

static __thread volatile bool is_in_handler, stalls_in_malloc;
static sem_t may_go, has_gone;
static int waiters_released;

static void release_waiter(void) {
    waiters_released++;
    sem_post(&may_go);
    sem_wait(&has_gone);
}

/* ThreadSanitizer has a heap of its own, and itself reports its use in a handler. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);

static void enter_heap(void) {
    if (is_in_handler)
        abort();
    if (stalls_in_malloc && waiters_released < WAITERS)
        release_waiter();
}

void *malloc(size_t size) {
    enter_heap();
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    enter_heap();
    return __libc_calloc(nmemb, size);
}
#endif

static void use_regions(int number) {
    is_in_handler = true;
    PROFILE("handler", percycle_metric("signal", number));
    percycle_add_work((percycle_work){.ops = 1}); /* a mistake, which is warned of */
    is_in_handler = false;
}

static void first_in_process(void) {
    static char stack[64 << 10];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_regions, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static pthread_barrier_t all_done;

static void *await_turn(void *has_table) {
    if (has_table)
        PROFILE("forgotten", (void)0);
    sem_post(&has_gone);
    sem_wait(&may_go);
    raise(SIGUSR1);
    sem_post(&has_gone);
    pthread_barrier_wait(&all_done);
    return NULL;
}

/* Each handler stands for one that has interrupted malloc(): a snapshot's malloc() waits until it has returned. Half
 * have their thread's first region, and half its first since a reset. */
static void while_heap_is_locked(void) {
    pthread_t threads[WAITERS];
    sem_init(&may_go, 0, 0);
    sem_init(&has_gone, 0, 0);
    pthread_barrier_init(&all_done, NULL, WAITERS + 1);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_regions}, NULL);
    for (int i = 0; i < WAITERS; i++) {
        REQUIRE(pthread_create(&threads[i], NULL, await_turn, i % 2 ? threads : NULL) == 0);
        sem_wait(&has_gone);
    }
    percycle_reset();
    PROFILE("main", (void)0);
    stalls_in_malloc = true;
    REQUIRE(percycle_write("/dev/null") == 0);
    while (waiters_released < WAITERS)
        release_waiter();
    pthread_barrier_wait(&all_done);
    for (int i = 0; i < WAITERS; i++)
        pthread_join(threads[i], NULL);
}

static sigjmp_buf back;
static volatile sig_atomic_t may_jump;

static void jump_back(int number) {
    if (!may_jump)
        return;
    may_jump = false;
    siglongjmp(back, number);
}

static void work_until_timed_out(void) {
    if (sigsetjmp(back, 1) != 0)
        return;
    for (may_jump = true;;)
        PROFILE("work", PROFILE("part", percycle_metric("size", 1)); PROFILE("plain", (void)0));
}

/* The timer ticks several times in each of the library's calibrations. */
static void jumps(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = jump_back}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    for (long i = 0; i < number_argument(0); i++) {
        percycle_token token = percycle_begin("round", (percycle_work){0});
        work_until_timed_out();
        percycle_end(token);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    for (int i = 0; i < 1000; i++)
        PROFILE("after", (void)0);
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &cancel_state);
    REQUIRE(cancel_state == PTHREAD_CANCEL_ENABLE);
}

int main(int argc, char **argv) {
    (void)argc;
    alarm(100);
    static const struct scenario scenarios[] = {
        SCENARIO(first_in_process),
        SCENARIO(while_heap_is_locked),
        SCENARIO(jumps),
        {0},
    };
    return run_scenario(scenarios, argv);
}
