/* A library that both builds load cannot differ between them, so `ab` would pass any change in it. */
#ifndef PERCYCLE_HARNESS_AB_LIBRARIES_H
#define PERCYCLE_HARNESS_AB_LIBRARIES_H

#include "harness/ab/builds.h"
#include "harness/bench/driver/session.h"

/* All zeros is a check that has seen nothing. */
struct library_check {
    struct arena *arena;
    const struct build *builds;
    struct texts percycles; /* the system's libraries that percycle itself needs */
    struct texts cleared;   /* each names a library and the two executables that may share it */
    struct texts shared;    /* those libraries, but for the system's */
    bool is_refused;
    struct problem refusal;
};

/* Keeps the executable and the libraries of a worker that has just started. */
void percycle_libraries_record(struct arena *arena, struct binary *binary, pid_t pid);

/* Starts the check. Returns false if two binaries that match start with one copy of the library under test. */
bool percycle_libraries_check_builds(struct library_check *check, struct arena *arena,
                                     struct build builds[static SIDES], struct problem *problem);

/* Checks what two workers of a case have loaded by now, which finds a dlopen(). It does nothing unless both sessions
 * are open. Once the check has refused, it returns false and fails the rows of each case that it is given, so that the
 * run soon ends. The command then reports the refusal in place of a comparison. */
bool percycle_libraries_check_workers(const struct session *old, const struct session *new);

/* Does the same for a case whose sides never run together, with two workers of its own that make one call each. */
bool percycle_libraries_check_case(struct run_env *env, struct case_run runs[static SIDES]);

/* Adds a note for each library that both sides may load, other than the system's. */
void percycle_libraries_note_shared(const struct library_check *check, struct result *result);

#endif
