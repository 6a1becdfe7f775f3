/* A small HSA program of the kind that hands its own dispatches to percycle. Any failure ends the process. */
#ifndef TESTS_HSA_CLIENT_H
#define TESTS_HSA_CLIENT_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdbool.h>

enum { CLIENT_QUEUE_SIZE = 64, CLIENT_ITEMS = 64 };

struct client {
    hsa_agent_t gpu, cpu;
    hsa_amd_memory_pool_t kernarg_pool, gpu_pool;
    void *code;
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
    hsa_queue_t *queue;
    hsa_kernel_dispatch_packet_t packet; /* test_count, of version 5, with no signal */
    char *kernarg;
    void *counts;
};

void start_client(struct client *client, bool profiles);
void stop_client(struct client *client);

void *allocate(hsa_amd_memory_pool_t pool, size_t size, const hsa_agent_t *allowed);
hsa_signal_t make_signal(void);
void await_signal(hsa_signal_t signal);

/* The steps of a launch, for tests that get them wrong. */
hsa_kernel_dispatch_packet_t *slot_of(const struct client *client, uint64_t index);
void write_body(const struct client *client, uint64_t index, hsa_signal_t signal);
void write_header(const struct client *client, uint64_t index);

/* Any thread may call these. The second waits, and returns a new signal. */
void launch(const struct client *client, hsa_signal_t signal);
hsa_signal_t run_once(const struct client *client);

#endif
