/* A build is one side of `percycle ab`: its bench binaries, and the cases that these have. */
#ifndef PERCYCLE_HARNESS_AB_BUILDS_H
#define PERCYCLE_HARNESS_AB_BUILDS_H

#include "harness/bench/cases/cases.h"
#include "harness/bench/driver/process.h"
#include "results/compare/paired_estimate.h"

struct binary {
    const char *key; /* what the other side's must be called to match; empty where a side is one file */
    struct program program;
    struct benchmark_list benchmarks;
    struct cases cases;
};

struct build {
    struct binary *items;
    size_t count;
    struct texts libraries; /* by real path */
    bool is_script;
};

enum file_kind { FILE_OTHER, FILE_SCRIPT, FILE_BENCH_BINARY };

/* Looks into the file without running it. A bench binary is known by its ELF note. */
enum file_kind percycle_file_kind(const char *path);

/* Finds the bench binaries of two files or two folders, and asks each for its cases. */
bool percycle_builds_open(struct run_options *options, const char *const paths[static SIDES],
                          struct build builds[static SIDES], struct problem *problem);

#endif
