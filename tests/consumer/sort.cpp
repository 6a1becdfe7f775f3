#include <algorithm>
#include <numeric>
#include <percycle.h>
#include <vector>

static void unsort(void *argument) {
    auto &values = *static_cast<std::vector<int> *>(argument);
    std::iota(values.rbegin(), values.rend(), 0);
}

BENCH(sort, "n=100") {
    std::vector<int> values(percycle_arg(bench, "n"));
    percycle_before_each(bench, unsort, &values);
    PROFILE_LOOP(std::sort(values.begin(), values.end()), .ops = values.size());
    percycle_check(bench, std::is_sorted(values.begin(), values.end()), "not sorted");
}

BENCH(no_axes) {
    int value = 3;
    PROFILE_LOOP(PERCYCLE_KEEP(value));
}
