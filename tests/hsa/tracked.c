/* A program with a queue of its own, which hands its dispatches to percycle. Its argument names a scenario. */
#include "tests/hsa/client.h"

#include <percycle_gpu.h>
#include <pthread.h>
#include <string.h>

enum { THREADS = 4, LAUNCHES = 100 };

static struct client client;

static void track(const char *label, hsa_signal_t signal) {
    percycle_track_hsa(label, client.gpu.handle, signal.handle, (percycle_work){.ops = CLIENT_ITEMS});
}

static void *launch_and_track(void *label) {
    hsa_signal_t signal = make_signal();
    for (int i = 0; i < LAUNCHES; i++) {
        hsa_signal_store_screlease(signal, 1);
        launch(&client, signal);
        await_signal(signal);
        track(label, signal);
    }
    hsa_signal_destroy(signal);
    return NULL;
}

int main(int argc, char **argv) {
    const char *scenario = argc > 1 ? argv[1] : "";
    start_client(&client, strcmp(scenario, "unprofiled") != 0);
    if (strcmp(scenario, "unfinished") == 0) {
        hsa_signal_t signal = make_signal();
        launch(&client, signal);
        track("too soon", signal);
        return 0;
    }
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, launch_and_track, i == 0 ? "first" : "others");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    stop_client(&client);
    return 0;
}
