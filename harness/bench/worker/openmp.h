/* With OMP_PROC_BIND or OMP_PLACES, an OpenMP runtime binds the first thread to one place as it loads, before any code
 * of percycle runs. These do nothing unless such a runtime is loaded and binds. */
#ifndef PERCYCLE_HARNESS_BENCH_WORKER_OPENMP_H
#define PERCYCLE_HARNESS_BENCH_WORKER_OPENMP_H

/* Gives this thread the CPUs of all places. Unless OMP_PLACES names fewer, those are what the process started with. */
void percycle_openmp_unbind(void);

/* Narrows this thread's CPUs to the first place, where the runtime takes it to be when it places the other threads. */
void percycle_openmp_bind_first(void);

/* Returns what to add to a message about too few CPUs, which is empty unless a variable lists OpenMP's places. */
const char *percycle_openmp_cpu_hint(void);

#endif
