/**
 * @file
 * Barriers that stop the compiler from removing or moving the code under test. They work under `PERCYCLE_DISABLE` too.
 *
 * @def PERCYCLE_KEEP(value)
 * Makes the compiler compute `value` here, as though something read it and all that it points to. It emits no
 * instruction for a scalar, a pointer or a SIMD vector, and never copies a large object.
 *
 * @def PERCYCLE_OPAQUE(variable)
 * Makes the compiler forget what `variable` holds, so that a pure call on it is neither folded nor hoisted. The value
 * stays the same. It emits no instruction for a scalar, a pointer or a SIMD vector, and never copies a large object.
 */
#ifndef PERCYCLE_BARRIERS_H
#define PERCYCLE_BARRIERS_H

#include <percycle/base.h>

#pragma GCC system_header

/* A value stays in the kind of register that it already lives in. Offering the compiler a choice of constraints would
 * not do: clang always picks memory. */
#if defined(__x86_64__)
#define PERCYCLE_FLOAT_REGISTER_ "x"
#elif defined(__aarch64__)
#define PERCYCLE_FLOAT_REGISTER_ "w"
#else
#define PERCYCLE_FLOAT_REGISTER_ "m"
#endif

#if defined(__AVX512F__)
#define PERCYCLE_VECTOR_BYTES_ 64
#elif defined(__AVX__)
#define PERCYCLE_VECTOR_BYTES_ 32
#else
#define PERCYCLE_VECTOR_BYTES_ 16
#endif

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

template <int Home> struct percycle_barrier_ {
    template <class T> __attribute__((always_inline)) static void keep(const T &value) {
        __asm__ volatile("" : : "r"(__builtin_addressof(value)) : "memory");
    }
    template <class T> __attribute__((always_inline)) static void hide(T &variable) {
        keep(variable);
    }
};

#define PERCYCLE_BARRIER_IN_(home, constraint)                                         \
    template <> struct percycle_barrier_<home> {                                       \
        template <class T> __attribute__((always_inline)) static void keep(T value) {  \
            __asm__ volatile("" : : constraint(value) : "memory");                     \
        }                                                                              \
        template <class T> __attribute__((always_inline)) static void hide(T &value) { \
            __asm__ volatile("" : "+" constraint(value));                              \
        }                                                                              \
    }
PERCYCLE_BARRIER_IN_(1, "r");
PERCYCLE_BARRIER_IN_(2, PERCYCLE_FLOAT_REGISTER_);

/* What can be indexed, and is no class, array or pointer, is a SIMD vector. */
template <class T, class = decltype((*static_cast<T *>(nullptr))[0])> constexpr bool percycle_is_vector_(int) {
    return sizeof(T) >= 16;
}
template <class T> constexpr bool percycle_is_vector_(long) {
    return false;
}

template <class T> constexpr int percycle_home_() {
    if (std::is_class<T>::value || std::is_union<T>::value || std::is_array<T>::value)
        return 0;
    if (!std::is_scalar<T>::value)
        return percycle_is_vector_<T>(0) && sizeof(T) <= PERCYCLE_VECTOR_BYTES_ ? 2 : 0;
    return sizeof(T) > sizeof(void *) ? 0 : std::is_floating_point<T>::value ? 2 : 1;
}

template <class T> PERCYCLE_INLINE_ void percycle_keep_(const T &value) {
    percycle_barrier_<percycle_home_<T>()>::keep(value);
}

template <class T> PERCYCLE_INLINE_ void percycle_hide_(T &variable) {
    percycle_barrier_<percycle_home_<T>()>::hide(variable);
}
}

#define PERCYCLE_KEEP(...) percycle_keep_((__VA_ARGS__))
#define PERCYCLE_OPAQUE(variable) percycle_hide_(variable)
#else
/* Every branch of __builtin_choose_expr must compile, so the branches not taken get a dummy operand. The comma turns
 * an array into a pointer and a bit-field into a value. */
#define PERCYCLE_CLASS_(value) __builtin_classify_type(((void)0, (value)))
#define PERCYCLE_SIZE_(value) sizeof(__typeof__(((void)0, (value))))
/* The classes are 1 to 5 for integers and pointers, 8 for floats, and -1 or 19 for vectors. */
#define PERCYCLE_IS_WORD_(value) \
    (PERCYCLE_CLASS_(value) >= 1 && PERCYCLE_CLASS_(value) <= 5 && PERCYCLE_SIZE_(value) <= sizeof(void *))
#define PERCYCLE_IS_FLOAT_(value)                                                                    \
    (PERCYCLE_CLASS_(value) == 8 ? PERCYCLE_SIZE_(value) <= 8                                        \
                                 : (PERCYCLE_CLASS_(value) == -1 || PERCYCLE_CLASS_(value) == 19) && \
                                       PERCYCLE_SIZE_(value) >= 16 && PERCYCLE_SIZE_(value) <= PERCYCLE_VECTOR_BYTES_)
#define PERCYCLE_IS_RECORD_(value) (PERCYCLE_CLASS_(value) == 12 || PERCYCLE_CLASS_(value) == 13)
#define PERCYCLE_IS_ARRAY_(value) \
    (PERCYCLE_CLASS_(value) == 5 && !__builtin_types_compatible_p(__typeof__(value), __typeof__(((void)0, (value)))))

#define PERCYCLE_KEEP(...) PERCYCLE_KEEP_((__VA_ARGS__))
#define PERCYCLE_KEEP_(value)                                                                                        \
    __extension__({                                                                                                  \
        if (PERCYCLE_IS_WORD_(value))                                                                                \
            __asm__ volatile("" : : "r"(__builtin_choose_expr(PERCYCLE_IS_WORD_(value), value, 0)) : "memory");      \
        else if (PERCYCLE_IS_FLOAT_(value))                                                                          \
            __asm__ volatile(""                                                                                      \
                             :                                                                                       \
                             : PERCYCLE_FLOAT_REGISTER_(__builtin_choose_expr(PERCYCLE_IS_FLOAT_(value), value, 0.)) \
                             : "memory");                                                                            \
        else                                                                                                         \
            PERCYCLE_KEEP_LARGE_(__builtin_choose_expr(PERCYCLE_IS_WORD_(value), 0, value));                         \
    })

/* A struct that lies in memory is named where it is. Anything else is small or new, and goes through a copy. gcc copies
 * an "X" operand and refuses an "m" operand that a call returned, so there a side effect has to tell them apart. */
#ifdef __clang__
#define PERCYCLE_IS_IN_PLACE_(value) PERCYCLE_IS_RECORD_(value)
#define PERCYCLE_IN_PLACE_ "X"
#else
#define PERCYCLE_IS_IN_PLACE_(value)                             \
    (PERCYCLE_IS_RECORD_(value) && PERCYCLE_SIZE_(value) > 64 && \
     __builtin_choose_expr(__builtin_constant_p(((value), 0) * 0), 1, 0))
#define PERCYCLE_IN_PLACE_ "m"
#endif
/* The flag goes through a type, since clang refuses a compound literal of variables inside an enum. */
#define PERCYCLE_KEEP_LARGE_(value)                                                                   \
    __extension__({                                                                                   \
        typedef char percycle_flag_[1 + PERCYCLE_IS_IN_PLACE_(value)];                                \
        enum { percycle_in_place_ = sizeof(percycle_flag_) - 1 };                                     \
        __auto_type percycle_copy_ = __builtin_choose_expr(percycle_in_place_, 0, value);             \
        __asm__ volatile(""                                                                           \
                         :                                                                            \
                         : PERCYCLE_IN_PLACE_(__builtin_choose_expr(percycle_in_place_, value, *"")), \
                           "r"(&percycle_copy_)                                                       \
                         : "memory");                                                                 \
    })

#define PERCYCLE_OPAQUE(variable)                                                                                      \
    __extension__({                                                                                                    \
        enum {                                                                                                         \
            percycle_word_ = PERCYCLE_IS_WORD_(variable) && !PERCYCLE_IS_ARRAY_(variable),                             \
            percycle_float_ = PERCYCLE_IS_FLOAT_(variable)                                                             \
        };                                                                                                             \
        double percycle_no_float_ = 0;                                                                                 \
        long percycle_no_word_ = 0;                                                                                    \
        if (percycle_word_)                                                                                            \
            __asm__ volatile("" : "+r"(__builtin_choose_expr(percycle_word_, variable, percycle_no_word_)));           \
        else if (percycle_float_)                                                                                      \
            __asm__ volatile(                                                                                          \
                ""                                                                                                     \
                : "+" PERCYCLE_FLOAT_REGISTER_(__builtin_choose_expr(percycle_float_, variable, percycle_no_float_))); \
        else                                                                                                           \
            __asm__ volatile(                                                                                          \
                ""                                                                                                     \
                :                                                                                                      \
                : "r"(&__builtin_choose_expr(percycle_word_ || percycle_float_, percycle_no_word_, variable))          \
                : "memory");                                                                                           \
    })
#endif

#endif
