/* A test program is a list of scenarios, of which its first argument names one. */
#ifndef TESTS_SCENARIOS_H
#define TESTS_SCENARIOS_H

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(9)))

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(name) \
    { #name, name }

/* The arguments after the scenario's name. */
static char **arguments;

static inline int run_scenario(const struct scenario *scenarios, char **argv) {
    for (; argv[1] && scenarios->name; scenarios++) {
        if (strcmp(scenarios->name, argv[1]) == 0) {
            arguments = argv + 2;
            scenarios->run();
            return 0;
        }
    }
    return 8;
}

static inline long number_argument(int index) {
    return strtol(arguments[index], NULL, 10);
}

static inline long entries_in(const char *path) {
    long count = 0;
    DIR *folder = opendir(path);
    REQUIRE(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* Starts `count` threads at once, and waits for them. */
static inline void run_threads(long count, void *(*function)(void *)) {
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 1 << 18);
    REQUIRE(threads);
    for (long i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], &small_stack, function, NULL) == 0);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

#endif
