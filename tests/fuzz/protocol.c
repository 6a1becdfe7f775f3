/* The worker protocol. An input that starts with # goes to a real worker. Any other is what a real driver receives
 * from its workers, a part for each. The linker puts the two wrappers here in place of the functions that they name. */
#include "counters/loops.h"
#include "harness/bench/driver/schedule.h"
#include "harness/runtime/setup.h"
#include "tests/fuzz/fuzz.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define FOR_WORKER "#"

/* A socket takes this much without a reader. */
enum { LONGEST_INPUT = 1 << 16, MOST_CALLS = 40 };

void __real_percycle_worker_serve(int fd, struct texts arguments);
bool __real_percycle_requests_receive(struct channel *channel, struct arena *arena, struct message *message);

static const uint8_t *part, *input_end;

BENCH(work, "n=1,2") {
    int calls = 0;
    percycle_alloc(bench, percycle_arg(bench, "n") % 4096);
    PROFILE_LOOP(
        {
            percycle_check(bench, ++calls < MOST_CALLS, "that is enough");
            PROFILE("inner", percycle_add_chain(30), 1, 2, 3);
        },
        4, 5, 6);
    percycle_metric("calls", calls);
}

/* A driver may name the worker's files, descriptors, CPUs and counters. A fuzzer may not. */
bool __wrap_percycle_requests_receive(struct channel *channel, struct arena *arena, struct message *message) {
    bool is_received = __real_percycle_requests_receive(channel, arena, message);
    if (!is_received || message->type != MESSAGE_START)
        return is_received;
    struct start_request *start = &message->start;
    start->callgrind_dumps = NULL;
    start->peer_socket = 0;
    start->cpus.count = start->cpus.count > 0;
    for (size_t i = 0; i < start->events.count; i++)
        start->events.items[i].type = PERF_TYPE_SOFTWARE;
    return true;
}

static void send_and_shut_down(int fd, const uint8_t *bytes, const uint8_t *end) {
    percycle_write_all(fd, (const char *)bytes, (size_t)(end - bytes));
    shutdown(fd, SHUT_WR);
}

static void *drain(void *fd) {
    char ignored[4096];
    while (read((int)(intptr_t)fd, ignored, sizeof ignored) > 0)
        continue;
    close((int)(intptr_t)fd);
    return NULL;
}

/* The last part speaks for every later worker too. */
void __wrap_percycle_worker_serve(int fd, struct texts arguments) {
    (void)arguments;
    const uint8_t *cut = memchr(part, NEXT_PART, (size_t)(input_end - part));
    send_and_shut_down(fd, part, cut ? cut : input_end);
    part = cut ? cut + 1 : part;
    drain((void *)(intptr_t)fd);
}

static void give_to_worker(void) {
    int ends[2];
    pthread_t listener;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "there is no socket");
    send_and_shut_down(ends[0], part + strlen(FOR_WORKER), input_end);
    REQUIRE(pthread_create(&listener, NULL, drain, (void *)(intptr_t)ends[0]) == 0, "there is no thread");
    __real_percycle_worker_serve(ends[1], (struct texts){0});
    pthread_join(listener, NULL);
}

static void give_to_driver(size_t size) {
    static struct run_options options = {.cpu = -1, .device = -1, .rounds = 2, .in_process = true};
    static struct run_env opened;
    struct problem problem;
    if (!opened.options) {
        REQUIRE(percycle_take_events(&options, "page-faults", &problem), problem.text);
        REQUIRE(percycle_run_env_open(&opened, &options, &problem), problem.text);
    }
    struct run_env env = opened;
    struct bench_case spec = {"work", .benchmark = percycle_own_benchmarks()->items, .threads = (int)(size % 2)};
    struct result *result = percycle_result_new();
    percycle_schedule_measure_cases(&env, &(struct program){0}, &(struct cases){&spec, 1}, result);
    percycle_topology_bind(&env.topology, env.topology.order, env.topology.allowed);
    const struct row *row = percycle_row_find(&result->rows, spec.id);
    REQUIRE(row && (row->error || row->skipped || row->ns_samples.count > 0), "the case has no figure and no reason");
    write_every_format(&percycle_result_type, result);
    percycle_result_free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    percycle_host_regions();
    part = bytes;
    input_end = bytes + (size < LONGEST_INPUT ? size : LONGEST_INPUT);
    if (size >= strlen(FOR_WORKER) && memcmp(bytes, FOR_WORKER, strlen(FOR_WORKER)) == 0)
        give_to_worker();
    else
        give_to_driver(size);
    return 0;
}
