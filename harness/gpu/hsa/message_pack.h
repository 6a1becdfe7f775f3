/* Reads MessagePack that nobody vouches for. A value that is cut short or of another type sets `failed`, and from then
 * on every read gives 0, so that one check at the end covers them all. */
#ifndef PERCYCLE_HARNESS_GPU_HSA_MESSAGE_PACK_H
#define PERCYCLE_HARNESS_GPU_HSA_MESSAGE_PACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const uint8_t *bytes;
    size_t size;
};

struct message_pack {
    struct span rest;
    bool failed;
};

/* These two return how many pairs, or items, follow. That is never more than the bytes left. */
size_t percycle_unpack_map(struct message_pack *pack);
size_t percycle_unpack_array(struct message_pack *pack);

struct span percycle_unpack_text(struct message_pack *pack);
uint32_t percycle_unpack_number(struct message_pack *pack);
bool percycle_unpack_flag(struct message_pack *pack);

/* Passes over one value of any type and depth. */
void percycle_unpack_and_drop(struct message_pack *pack);

#endif
