/* The macros' promises about control flow and evaluation. It is valid C and C++, with or without PERCYCLE_DISABLE. */
#include <percycle.h>
#include <stdio.h>

#define PAIR(first, second) first, second
#define REQUIRE(condition) ((condition) ? 0 : printf("line %d: %s\n", __LINE__, #condition))

#ifdef PERCYCLE_DISABLE
enum { EVALUATIONS = 0 };
#else
enum { EVALUATIONS = 1 };
#endif

static int add(int a, int b) {
    return a + b;
}

static int returns(void) {
    PROFILE("return", return 7);
    return 0;
}

static void control_flow(void) {
    int runs = 0;
    for (int i = 0; i < 10; i++) {
        PROFILE("continue", if (i % 2) continue);
        PROFILE("break", if (i == 4) break);
        runs++;
    }
    REQUIRE(runs == 2);
    REQUIRE(returns() == 7);
    if (runs == 2)
        PROFILE("if", runs = add(PAIR(runs, 1)));
    else
        PROFILE("else", runs = 0);
    PROFILE("goto", goto done);
    runs = 0;
done:
    REQUIRE(runs == 3);
}

static void evaluation(void) {
    int labels = 0, amounts = 0, statements = 0, only_for_work = 3;
    const char *only_for_label = "once";
    PROFILE((labels++, only_for_label), statements++, amounts++ + only_for_work, 2.0f, 1U);
    REQUIRE(labels == EVALUATIONS && amounts == EVALUATIONS && statements == 1);
    PERCYCLE_PROFILE("named",
                     PROFILE("nested",
                             {
                                 int local = 1;
                                 statements += local;
                             }),
                     .ops = 2 * statements, .bytes_written = 1.0);
    PROFILE_SCOPE("scope");
    PERCYCLE_PROFILE_SCOPE("second scope", .bytes_read = sizeof statements);
}

#ifdef __cplusplus
static void throw_one(void *) {
    throw 1;
}

static void exceptions() {
    try {
        PROFILE("throw", percycle_profile("functor", throw_one, nullptr, percycle_work{}));
    } catch (int) {
        PROFILE("catch", (void)0);
    }
}
#endif

int main(void) {
    control_flow();
    evaluation();
#ifdef __cplusplus
    exceptions();
#else
    int variable = 1;
    PERCYCLE_KEEP((int[]){variable}[0]);
#endif
    percycle_work none = {0, 0, 0};
    percycle_end(percycle_begin("last", none));
    percycle_thread_name("main");
    return 0;
}
