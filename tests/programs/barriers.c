/* Compiled to assembly, in which a test reads what each function costs. It is valid C and C++. */
#include <percycle.h>

#ifdef __cplusplus
extern "C" {
#endif

struct large {
    int values[1000];
};

__attribute__((const)) int pure_function(int);
struct large make_large(void);

void costs_nothing(int integer, double real, char *pointer, struct large *large) {
    PERCYCLE_OPAQUE(integer);
    PERCYCLE_OPAQUE(real);
    PERCYCLE_OPAQUE(pointer);
    PERCYCLE_OPAQUE(*large);
    PERCYCLE_KEEP(integer);
    PERCYCLE_KEEP(real);
    PERCYCLE_KEEP(pointer);
}

void copies_nothing(struct large *large) {
    PERCYCLE_KEEP(*large);
}

void calls_twice(void) {
    int input = 1;
    PERCYCLE_KEEP(pure_function(input));
    PERCYCLE_OPAQUE(input);
    PERCYCLE_KEEP(pure_function(input));
}

void takes_any_type(long double wide, const float fixed) {
    int array[4] = {1, 2, 3, 4};
    PERCYCLE_OPAQUE(array);
    PERCYCLE_KEEP(array);
    PERCYCLE_KEEP(wide * 2);
    PERCYCLE_KEEP(fixed);
    PERCYCLE_KEEP(make_large());
}

#ifdef __cplusplus
}
#endif
