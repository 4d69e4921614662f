/* Decodes x86-64 instructions as far as copying and counting them needs. Lengths follow from the
   encoding's rules, so every VEX and EVEX instruction decodes, however new.

   Capstone cannot serve here. It refuses an instruction that it does not know, and version 4 does
   not know a quarter of the AVX-512 instructions in glibc's libmvec; a counting run would have to
   give up at the first. A counting run also decodes inside the user's process, in signal handlers
   too, where Capstone's calls of malloc are not safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    X86_LONGEST = 15
};

enum x86_encoding {
    X86_LEGACY,
    X86_VEX,
    X86_EVEX
};

struct x86_instruction {
    enum x86_encoding encoding;
    uint8_t length, immediate_size;
    uint8_t map; /* 0, or 1, 2 and 3 for the opcodes after 0F, 0F 38 and 0F 3A */
    uint8_t opcode;
    uint8_t selector; /* the prefix that picks among a vector opcode's forms: 0, 66, F3 or F2 */
    uint8_t segment;  /* the prefix for FS or GS, or 0 */
    uint8_t rex;
    uint8_t modrm_at;      /* 0 if it has no ModRM byte */
    uint8_t reg;           /* the middle field of that byte */
    uint8_t second_source; /* VEX.vvvv */
    /* The byte and the bit that extend the base register, if they are in use. */
    uint8_t base_extension_at, base_extension_bit;
    uint8_t index_extension; /* added to the index register's number: 8, and for a vector 16 */
    uint8_t vector_bytes;
    bool is_wide, is_short, has_short_address; /* W, and the prefixes 66 and 67 */
    bool has_memory_operand, is_rip_relative, is_stack_relative, broadcasts;
};

/* Reads no byte past the instruction's end. False if it is invalid, or longer than `size`. */
bool x86_decode(const uint8_t *code, size_t size, struct x86_instruction *instruction);

/* The immediate operand or the branch distance, with its sign. */
int64_t x86_immediate(const uint8_t *code, const struct x86_instruction *instruction);

/* A repeated MOVS or STOS. */
bool x86_repeats(const struct x86_instruction *instruction);

/* A gather or a scatter, whose index is a vector register. */
bool x86_gathers(const struct x86_instruction *instruction);

enum {
    X86_NO_REGISTER = -1
};

/* base + (index << shift) + distance */
struct x86_address {
    int base, index;
    unsigned shift;
    int32_t distance;
};

/* Of a memory operand that is not relative to RIP. */
struct x86_address x86_address_of(const uint8_t *code, const struct x86_instruction *instruction);

/* What one execution does. A masked instruction counts as a whole one. */
struct x86_work {
    unsigned flops;      /* a fused multiply-add is 2 for each element */
    unsigned flop_bytes; /* the width of its vector; 0 for a scalar */
    bool is_single;
    unsigned bytes; /* loaded and stored; of a repeated string instruction, for each element */
};

struct x86_work x86_work_of(const struct x86_instruction *instruction);
