/* Messages. A function that can fail returns false and leaves one sentence in a `struct problem` for its caller. */
#ifndef PERCYCLE_BASE_PROBLEM_H
#define PERCYCLE_BASE_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>

struct problem {
    char text[1024];
};

/* Replaces the problem's text. The old text may be among the arguments. */
void percycle_describe_problem(struct problem *problem, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* This fills in `problem`, and its value is false. */
#define PROBLEM(problem, ...) (percycle_describe_problem((problem), __VA_ARGS__), false)

/* Writes "program: message" to stderr as one line, whatever the arguments hold. */
void percycle_say(const char *program, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes all of `bytes`. Returns 0 or an errno. A broken pipe or a file size limit raises no signal. */
int percycle_write_all(int fd, const char *bytes, size_t size);

#endif
