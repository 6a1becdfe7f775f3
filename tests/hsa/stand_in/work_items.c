/* Runs the host's build of a kernel, one group at a time. Work-items that meet at barriers get a stack each. */
#include "tests/hsa/stand_in/stand_in.h"

#include <dlfcn.h>
#include <pthread.h>
#include <ucontext.h>

enum { LARGEST_GROUP = 1024, STACK_BYTES = 32768 };

/* On x86-64 and arm64, integers and reals each fill their own registers in order, whatever lies between them. */
typedef void kernel_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, double,
                             double, double, double, double, double, double, double);

static struct {
    kernel_function *function;
    const struct call *call;
    const hsa_kernel_dispatch_packet_t *packet;
    uint32_t grid[GPU_DIMENSIONS], group[GPU_DIMENSIONS];
    uint64_t group_index;
    uint32_t item, items, waiting;
    bool has_stack;
    ucontext_t scheduler, contexts[LARGEST_GROUP];
} now;
static _Alignas(16) char stacks[LARGEST_GROUP][STACK_BYTES];

uint32_t stand_in_local_id(uint32_t axis) {
    uint32_t rest = now.item;
    for (uint32_t i = 0; i < axis; i++)
        rest /= now.group[i];
    return rest % now.group[axis];
}

uint32_t stand_in_group_id(uint32_t axis) {
    uint64_t rest = now.group_index;
    for (uint32_t i = 0; i < axis; i++)
        rest /= now.grid[i] / now.group[i];
    return (uint32_t)(rest % (now.grid[axis] / now.group[axis]));
}

uint32_t stand_in_group_size(uint32_t axis) {
    return now.group[axis];
}

uint32_t stand_in_grid_size(uint32_t axis) {
    return now.grid[axis];
}

const void *stand_in_packet(void) {
    return now.packet;
}

void stand_in_barrier(void) {
    REQUIRE(now.has_stack, "a barrier that only some work-items reach");
    now.waiting++;
    swapcontext(&now.contexts[now.item], &now.scheduler);
}

static void run_item(void) {
    const uint64_t *word = now.call->words;
    const double *real = now.call->reals;
    now.function(word[0], word[1], word[2], word[3], word[4], word[5], word[6], word[7], real[0], real[1], real[2],
                 real[3], real[4], real[5], real[6], real[7]);
}

static void start_item_on_stack(void) {
    ucontext_t *context = &now.contexts[now.item];
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stacks[now.item], .ss_size = STACK_BYTES};
    context->uc_link = &now.scheduler;
    makecontext(context, run_item, 0);
    swapcontext(&now.scheduler, context);
}

/* The first work-item shows whether the group has barriers. */
static void run_group(void) {
    now.item = now.waiting = 0;
    now.has_stack = true;
    start_item_on_stack();
    now.has_stack = now.waiting > 0;
    for (now.item = 1; now.item < now.items; now.item++)
        (now.has_stack ? start_item_on_stack : run_item)();
    while (now.waiting > 0) {
        REQUIRE(now.waiting == now.items, "a barrier that only some work-items reach");
        for (now.item = now.waiting = 0; now.item < now.items; now.item++)
            swapcontext(&now.scheduler, &now.contexts[now.item]);
    }
}

static kernel_function *find_kernel(const char *name) {
    Dl_info self;
    void *library = dladdr(&now, &self) ? dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    void *function = library ? dlsym(library, name) : NULL;
    REQUIRE(function, "the kernel '%s', of which it has no host build", name);
    return (kernel_function *)function;
}

/* One kernel runs at a time, since its `local` variables are static on the host. */
void run_work_items(const char *kernel, const struct call *call, const hsa_kernel_dispatch_packet_t *packet) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    now.function = find_kernel(kernel);
    now.call = call;
    now.packet = packet;
    now.items = 1;
    uint64_t groups = 1;
    for (unsigned axis = 0; axis < GPU_DIMENSIONS; axis++) {
        now.grid[axis] = (uint32_t[]){packet->grid_size_x, packet->grid_size_y, packet->grid_size_z}[axis];
        now.group[axis] =
            (uint32_t[]){packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z}[axis];
        now.items *= now.group[axis];
        groups *= now.grid[axis] / now.group[axis];
    }
    for (now.group_index = 0; now.group_index < groups; now.group_index++)
        run_group();
    pthread_mutex_unlock(&lock);
}
