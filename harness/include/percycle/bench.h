/**
 * @file
 * Benchmarks: cases that a bench binary runs in fresh, pinned worker processes.
 *
 *     BENCH(saxpy, "n=1Ki,32Ki,4Mi") {
 *         size_t n = percycle_arg(bench, "n");
 *         float *x = percycle_alloc(bench, n * sizeof *x), *y = percycle_alloc(bench, n * sizeof *y);
 *         fill(x, y, n);
 *         PROFILE_LOOP(saxpy(n, 2.0f, x, y), 8 * n, 2 * n, 4 * n);
 *     }
 *
 * The body runs once in each worker, and once on each thread under `--threads`. Call the functions that take `bench`
 * on the body's own thread. Those marked "ends the case" do not return when they fail: the row gets the reason, and
 * C++ destructors in the body do not run.
 */
#ifndef PERCYCLE_BENCH_H
#define PERCYCLE_BENCH_H

#include <percycle/base.h>

#pragma GCC system_header

/**
 * Defines a benchmark. A block follows, in which `bench` is the running case.
 *
 * @param name An identifier. It may be the name of the function under test.
 * @param ... Axes, as strings. Several multiply, and none makes one case. A case's ID is `name/axis=value/...`.
 *            Commas separate an axis's values:
 *            - Numbers, with an optional `k`, `M`, `G`, `Ki`, `Mi` or `Gi`: `"n=100,4Ki,1e6"`, `"gain=-3,0.5"`.
 *            - Ranges. `"n=64..1000"` doubles and `"n=1..1M*10"` multiplies by 10; both include their end, and go from
 *              0 to 1. `"offset=0..60+4"` has a step, and includes its end if a step lands there.
 *            - Words: `"order=sorted,random"`. On an axis with a word, every value stays as it was typed, as in
 *              `"size=720p,4k"`. Single quotes make a word of anything: `"size='4k','8k'"`.
 *            - Sizes that follow this machine's caches: `@L1`, `@L2` and `@L3` are their bytes, `@memory` fits in none,
 *              and each takes `*N` and `/N` (`"n=@L1/16,@memory/8"`). A cache that the machine lacks is left out.
 *
 *            One more string, such as `"baseline:impl=openssl"`, names a default for `--baseline`: each case with
 *            another value of that axis then gets its ratio to the case with this one.
 */
#define PERCYCLE_BENCH(name, ...)            \
    PERCYCLE_MAY_BE_EMPTY_(0, ##__VA_ARGS__) \
    PERCYCLE_BENCH_(#name, percycle_bench_##name, percycle_add_##name##_, __VA_ARGS__)

/**
 * Measures `statement`: repeats it inline, in batches, with a memory clobber after each call. A case has exactly one
 * such loop, and fails if it has none or leaves it early. What comes before and after it is never timed.
 *
 * @param statement A statement or a block. A comma at its top level needs parentheses.
 * @param ... The work of one call, as in PROFILE().
 */
#define PERCYCLE_PROFILE_LOOP(statement, ...)    \
    __extension__({                              \
        PERCYCLE_MAY_BE_EMPTY_(0, ##__VA_ARGS__) \
        PERCYCLE_REPEAT_(__VA_ARGS__) {          \
            statement;                           \
        }                                        \
        (void)0;                                 \
    })

#ifndef PERCYCLE_NO_SHORT_NAMES
/** The short name of PERCYCLE_BENCH(). */
#define BENCH(name, ...)                     \
    PERCYCLE_MAY_BE_EMPTY_(0, ##__VA_ARGS__) \
    PERCYCLE_BENCH_(#name, percycle_bench_##name, percycle_add_##name##_, __VA_ARGS__)

/** The short name of PERCYCLE_PROFILE_LOOP(). */
#define PROFILE_LOOP(statement, ...)             \
    __extension__({                              \
        PERCYCLE_MAY_BE_EMPTY_(0, ##__VA_ARGS__) \
        PERCYCLE_REPEAT_(__VA_ARGS__) {          \
            statement;                           \
        }                                        \
        (void)0;                                 \
    })
#endif

/**
 * Unless `ok` is true, fails the case with a printf-style message and returns from the calling function, which must
 * return void. It works before and after the loop. A failed case shows no figures.
 */
#define percycle_check(bench, ok, ...)           \
    do {                                         \
        if (!(ok)) {                             \
            percycle_fail((bench), __VA_ARGS__); \
            return;                              \
        }                                        \
    } while (0)

/** Skips the case, with a reason that the row shows, and returns from the calling function, which must return void. */
#define percycle_skip(bench, reason)       \
    do {                                   \
        percycle_skip_((bench), (reason)); \
        return;                            \
    } while (0)

/**
 * Registers a benchmark at run time, for example one for each entry of a table. Call it from a constructor function,
 * or from your own `main` before percycle_main().
 *
 * @param name The first part of each case's ID. It is copied.
 * @param axes Axes as in BENCH(), separated by spaces, or NULL. It is copied.
 * @param body A `void (percycle_bench *bench)` function.
 * @param data What percycle_data() returns in the body.
 */
#define percycle_register(name, axes, body, data)                                                        \
    __extension__({                                                                                      \
        const char *const percycle_axes_[] = {(axes), 0};                                                \
        percycle_register_((name), percycle_axes_, (body), (data), __FILE__, __LINE__, PERCYCLE_BUILD_); \
    })

#ifdef __cplusplus
extern "C" {
#endif

/** One running case, on one thread. */
typedef struct percycle_bench percycle_bench;

/**
 * @return This case's number on `axis`. Ends the case if there is no such axis, or the value is a word, a fraction or
 *         negative.
 */
PERCYCLE_API_ uint64_t percycle_arg(percycle_bench *bench, const char *axis);

/** Like percycle_arg(), for a whole number that may be negative. */
PERCYCLE_API_ int64_t percycle_arg_signed(percycle_bench *bench, const char *axis);

/** Like percycle_arg(), for any number. It reads the same in every locale. */
PERCYCLE_API_ double percycle_arg_double(percycle_bench *bench, const char *axis);

/** @return This case's value on `axis` as text, valid until the body returns. Ends the case if there is no such axis.
 */
PERCYCLE_API_ const char *percycle_arg_text(percycle_bench *bench, const char *axis);

/** @return The `data` given to percycle_register(), or NULL in a BENCH(). */
PERCYCLE_API_ void *percycle_data(percycle_bench *bench);

/**
 * Allocates memory that is page-aligned, zeroed, touched by this thread, and freed with the case. From 64 KiB up it
 * asks for transparent huge pages. `--cold` evicts it before each call. Ends the case if there is not enough memory.
 */
PERCYCLE_API_ void *percycle_alloc(percycle_bench *bench, size_t bytes) __attribute__((malloc, returns_nonnull));

/**
 * Has `function(argument)` run before every call of the loop's statement. It adds nothing to the time or the counters,
 * but it does use up the budget. Call this before the loop; a second call replaces the first.
 */
PERCYCLE_API_ void percycle_before_each(percycle_bench *bench, void (*function)(void *), void *argument);

/** Fails the case with a printf-style message, and returns. The loop no longer runs. The first failure is kept. */
PERCYCLE_API_ void percycle_fail(percycle_bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Adds a printf-style note to the case's row, such as which variant of a kernel ran. */
PERCYCLE_API_ void percycle_note(percycle_bench *bench, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** @return Which copy of the body this is under `--threads`, from 0. */
PERCYCLE_API_ int percycle_thread_index(percycle_bench *bench);

/** @return How many copies of the body run: the case's `--threads` value, or 1. */
PERCYCLE_API_ int percycle_thread_count(percycle_bench *bench);

/**
 * Says that the kernel runs on `count` threads of its own, the calling one included, and gives it that many CPUs. Call
 * it before any of them starts: they inherit the CPUs and the counters. It sets the thread count of OpenMP and
 * OpenBLAS, where they are loaded. The row's cycles are then summed over all threads, and its time is the wall time.
 * Ends the case, as a skip, if fewer CPUs are allowed or `--threads` is above 1.
 */
PERCYCLE_API_ void percycle_uses_threads(percycle_bench *bench, int count);

/**
 * Runs the bench binary. `percycle::main` holds a `main` that only calls this.
 *
 * A `main` of your own runs again in every worker, with the arguments, the environment, the working folder and the
 * standard input that the program was started with. It may take flags of its own, and passes on only the rest. In a
 * worker this call does not return, and what the program prints goes to stderr. With `--format`, `--list` or `--out -`
 * that holds for the driver too, before this call and after it.
 *
 * @return The exit status: 0 fine, 2 bad usage or nothing to run, 3 a case failed.
 */
PERCYCLE_API_ int percycle_main(int argc, char **argv);

PERCYCLE_API_ void percycle_skip_(percycle_bench *bench, const char *reason);
PERCYCLE_API_ void percycle_register_(const char *name, const char *const *axes, void (*body)(percycle_bench *),
                                      const void *data, const char *file, int line, const char *compiler,
                                      const char *flags, int optimised);
PERCYCLE_API_ void percycle_loop_begin_(percycle_bench *bench, percycle_work work);
/* Stops the clock, decides what comes next, and starts it again. Returns the calls to make, or -1 at the end. */
PERCYCLE_API_ int64_t percycle_loop_next_(percycle_bench *bench);

#define PERCYCLE_TEXT_(value) #value
#define PERCYCLE_TEXT_OF_(macro) PERCYCLE_TEXT_(macro)

/* Records how the program was started. */
PERCYCLE_API_ void percycle_program_starts_(void);

/* `percycle ab` runs no program but those with this ELF note, which every caller of percycle_main() gets from here. Its
 * owner is "percycle", its type is 1, and it has no description. Such a program also gets a constructor that runs
 * before its own. */
static __inline__ int percycle_marked_main_(int argc, char **argv) {
    __asm__(".pushsection .note.percycle, \"a\", %note\n"
            ".balign 4\n.long 9, 0, 1\n.asciz \"percycle\"\n.balign 4\n"
            ".popsection\n"
            ".pushsection .init_array.00100, \"aw\", %init_array\n"
            ".balign " PERCYCLE_TEXT_OF_(__SIZEOF_POINTER__) "\n.dc.a percycle_program_starts_\n"
                                                             ".popsection");
    return percycle_main(argc, argv);
}
#define percycle_main percycle_marked_main_

#ifdef __cplusplus
}
#endif

#define PERCYCLE_BENCH_(text, body, adder, ...)                                                  \
    static void body(percycle_bench *bench) __attribute__((aligned(64)));                        \
    __attribute__((constructor)) static void adder(void) {                                       \
        const char *const percycle_axes_[] = {"", __VA_ARGS__};                                  \
        const char *percycle_ended_[sizeof percycle_axes_ / sizeof *percycle_axes_ + 1] = {0};   \
        __builtin_memcpy(percycle_ended_, percycle_axes_, sizeof percycle_axes_);                \
        percycle_register_(text, percycle_ended_, body, 0, __FILE__, __LINE__, PERCYCLE_BUILD_); \
    }                                                                                            \
    static void body(percycle_bench *bench __attribute__((unused)))

/* The counter is opaque so that the loop is not unrolled: it always adds one decrement and one branch to a call. A
 * `break` leaves calls undone, which ends the outer loop too, and the case then fails. */
#define PERCYCLE_REPEAT_(...)                                                           \
    int64_t percycle_calls_ = 0;                                                        \
    percycle_loop_begin_(bench, PERCYCLE_WORK_(__VA_ARGS__));                           \
    while (percycle_calls_ == 0 && (percycle_calls_ = percycle_loop_next_(bench)) >= 0) \
        for (; percycle_calls_ != 0; __extension__({                                    \
                 __asm__ volatile("" : "+r"(percycle_calls_) : : "memory");             \
                 percycle_calls_--;                                                     \
             }))

#ifdef __clang__
#define PERCYCLE_COMPILER_ "clang " __clang_version__
#else
#define PERCYCLE_COMPILER_ "gcc " __VERSION__
#endif

#ifdef __OPTIMIZE__
#define PERCYCLE_OPTIMISED_ 1
#else
#define PERCYCLE_OPTIMISED_ 0
#endif

/** The compiler flags to record in results, as a string. percycle_add_bench() defines it; other builds may. */
#ifndef PERCYCLE_BUILD_FLAGS
#define PERCYCLE_BUILD_FLAGS ""
#endif

#define PERCYCLE_BUILD_ PERCYCLE_COMPILER_, PERCYCLE_BUILD_FLAGS, PERCYCLE_OPTIMISED_

#endif
