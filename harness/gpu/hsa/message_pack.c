#include "harness/gpu/hsa/message_pack.h"

enum type { OTHER, FLAG, NUMBER, TEXT, ARRAY, MAP };

struct token {
    enum type type;
    uint64_t number; /* its value, or its length */
    const uint8_t *text;
};

/* The forms from 0xc0 to 0xdf. A number of `width` bytes follows the first byte, and then `extra` bytes. */
enum { FIRST_FORM = 0xc0, NEVER_USED = 0xc1, TRUE = 0xc3 };
static const struct form {
    enum type type;
    uint8_t width, extra;
    bool counts_bytes;
} forms[] = {
    {OTHER, 0, 0, false},  {OTHER, 0, 0, false},  {FLAG, 0, 0, false},   {FLAG, 0, 0, false},   /* nil, booleans */
    {OTHER, 1, 0, true},   {OTHER, 2, 0, true},   {OTHER, 4, 0, true},                          /* bin */
    {OTHER, 1, 1, true},   {OTHER, 2, 1, true},   {OTHER, 4, 1, true},                          /* ext */
    {OTHER, 0, 4, false},  {OTHER, 0, 8, false},                                                /* float */
    {NUMBER, 1, 0, false}, {NUMBER, 2, 0, false}, {NUMBER, 4, 0, false}, {NUMBER, 8, 0, false}, /* uint */
    {OTHER, 0, 1, false},  {OTHER, 0, 2, false},  {OTHER, 0, 4, false},  {OTHER, 0, 8, false},  /* int */
    {OTHER, 0, 2, false},  {OTHER, 0, 3, false},  {OTHER, 0, 5, false},  {OTHER, 0, 9, false},  /* fixext */
    {OTHER, 0, 17, false},                                                                      /* fixext 16 */
    {TEXT, 1, 0, true},    {TEXT, 2, 0, true},    {TEXT, 4, 0, true},                           /* str */
    {ARRAY, 2, 0, false},  {ARRAY, 4, 0, false},  {MAP, 2, 0, false},    {MAP, 4, 0, false},
};
_Static_assert(sizeof forms / sizeof *forms == 0x20, "a form for each first byte");

static const uint8_t *take(struct message_pack *pack, uint64_t size) {
    pack->failed |= size > pack->rest.size;
    if (pack->failed)
        return NULL;
    pack->rest.bytes += size;
    pack->rest.size -= size;
    return pack->rest.bytes - size;
}

static uint64_t take_big_endian(struct message_pack *pack, size_t width) {
    const uint8_t *bytes = take(pack, width);
    uint64_t number = 0;
    for (size_t i = 0; bytes && i < width; i++)
        number = number << 8 | bytes[i];
    return number;
}

static struct token take_token(struct message_pack *pack) {
    uint64_t first = take_big_endian(pack, 1);
    if (first < 0x80)
        return (struct token){NUMBER, first, NULL};
    if (first < 0xa0)
        return (struct token){first < 0x90 ? MAP : ARRAY, first & 0xf, NULL};
    if (first < FIRST_FORM)
        return (struct token){TEXT, first & 0x1f, take(pack, first & 0x1f)};
    if (first >= 0xe0)
        return (struct token){OTHER, 0, NULL};

    pack->failed |= first == NEVER_USED;
    const struct form *form = &forms[first - FIRST_FORM];
    uint64_t number = first == TRUE ? 1 : take_big_endian(pack, form->width);
    return (struct token){form->type, number, take(pack, form->extra + (form->counts_bytes ? number : 0))};
}

static struct token expect(struct message_pack *pack, enum type type, uint64_t most) {
    struct token token = take_token(pack);
    pack->failed |= token.type != type || token.number > most;
    return pack->failed ? (struct token){0} : token;
}

size_t percycle_unpack_map(struct message_pack *pack) {
    return expect(pack, MAP, pack->rest.size / 2).number;
}

size_t percycle_unpack_array(struct message_pack *pack) {
    return expect(pack, ARRAY, pack->rest.size - 1).number;
}

struct span percycle_unpack_text(struct message_pack *pack) {
    struct token token = expect(pack, TEXT, UINT32_MAX);
    return (struct span){token.text, token.number};
}

uint32_t percycle_unpack_number(struct message_pack *pack) {
    return (uint32_t)expect(pack, NUMBER, UINT32_MAX).number;
}

bool percycle_unpack_flag(struct message_pack *pack) {
    return expect(pack, FLAG, 1).number;
}

void percycle_unpack_and_drop(struct message_pack *pack) {
    for (uint64_t pending = 1; pending > 0 && !pack->failed; pending--) {
        struct token token = take_token(pack);
        pending += token.type == MAP ? 2 * token.number : token.type == ARRAY ? token.number : 0;
    }
}
