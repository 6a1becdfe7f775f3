#include "harness/ab/turn_shape.h"

#include "results/model/samples.h"

#include <math.h>

/* A place in a turn is cold if, in two turns of three, its batch is this much slower than the last. */
#define COLD_RATIO 1.02
#define COLD_QUANTILE (1.0 / 3)

/* A core refills even its last cache within half of this. */
#define LONGEST_TURN_NS 8e6

/* More turns than this would not move a quantile. */
enum { ENOUGH_TURNS = 200 };

size_t percycle_turn_shape_batches(const struct turn_shape *shape, double batch_ns) {
    double most = fmin(fmax(floor(LONGEST_TURN_NS / batch_ns), 3), MOST_TURN_BATCHES);
    /* The first pair must show where the batches level out, and later ones that they still do. */
    bool is_first = shape->ratios[SIDE_OLD][0].count == 0;
    return (size_t)fmin(is_first ? fmax(floor(most / 2), 3) : fmax(2 * (double)shape->cold_batches + 1, 2), most);
}

static bool is_cold(const struct turn_shape *shape, size_t place) {
    const struct numbers *old = &shape->ratios[SIDE_OLD][place], *new = &shape->ratios[SIDE_NEW][place];
    return percycle_quantile(old->items, old->count, COLD_QUANTILE) > COLD_RATIO ||
           percycle_quantile(new->items, new->count, COLD_QUANTILE) > COLD_RATIO;
}

void percycle_turn_shape_learn(struct turn_shape *shape, const struct numbers times[static SIDES], size_t turn_batches,
                               struct arena *arena) {
    for (int side = SIDE_OLD; side <= SIDE_NEW; side++) {
        for (size_t start = 0; start + turn_batches <= times[side].count; start += turn_batches) {
            const double *turn = times[side].items + start, last = turn[turn_batches - 1];
            for (size_t place = 0; place + 1 < turn_batches; place++)
                if (shape->ratios[side][place].count < ENOUGH_TURNS)
                    ARENA_APPEND(arena, shape->ratios[side][place], last > 0 ? turn[place] / last : 1);
        }
    }
    shape->cold_batches = 0;
    while (shape->cold_batches + 1 < turn_batches && is_cold(shape, shape->cold_batches))
        shape->cold_batches++;
}
