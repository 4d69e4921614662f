/* The floating-point operations and the bytes of each opcode. */
#include <string.h>

#include "runtime/x86/decode.h"

#define IS_AMONG(opcode, opcodes) (memchr(opcodes, opcode, sizeof(opcodes) - 1) != NULL)

static bool is_fused(const struct x86_instruction *op)
{
    return op->map == 2 && op->encoding != X86_LEGACY && op->opcode >= 0x90 && op->opcode < 0xC0 &&
           (op->opcode & 15) >= 6 && op->selector == 0x66;
}

static bool is_fused_scalar(const struct x86_instruction *op)
{
    return (op->opcode & 9) == 9;
}

static struct x86_work arithmetic(unsigned each, bool is_single, unsigned vector_bytes)
{
    return (struct x86_work){each * (vector_bytes ? vector_bytes / (is_single ? 4 : 8) : 1),
                             vector_bytes, is_single, 0};
}

/* Add, subtract, multiply, divide, roots, reciprocals, minimum and maximum: what Intel's counters
   count. */
static struct x86_work flops_of(const struct x86_instruction *op)
{
    uint8_t code = op->opcode;
    if (op->map == 1 && IS_AMONG(code, "\x51\x52\x53\x58\x59\x5C\x5D\x5E\x5F"))
        return arithmetic(1, !op->selector || op->selector == 0xF3,
                          op->selector >= 0xF2 ? 0 : op->vector_bytes);
    if (op->map == 1 && IS_AMONG(code, "\x7C\x7D\xD0"))
        return arithmetic(1, op->selector == 0xF2, op->vector_bytes);
    if (is_fused(op))
        return arithmetic(2, !op->is_wide, is_fused_scalar(op) ? 0 : op->vector_bytes);
    if (op->map == 2 && op->encoding == X86_EVEX && (code & 0xFC) == 0x4C)
        return arithmetic(1, !op->is_wide, code & 1 ? 0 : op->vector_bytes);
    if (op->map == 3 && (code == 0x40 || code == 0x41))
        return arithmetic(2, code == 0x40, op->vector_bytes);
    bool is_x87 =
        !op->map && (IS_AMONG(code, "\xD8\xDC\xDE") || (code == 0xDA && op->has_memory_operand));
    return is_x87 && op->reg != 2 && op->reg != 3 ? arithmetic(1, false, 0) : (struct x86_work){0};
}

static unsigned word_bytes(const struct x86_instruction *op)
{
    return op->is_wide ? 8 : op->is_short ? 2 : 4;
}

static unsigned bytes_in_plain_map(const struct x86_instruction *op)
{
    uint8_t code = op->opcode;
    unsigned size = code & 1 ? word_bytes(op) : 1;
    if (code >> 4 == 5 || IS_AMONG(code, "\x68\x6A\xC2\xC3\xC9\xE8"))
        return 8;
    if (code >= 0xA4 && code <= 0xAF && code != 0xA8 && code != 0xA9)
        return code <= 0xA7 ? 2 * size : size;
    if (code == 0xFF && op->reg >= 2)
        return (op->reg == 4 ? 0 : 8) + (op->has_memory_operand ? 8 : 0);
    if (!op->has_memory_operand || code == 0x8D)
        return 0;
    if (code >= 0xD8 && code <= 0xDF)
        return code == 0xDB && op->reg > 4 ? 10 : code == 0xDC || code == 0xDD ? 8 : 4;
    bool writes_back = code < 0x40         ? code < 0x38 && !(code & 2)
                       : code >> 2 == 0x20 ? op->reg != 7
                       : code >> 1 == 0x7B
                           ? op->reg == 2 || op->reg == 3
                           : IS_AMONG(code, "\x86\x87\xC0\xC1\xD0\xD1\xD2\xD3\xFE\xFF");
    return code == 0x63 ? 4 : writes_back ? 2 * size : size;
}

static unsigned bytes_in_0f_map(const struct x86_instruction *op)
{
    uint8_t code = op->opcode;
    unsigned general = op->is_wide ? 8 : 4;
    if (code < 0x10 || (code >= 0x18 && code <= 0x1F) || code == 0xAE)
        return 0; /* hints, and saving of state */
    if (code >> 4 == 9 || code == 0xB6 || code == 0xBE)
        return 1;
    if (IS_AMONG(code, "\xB7\xBF\xC4"))
        return 2;
    if (IS_AMONG(code, "\xB1\xC1"))
        return 2 * word_bytes(op);
    if (code >> 4 == 4 || (code >= 0xA0 && code <= 0xC1) || code == 0xC3)
        return word_bytes(op);
    if (code == 0x2E || code == 0x2F)
        return op->selector ? 8 : 4;
    if (code == 0x6E || code == 0x2A || (code == 0x7E && op->selector != 0xF3))
        return general;
    if (IS_AMONG(code, "\x12\x13\x16\x17\x7E\xD6") && op->vector_bytes == 16 &&
        (op->selector != 0xF3 || code == 0x7E))
        return 8;
    if (op->selector >= 0xF2 && (code < 0x60 || code == 0xC2) && !IS_AMONG(code, "\x12\x16\x5B"))
        return op->selector == 0xF2 ? 8 : 4;
    bool widens = (code == 0x5A && !op->selector) || (code == 0xE6 && op->selector == 0xF3);
    return op->vector_bytes >> widens;
}

static unsigned bytes_in_0f38_map(const struct x86_instruction *op)
{
    uint8_t code = op->opcode;
    unsigned element = op->is_wide ? 8 : 4;
    if (x86_gathers(op)) /* the odd have 8-byte indices */
        return code & 1 ? op->vector_bytes / 8 * element : op->vector_bytes;
    if (code >= 0xF0 || (is_fused(op) && is_fused_scalar(op)))
        return element;
    if ((code & 0xBC) == 0x18) /* broadcasts */
        return 4U << (code & 3);
    if (code == 0x78 || code == 0x79)
        return code - 0x77U;
    if ((code & 0xE8) == 0x20 && (code & 7) < 6) /* widening loads */
        return op->vector_bytes / (const unsigned[]){2, 4, 8, 2, 4, 2}[code & 7];
    return op->vector_bytes;
}

static unsigned bytes_in_0f3a_map(const struct x86_instruction *op)
{
    uint8_t code = op->opcode;
    return (code & 0xDC) == 0x18            ? (code & 2 ? 32 : 16)
           : IS_AMONG(code, "\x14\x20")     ? 1
           : code == 0x15                   ? 2
           : IS_AMONG(code, "\x0A\x17\x21") ? 4
           : IS_AMONG(code, "\x16\x22\xF0") ? (op->is_wide ? 8 : 4)
           : code == 0x0B                   ? 8
                                            : op->vector_bytes;
}

struct x86_work x86_work_of(const struct x86_instruction *op)
{
    struct x86_work work = flops_of(op);
    work.bytes = !op->map                  ? bytes_in_plain_map(op)
                 : !op->has_memory_operand ? 0
                 : op->broadcasts          ? (op->is_wide ? 8 : 4)
                 : op->map == 1            ? bytes_in_0f_map(op)
                 : op->map == 2            ? bytes_in_0f38_map(op)
                 : op->map == 3            ? bytes_in_0f3a_map(op)
                                           : op->vector_bytes;
    return work;
}
