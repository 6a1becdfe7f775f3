/* A code object, as far as it gets without a runtime: read, rated for a GPU, and its arguments laid out. */
#include "harness/gpu/hsa/arguments.h"
#include "harness/gpu/hsa/target.h"
#include "tests/fuzz/fuzz.h"

#include <hsa/amd_hsa_queue.h>

static void lay_out(const struct object_kernel *kernel, struct arena *arena) {
    static const amd_queue_t queue;
    static const struct gpu_launch launch = {3, {8, 4, 2}, {2, 2, 1}};
    struct arguments arguments;
    struct problem problem;
    for (size_t i = 0; i < kernel->argument_count; i++)
        REQUIRE((uint64_t)kernel->arguments[i].offset + kernel->arguments[i].size <= kernel->kernarg_bytes,
                kernel->name);
    if (!percycle_hsa_plan_arguments(&arguments, kernel, arena, &problem))
        return;
    for (size_t i = 0; i < arguments.count; i++) {
        struct gpu_parameter parameter = arguments.parameters[i];
        size_t bytes = parameter.kind == GPU_LOCAL ? 24 : parameter.bytes;
        struct gpu_argument argument = {parameter.kind, percycle_arena_alloc(arena, bytes + 1), .bytes = bytes};
        if (parameter.kind != GPU_BUFFER)
            percycle_hsa_store_argument(&arguments, i, &argument, &problem);
    }
    percycle_hsa_complete_arguments(&arguments, &launch, &queue.hsa_queue, 100);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const struct gpu_targets gpu = {{"gfx90a:sramecc+:xnack-", "gfx9-generic"}, 2};
    struct arena arena = {0};
    struct code_object object;
    struct problem problem = {""};
    bool ok = percycle_read_code_object((percycle_gpu_object){bytes, size}, &arena, &object, &problem);
    REQUIRE(ok || problem.text[0], "a refusal has no cause");
    if (ok)
        percycle_rate_target(object.target, &gpu);
    for (size_t i = 0; ok && i < object.kernels.count; i++) {
        REQUIRE(percycle_find_object_kernel(&object, object.kernels.items[i].symbol), "a kernel cannot be found");
        lay_out(&object.kernels.items[i], &arena);
    }
    percycle_arena_free(&arena);
    return 0;
}
