#include "harness/gpu/lock.h"

/* It spins before it sleeps: a launching thread and a callback meet here often, and a wake-up costs microseconds. */
static pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

static void take(void) {
    pthread_mutex_lock(&mutex);
}

void percycle_gpu_unlock(void) {
    pthread_mutex_unlock(&mutex);
}

static void hold_across_forks(void) {
    pthread_atfork(take, percycle_gpu_unlock, percycle_gpu_unlock);
}

/* At load, and on first use, which an earlier constructor may be. The report at dlclose() would be too late: by then
 * the C library has removed a plug-in's fork handlers, and it would keep this one. */
__attribute__((constructor)) static void watch_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hold_across_forks);
}

void percycle_gpu_lock(void) {
    watch_forks();
    take();
}
