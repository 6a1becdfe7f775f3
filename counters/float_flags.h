/* The floating-point status flags show, at no cost to the arithmetic, that it has left the ordinary numbers. */
#ifndef PERCYCLE_COUNTERS_FLOAT_FLAGS_H
#define PERCYCLE_COUNTERS_FLOAT_FLAGS_H

enum { FLOAT_MET_NAN = 1, FLOAT_MET_INFINITY = 2, FLOAT_MET_DENORMAL = 4 };

/* Returns what this thread's arithmetic has met since the last such call, and clears those flags. */
int percycle_float_flags_take(void);

#endif
