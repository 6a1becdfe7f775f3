/**
 * @file
 * The version, the description of work, and the helpers that the other headers share.
 */
#ifndef PERCYCLE_BASE_H
#define PERCYCLE_BASE_H

#include <stddef.h>
#include <stdint.h>

/** The version of these headers. percycle_version() gives that of the library in use. */
#define PERCYCLE_VERSION_MAJOR 0
#define PERCYCLE_VERSION_MINOR 3
#define PERCYCLE_VERSION_PATCH 0

#define PERCYCLE_API_ __attribute__((visibility("default")))
#if defined(__x86_64__) && !defined(__clang__)
#define PERCYCLE_HOT_API_ PERCYCLE_API_ __attribute__((noplt))
#define PERCYCLE_HAS_NOPLT_ 1
#else
#define PERCYCLE_HOT_API_ PERCYCLE_API_
#define PERCYCLE_HAS_NOPLT_ 0
#endif
#define PERCYCLE_INLINE_ static inline __attribute__((always_inline, unused))
#define PERCYCLE_PASTE_(left, right) left##right
#define PERCYCLE_JOIN_(left, right) PERCYCLE_PASTE_(left, right)
#define PERCYCLE_UNIQUE_(stem) PERCYCLE_JOIN_(stem, __COUNTER__)

/* C11 and C++17 warn when a variadic macro is given no variable arguments. gcc keeps quiet for a macro from a system
 * header, and clang for one that pastes a comma onto them, which it may do in the arguments of this. */
#define PERCYCLE_MAY_BE_EMPTY_(...)

/**
 * The work that one call does. percycle divides it by the call's cycles to give the three rates.
 *
 * An amount of 2^63 or more is taken for a negative number. The row is then flagged, and that total is left out.
 */
typedef struct percycle_work {
    uint64_t bytes_read;    /**< Bytes loaded. */
    uint64_t ops;           /**< Operations, in a unit of your choice. A fused multiply-add usually counts as two. */
    uint64_t bytes_written; /**< Bytes stored. */
} percycle_work;

/* PERCYCLE_WORK_(...) makes a percycle_work from up to three amounts of any arithmetic type, by position or by name.
 * The amounts pass through a signed type, because converting a negative float to an unsigned one is undefined. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 percycle_signed_;
#else
typedef int64_t percycle_signed_;
#endif

#ifdef __cplusplus
extern "C++" {
struct percycle_amount_ {
    uint64_t value;
    constexpr percycle_amount_() : value(0) {}
    template <class Number>
    constexpr percycle_amount_(const Number &amount)
        : value(static_cast<uint64_t>(static_cast<percycle_signed_>(amount))) {}
};

struct percycle_amounts_ {
    percycle_amount_ bytes_read{}, ops{}, bytes_written{};
};

PERCYCLE_INLINE_ percycle_work percycle_work_of_(const percycle_amounts_ &amounts) {
    return {amounts.bytes_read.value, amounts.ops.value, amounts.bytes_written.value};
}
}
#define PERCYCLE_WORK_(...) percycle_work_of_(percycle_amounts_{__VA_ARGS__})
#else
struct percycle_amounts_ {
    char first_; /* Naming one field stops the warning about the fields left out. */
    percycle_signed_ bytes_read, ops, bytes_written;
};

PERCYCLE_INLINE_ percycle_work percycle_work_of_(struct percycle_amounts_ amounts) {
    percycle_work work = {(uint64_t)amounts.bytes_read, (uint64_t)amounts.ops, (uint64_t)amounts.bytes_written};
    return work;
}
#define PERCYCLE_WORK_(...) percycle_work_of_((struct percycle_amounts_){.first_ = 0, __VA_ARGS__})
#endif

#endif
