#ifndef KERNELS_UNROLLED_H
#define KERNELS_UNROLLED_H

/* Unrolls the next loop whole, which keeps a small array in registers. */
#ifdef __clang__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 256")
#endif

#endif
