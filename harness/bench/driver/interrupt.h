/* These let a driver keep its finished rows when it is told to stop. The region library never comes here. */
#ifndef PERCYCLE_HARNESS_BENCH_DRIVER_INTERRUPT_H
#define PERCYCLE_HARNESS_BENCH_DRIVER_INTERRUPT_H

/* A case that the run did not reach is skipped with this reason. */
#define PERCYCLE_NOT_REACHED "the run was interrupted before this case"

/* Catches SIGINT, SIGTERM, and SIGHUP unless `nohup` has it ignored. */
void percycle_interrupt_catch(void);

/* Returns the signal that was caught, or 0. */
int percycle_interrupt_signal(void);

/* Dies of that signal, if there was one, so that a shell loop stops too. */
void percycle_interrupt_pass_on(void);

#endif
