#include "tests/hsa/client.h"

#include "tests/hsa/programs.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) ((call) == HSA_STATUS_SUCCESS ? (void)0 : (fputs(#call " failed\n", stderr), abort()))

enum { HIDDEN_OFFSET = 8, KERNARG_BYTES = HIDDEN_OFFSET + 256, PRIVATE_BYTES = 64 };

static hsa_status_t take_pool(hsa_amd_memory_pool_t pool, void *data) {
    struct client *client = data;
    uint32_t flags;
    MUST(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
        client->kernarg_pool = pool;
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
        client->gpu_pool = pool;
    return HSA_STATUS_SUCCESS;
}

/* The stand-in lists the right CPU last, and then the GPUs. */
static hsa_status_t take_agent(hsa_agent_t agent, void *data) {
    struct client *client = data;
    hsa_device_type_t type;
    MUST(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type != HSA_DEVICE_TYPE_DSP) {
        if (type == HSA_DEVICE_TYPE_GPU)
            client->gpu = agent;
        else
            client->cpu = agent;
    }
    return hsa_amd_agent_iterate_memory_pools(agent, take_pool, client);
}

void *allocate(hsa_amd_memory_pool_t pool, size_t size, const hsa_agent_t *allowed) {
    void *address;
    MUST(hsa_amd_memory_pool_allocate(pool, size, 0, &address));
    if (allowed)
        MUST(hsa_amd_agents_allow_access(1, allowed, NULL, address));
    return address;
}

static uint64_t load_kernel(struct client *client) {
    percycle_gpu_object object = edited(version_5.objects[0], NULL, NULL);
    client->code = (void *)object.bytes;
    MUST(hsa_code_object_reader_create_from_memory(object.bytes, object.size, &client->reader));
    MUST(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                   &client->executable));
    MUST(hsa_executable_load_agent_code_object(client->executable, client->gpu, client->reader, NULL, NULL));
    MUST(hsa_executable_freeze(client->executable, NULL));
    hsa_executable_symbol_t symbol;
    uint64_t kernel;
    MUST(hsa_executable_get_symbol_by_name(client->executable, "test_count.kd", &client->gpu, &symbol));
    MUST(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel));
    return kernel;
}

/* By the offsets in LLVM's manual, so that the stand-in's reading of the metadata is checked against them. */
static void fill_kernarg(struct client *client) {
    struct {
        uint32_t counts[3];
        uint16_t sizes[3], remainders[3];
        uint64_t reserved[2], offsets[3];
        uint16_t dimensions;
    } hidden = {.counts = {1, 1, 1}, .sizes = {CLIENT_ITEMS, 1, 1}, .dimensions = 1};
    memset(client->kernarg, 0, KERNARG_BYTES);
    memcpy(client->kernarg, &client->counts, sizeof client->counts);
    memcpy(client->kernarg + HIDDEN_OFFSET, &hidden, sizeof hidden);
}

void start_client(struct client *client, bool profiles) {
    MUST(hsa_init());
    MUST(hsa_iterate_agents(take_agent, client));
    MUST(hsa_queue_create(client->gpu, CLIENT_QUEUE_SIZE, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX, UINT32_MAX,
                          &client->queue));
    MUST(hsa_amd_profiling_set_profiler_enabled(client->queue, profiles));
    client->counts = allocate(client->gpu_pool, CLIENT_ITEMS * sizeof(uint32_t), NULL);
    client->kernarg = allocate(client->kernarg_pool, KERNARG_BYTES, &client->gpu);
    fill_kernarg(client);
    client->packet = (hsa_kernel_dispatch_packet_t){
        .header = 0x1502, /* a dispatch, with the barrier bit and both fences at system scope */
        .setup = 1,
        .workgroup_size_x = CLIENT_ITEMS,
        .workgroup_size_y = 1,
        .workgroup_size_z = 1,
        .grid_size_x = CLIENT_ITEMS,
        .grid_size_y = 1,
        .grid_size_z = 1,
        .private_segment_size = PRIVATE_BYTES,
        .kernel_object = load_kernel(client),
        .kernarg_address = client->kernarg,
    };
}

void stop_client(struct client *client) {
    MUST(hsa_queue_destroy(client->queue));
    MUST(hsa_executable_destroy(client->executable));
    MUST(hsa_code_object_reader_destroy(client->reader));
    MUST(hsa_amd_memory_pool_free(client->kernarg));
    MUST(hsa_amd_memory_pool_free(client->counts));
    MUST(hsa_shut_down());
    free(client->code);
}

hsa_signal_t make_signal(void) {
    hsa_signal_t signal;
    MUST(hsa_signal_create(1, 0, NULL, &signal));
    return signal;
}

void await_signal(hsa_signal_t signal) {
    while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX, HSA_WAIT_STATE_BLOCKED) > 0)
        continue;
}

hsa_kernel_dispatch_packet_t *slot_of(const struct client *client, uint64_t index) {
    return (hsa_kernel_dispatch_packet_t *)client->queue->base_address + index % client->queue->size;
}

void write_body(const struct client *client, uint64_t index, hsa_signal_t signal) {
    hsa_kernel_dispatch_packet_t packet = client->packet;
    packet.completion_signal = signal;
    memcpy(&slot_of(client, index)->setup, &packet.setup, sizeof packet - sizeof packet.header);
}

void write_header(const struct client *client, uint64_t index) {
    __atomic_store_n(&slot_of(client, index)->header, client->packet.header, __ATOMIC_RELEASE);
}

void launch(const struct client *client, hsa_signal_t signal) {
    uint64_t index = hsa_queue_add_write_index_scacq_screl(client->queue, 1);
    while (index - hsa_queue_load_read_index_scacquire(client->queue) >= client->queue->size)
        sched_yield();
    write_body(client, index, signal);
    write_header(client, index);
    hsa_signal_store_screlease(client->queue->doorbell_signal, (hsa_signal_value_t)index);
}

hsa_signal_t run_once(const struct client *client) {
    hsa_signal_t signal = make_signal();
    launch(client, signal);
    await_signal(signal);
    return signal;
}
