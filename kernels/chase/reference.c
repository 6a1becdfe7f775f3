#include "kernels/chase/chase.h"

#include <stdint.h>

/* One to one on the numbers of `bits` bits, and 0 stays 0. */
static uint64_t scramble(uint64_t number, int bits) {
    for (int round = 0; round < 3; round++) {
        number = number * 0x9e3779b97f4a7c15 & (((uint64_t)1 << bits) - 1);
        number ^= number >> (bits + 1) / 2;
    }
    return number;
}

const struct chase_line *chase_link(struct chase_line *lines, size_t count) {
    int bits = 1;
    while ((uint64_t)1 << bits < count)
        bits++;
    struct chase_line *last = lines;
    for (uint64_t i = 1; i < (uint64_t)1 << bits; i++) {
        uint64_t place = scramble(i, bits);
        if (place < count) {
            last->next = &lines[place];
            last = &lines[place];
        }
    }
    last->next = lines;
    return lines;
}

const struct chase_line *chase(const struct chase_line *from, size_t steps) {
#pragma GCC unroll 8
    for (; steps > 0; steps--)
        from = from->next;
    return from;
}
