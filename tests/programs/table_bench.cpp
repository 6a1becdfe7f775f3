/* Benchmarks that C++ registers from a table, which is built only after the block that reads it has been defined. */
#include <percycle.h>
#include <string>
#include <vector>

extern const std::vector<std::string> names;

template <class Number, int Count> static void sum(percycle_bench *bench) {
    PROFILE_LOOP(PERCYCLE_KEEP(bench), sizeof(Number) * Count);
}

static void with_data(percycle_bench *bench) {
    PROFILE_LOOP(PERCYCLE_KEEP(bench), *static_cast<const int *>(percycle_data(bench)));
}

struct MoveOnly {
    MoveOnly() = default;
    MoveOnly(MoveOnly &&) = default;
    void operator()(percycle_bench *bench) const {
        PROFILE_LOOP(PERCYCLE_KEEP(bench), 5);
    }
};

PERCYCLE_BENCH_TABLE(all) {
    for (const std::string &name : names) {
        size_t extra = 10;
        percycle_register("lambda_" + name, std::string("k=1"), [name, extra](percycle_bench *bench) {
            PROFILE_LOOP(PERCYCLE_KEEP(bench), name.size() + extra);
        });
    }
    percycle_register("moved", nullptr, MoveOnly());
    percycle_register("sum<double>", "", sum<double, 4>);
    static const int bytes = 6;
    percycle_register("with_data", NULL, with_data, &bytes);
}

const std::vector<std::string> names = {"fast", "slower"};
