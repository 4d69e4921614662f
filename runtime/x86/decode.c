#include "runtime/x86/decode.h"

#include <string.h>

/* What follows each opcode, sixteen to a row:
     .  nothing     x  invalid      m  ModRM       B, Z  ModRM, then b or z
     b  1 byte      w  2 bytes      e  3 bytes     j  4 bytes     z  2 or 4     v  2, 4 or 8
     o  an address  g  ModRM, then for TEST an immediate */
/* clang-format off */
static const char operands[2][257] = {
    "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx"
    "xxxxxxxxxxxxxxxx" "................" "xxxmxxxxzZbB...." "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm" "..........x....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
    "BBw.xxBZe.w..bx." "mmmmxxx.mmmmmmmm" "bbbbbbbbjjxb...." "x.xx..gg......mm",

    "mmmmx.....x.xm.B" "mmmmmmmmmmmmmmmm" "mmmmxxxxmmmmmmmm" "......x.xxxxxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmmmmmmm"
    "jjjjjjjjjjjjjjjj" "mmmmmmmmmmmmmmmm" "...mBmxx...mBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm"};
/* clang-format on */

struct reading {
    const uint8_t *code;
    size_t size, at;
};

static uint8_t next_byte(struct reading *in)
{
    return in->at++ < in->size ? in->code[in->at - 1] : 0;
}

/* Returns the first byte after the legacy prefixes and REX. */
static uint8_t read_prefixes(struct reading *in, struct x86_instruction *out)
{
    for (;;) {
        uint8_t byte = next_byte(in);
        bool is_rex = byte >> 4 == 4;
        if (byte == 0x66)
            out->is_short = true;
        else if (byte == 0x67)
            out->has_short_address = true;
        else if (byte == 0xF2 || byte == 0xF3)
            out->selector = byte;
        else if (byte == 0x64 || byte == 0x65)
            out->segment = byte;
        else if (!is_rex && byte != 0xF0 && (byte & 0xE7) != 0x26)
            return byte;
        out->rex = is_rex ? byte : 0;
        out->is_wide = out->rex & 8;
        out->base_extension_at = (uint8_t)(in->at - 1);
        out->base_extension_bit = out->rex & 1;
        out->index_extension = out->rex & 2 ? 8 : 0;
    }
}

static void read_vector_prefix(struct reading *in, uint8_t first, struct x86_instruction *out)
{
    out->encoding = first == 0x62 ? X86_EVEX : X86_VEX;
    out->map = 1;
    if (first != 0xC5) {
        out->base_extension_at = (uint8_t)in->at;
        uint8_t byte = next_byte(in);
        out->base_extension_bit = ~byte & 0x20;
        out->index_extension = byte & 0x40 ? 0 : 8;
        out->map = byte & (first == 0x62 ? 0x0F : 0x1F);
    }
    uint8_t byte = next_byte(in);
    out->is_wide = first != 0xC5 && byte & 0x80;
    out->second_source = ~byte >> 3 & 15;
    out->selector = (const uint8_t[]){0, 0x66, 0xF3, 0xF2}[byte & 3];
    out->vector_bytes = byte & 4 ? 32 : 16;
    if (first == 0x62) {
        byte = next_byte(in);
        out->vector_bytes = (uint8_t)(byte & 0x40 ? 64 : 16 << (byte >> 5 & 1));
        out->broadcasts = byte & 0x10;
        out->index_extension |= byte & 8 ? 0 : 16;
    }
}

static void read_modrm(struct reading *in, struct x86_instruction *out)
{
    out->modrm_at = (uint8_t)in->at;
    uint8_t modrm = next_byte(in), mode = modrm >> 6, base = modrm & 7;
    out->reg = modrm >> 3 & 7;
    out->has_memory_operand = mode != 3;
    if (mode == 3) {
        /* Between registers, the broadcast bit sets the rounding of a whole vector. */
        out->vector_bytes = out->broadcasts ? 64 : out->vector_bytes;
        out->broadcasts = false;
        return;
    }
    out->is_rip_relative = mode == 0 && base == 5;
    if (base == 4) {
        uint8_t sib = next_byte(in);
        base = sib & 7;
        out->is_stack_relative =
            sib == 0x24 && !out->base_extension_bit && !(out->index_extension & 8);
    }
    in->at += mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
}

static uint8_t immediate_size(char form, const struct x86_instruction *out)
{
    uint8_t word = out->is_short && !out->is_wide ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'j':
        return 4;
    case 'z':
    case 'Z':
        return word;
    case 'v':
        return out->is_wide ? 8 : word;
    case 'o':
        return out->has_short_address ? 4 : 8;
    case 'g':
        return out->reg > 1 ? 0 : out->opcode & 1 ? word : 1;
    default:
        return 0;
    }
}

bool x86_decode(const uint8_t *code, size_t size, struct x86_instruction *out)
{
    struct reading in = {code, size < X86_LONGEST ? size : X86_LONGEST, 0};
    *out = (struct x86_instruction){.vector_bytes = 16};
    uint8_t byte = read_prefixes(&in, out);
    if (!out->selector && out->is_short)
        out->selector = 0x66;
    if (byte == 0xC4 || byte == 0xC5 || byte == 0x62) {
        read_vector_prefix(&in, byte, out);
        if (!out->map || out->map == 4 || out->map > 6)
            return false;
        byte = next_byte(&in);
    } else if (byte == 0x0F) {
        byte = next_byte(&in);
        out->map = byte == 0x38 ? 2 : byte == 0x3A ? 3 : 1;
        byte = out->map > 1 ? next_byte(&in) : byte;
    }
    out->opcode = byte;
    char form = (char)(out->map < 2 ? operands[out->map][byte] : out->map == 3 ? 'B' : 'm');
    if (form == 'm' || form == 'B' || form == 'Z' || form == 'g')
        read_modrm(&in, out);
    out->immediate_size = immediate_size(form, out);
    in.at += out->immediate_size;
    out->length = (uint8_t)in.at;
    /* AMD's XOP and SSE4a break the rules. */
    bool is_odd = out->encoding == X86_LEGACY &&
                  (out->map ? out->map == 1 && byte == 0x78 : byte == 0x8F && out->reg);
    return form != 'x' && !is_odd && in.at <= in.size;
}

int64_t x86_immediate(const uint8_t *code, const struct x86_instruction *instruction)
{
    uint64_t value = 0;
    for (unsigned i = 1; i <= instruction->immediate_size; i++)
        value = (i == 1 ? (uint64_t)(int8_t)code[instruction->length - i]
                        : value << 8 | code[instruction->length - i]);
    return (int64_t)value;
}

bool x86_repeats(const struct x86_instruction *op)
{
    return !op->map && op->selector == 0xF3 && (op->opcode >> 1 == 0x52 || op->opcode >> 1 == 0x55);
}

bool x86_gathers(const struct x86_instruction *op)
{
    return op->map == 2 && op->encoding != X86_LEGACY &&
           ((op->opcode & 0xFC) == 0x90 || (op->opcode & 0xFC) == 0xA0);
}

struct x86_address x86_address_of(const uint8_t *code, const struct x86_instruction *op)
{
    const uint8_t *at = code + op->modrm_at;
    unsigned mode = *at >> 6;
    struct x86_address address = {*at++ & 7, X86_NO_REGISTER, 0, 0};
    if (address.base == 4) {
        int index = (*at >> 3 & 7) | (op->index_extension & (x86_gathers(op) ? 24 : 8));
        address.index = index != 4 || x86_gathers(op) ? index : X86_NO_REGISTER;
        address.shift = *at >> 6;
        address.base = *at++ & 7;
    }
    bool has_base = mode || address.base != 5;
    address.base = has_base ? address.base + (op->base_extension_bit ? 8 : 0) : X86_NO_REGISTER;
    /* EVEX counts a short distance in units of the operand. */
    unsigned unit = op->encoding != X86_EVEX ? 1
                    : x86_gathers(op)        ? 4U << op->is_wide
                                             : x86_work_of(op).bytes;
    if (mode == 1)
        address.distance = (int8_t)*at * (int32_t)unit;
    else if (mode == 2 || !has_base)
        memcpy(&address.distance, at, 4);
    return address;
}
