/* Knows nothing of percycle. It loads and unloads a plug-in, and prints how many descriptors, threads and mappings it
 * has gained by that. */
#include "tests/programs/scenarios.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

static void (*work_in_plugin)(void);
static pthread_barrier_t in_step;

static void *work_and_end(void *unused) {
    work_in_plugin();
    return unused;
}

static void *work_and_outlive(void *unused) {
    work_in_plugin();
    pthread_barrier_wait(&in_step);
    pthread_barrier_wait(&in_step);
    return unused;
}

static void load_and_unload(void) {
    void *plugin = dlopen(arguments[0], RTLD_NOW);
    REQUIRE(plugin && (work_in_plugin = (void (*)(void))dlsym(plugin, "work_in_plugin")));
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, work_and_outlive, NULL) == 0);
    run_threads(1, work_and_end);
    work_in_plugin();
    pthread_barrier_wait(&in_step);
    static int (*volatile unload)(void *);
    unload = dlclose; /* which makes that the address of a stub, unless the program is position-independent */
    REQUIRE(unload(plugin) == 0 && !dlopen(arguments[0], RTLD_NOW | RTLD_NOLOAD));
    pthread_barrier_wait(&in_step);
    pthread_join(thread, NULL);

    pid_t child = fork();
    if (child == 0)
        _exit(0);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static long mapped_mebibytes(void) {
    char pages[128] = "";
    FILE *sizes = fopen("/proc/self/statm", "re");
    REQUIRE(sizes && fgets(pages, sizeof pages, sizes) && fclose(sizes) == 0);
    return strtol(pages, NULL, 10) * sysconf(_SC_PAGESIZE) >> 20;
}

/* A trace's writer holds more for a moment while it rewrites its file, and frees what ended threads have left. So this
 * waits for those to go, for up to ten seconds.  The arguments are the plug-in, the loads, and the MiB that may stay.
 */
static void reloads(void) {
    pthread_barrier_init(&in_step, NULL, 2);
    load_and_unload();
    long descriptors = entries_in("/proc/self/fd"), threads = entries_in("/proc/self/task"), size = mapped_mebibytes();
    for (long i = 1; i < number_argument(1); i++)
        load_and_unload();
    long gained[3] = {1};
    for (int look = 0; look < 1000 && (gained[0] > 0 || gained[1] > 0 || gained[2] >= number_argument(2)); look++) {
        usleep(10000);
        gained[0] = entries_in("/proc/self/fd") - descriptors;
        gained[1] = entries_in("/proc/self/task") - threads;
        gained[2] = mapped_mebibytes() - size;
    }
    printf("%ld %ld %ld\n", gained[0], gained[1], gained[2]);
}

int main(int argc, char **argv) {
    (void)argc;
    alarm(100);
    static const struct scenario scenarios[] = {SCENARIO(reloads), {0}};
    return run_scenario(scenarios, argv);
}
