#include "runtime/sampling/inflate.h"

#include <stdint.h>
#include <string.h>

enum {
    LONGEST_CODE = 15,
    END_OF_BLOCK = 256,
    LITERALS = 288, /* with the end of a block and the lengths of matches */
    DISTANCES = 32,
    WIDTHS = 19,
    INVALID = 1000
};

struct stream {
    const uint8_t *bytes;
    size_t bit, bit_count;
    uint8_t *output;
    size_t length, room;
};

/* A canonical Huffman code: how many symbols have each width, and those in order of their codes. */
struct code {
    uint16_t counts[LONGEST_CODE + 1], symbols[LITERALS];
};

/* Zeros past the end. */
static unsigned take_bits(struct stream *in, unsigned count)
{
    unsigned value = 0;
    for (unsigned i = 0; i < count; i++, in->bit++)
        value |= in->bit < in->bit_count ? (in->bytes[in->bit / 8] >> in->bit % 8 & 1U) << i : 0;
    return value;
}

static void make_code(struct code *code, const uint8_t *widths, size_t count)
{
    size_t next = 0;
    for (unsigned width = 1; width <= LONGEST_CODE; width++) {
        size_t first = next;
        for (size_t symbol = 0; symbol < count; symbol++)
            if (widths[symbol] == width)
                code->symbols[next++] = (uint16_t)symbol;
        code->counts[width] = (uint16_t)(next - first);
    }
}

static unsigned take_symbol(struct stream *in, const struct code *code)
{
    unsigned rank = 0, passed = 0; /* among the codes of this width; and of narrower ones */
    for (unsigned width = 1; width <= LONGEST_CODE && in->bit < in->bit_count; width++) {
        rank = 2 * rank + take_bits(in, 1);
        if (rank < code->counts[width])
            return code->symbols[passed + rank];
        rank -= code->counts[width];
        passed += code->counts[width];
    }
    return INVALID;
}

/* Each group of symbols covers twice the range of the one before, by taking one more bit. */
static size_t take_amount(struct stream *in, unsigned symbol, unsigned group)
{
    unsigned extra = symbol < group ? 0 : symbol / group - 1;
    return ((size_t)(symbol - extra * group) << extra) + take_bits(in, extra);
}

static bool take_widths(struct stream *in, uint8_t *widths, struct code *scratch)
{
    static const uint8_t order[WIDTHS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                          11, 4,  12, 3, 13, 2, 14, 1, 15};
    unsigned literals = 257 + take_bits(in, 5), total = literals + 1 + take_bits(in, 5);
    uint8_t own[WIDTHS] = {0}, width = 0;
    for (unsigned i = 0, count = 4 + take_bits(in, 4); i < count; i++)
        own[order[i]] = (uint8_t)take_bits(in, 3);
    make_code(scratch, own, WIDTHS);
    for (unsigned at = 0; at < total;) {
        unsigned symbol = take_symbol(in, scratch);
        unsigned repeats = symbol < 16    ? 1
                           : symbol == 16 ? 3 + take_bits(in, 2)
                           : symbol == 17 ? 3 + take_bits(in, 3)
                                          : 11 + take_bits(in, 7);
        if (symbol == INVALID || at + repeats > total)
            return false;
        width = symbol < 16 ? (uint8_t)symbol : symbol == 16 ? width : 0;
        for (; repeats--; at++)
            widths[at < literals ? at : at - literals + LITERALS] = width;
    }
    return true;
}

static bool take_coded_block(struct stream *in, bool has_own_codes)
{
    uint8_t widths[LITERALS + DISTANCES] = {0};
    struct code literals, distances;
    for (size_t i = 0; !has_own_codes && i < sizeof widths; i++)
        widths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < LITERALS ? 8 : 5;
    if (has_own_codes && !take_widths(in, widths, &literals))
        return false;
    make_code(&literals, widths, LITERALS);
    make_code(&distances, widths + LITERALS, DISTANCES);
    for (unsigned symbol; (symbol = take_symbol(in, &literals)) != END_OF_BLOCK;) {
        if (symbol > 285 || in->length == in->room)
            return false;
        if (symbol < END_OF_BLOCK) {
            in->output[in->length++] = (uint8_t)symbol;
            continue;
        }
        size_t length = symbol == 285 ? 258 : 3 + take_amount(in, symbol - 257, 4);
        symbol = take_symbol(in, &distances);
        size_t distance = symbol < DISTANCES ? 1 + take_amount(in, symbol, 2) : SIZE_MAX;
        if (distance > in->length || length > in->room - in->length)
            return false;
        for (; length--; in->length++)
            in->output[in->length] = in->output[in->length - distance];
    }
    return true;
}

static bool take_stored_block(struct stream *in)
{
    take_bits(in, -in->bit % 8);
    size_t length = take_bits(in, 16);
    take_bits(in, 16);
    if (in->bit + 8 * length > in->bit_count || length > in->room - in->length)
        return false;
    memcpy(in->output + in->length, in->bytes + in->bit / 8, length);
    in->bit += 8 * length;
    in->length += length;
    return true;
}

bool inflate_whole(const void *stream, size_t size, void *output, size_t room)
{
    struct stream in = {stream, .bit = 16, 8 * size, output, .room = room}; /* past the header */
    for (bool is_last = false; !is_last;) {
        is_last = take_bits(&in, 1);
        unsigned type = take_bits(&in, 2);
        if (type == 3 || !(type ? take_coded_block(&in, type == 2) : take_stored_block(&in)))
            return false;
    }
    return in.length == room;
}
