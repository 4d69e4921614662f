/* Where an instruction hands control on to. */
#pragma once

#include "runtime/x86/decode.h"

enum ending {
    GOES_ON,
    STOPS, /* a system call or a trap, after which there need be no code */
    JUMPS,
    BRANCHES,
    BRANCHES_ON_RCX,
    CALLS,
    JUMPS_INDIRECTLY,
    CALLS_INDIRECTLY,
    RETURNS,
    UNKNOWN
};

static inline enum ending ending_of(const struct x86_instruction *op)
{
    if (op->is_rip_relative && op->has_short_address)
        return UNKNOWN;
    if (op->encoding != X86_LEGACY || op->map > 1)
        return GOES_ON;
    if (op->map)
        return op->opcode >> 4 == 8                       ? BRANCHES
               : op->opcode == 0x05 || op->opcode == 0x0B ? STOPS
                                                          : GOES_ON;
    switch (op->opcode) {
    case 0x70 ... 0x7F:
        return BRANCHES;
    case 0xE0 ... 0xE3:
        return BRANCHES_ON_RCX;
    case 0xE8:
        return CALLS;
    case 0xE9:
    case 0xEB:
        return JUMPS;
    case 0xC2:
    case 0xC3:
        return RETURNS;
    case 0xCC:
    case 0xCD:
    case 0xF4:
        return STOPS;
    case 0xCA:
    case 0xCB:
    case 0xCF:
        return UNKNOWN;
    case 0xC7: /* XBEGIN */
        return op->reg == 7 ? UNKNOWN : GOES_ON;
    case 0xFF:
        return op->reg == 2                   ? CALLS_INDIRECTLY
               : op->reg == 4                 ? JUMPS_INDIRECTLY
               : op->reg == 3 || op->reg == 5 ? UNKNOWN
                                              : GOES_ON;
    default:
        return GOES_ON;
    }
}
