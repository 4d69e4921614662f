/* A compiler stores each floating-point value in the frame before a hook, and loads it after. Most
   hooks are never called, and a sum would wait for memory at each. So the value is also kept in a
   register that the routine does not use, for as long as the code runs straight on. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum {
    SPILL_REGISTERS = 4
};

/* Starts zeroed. */
struct spills {
    bool has_registers, is_avx;
    long offsets[SPILL_REGISTERS]; /* from the frame pointer; 0 for a register that holds none */
    unsigned next;
};

/* `code` starts with the routine's. It is NULL for a part of one, whose registers are not known. */
void spills_begin_routine(struct spills *spills, const char *code);
void spills_forget(struct spills *spills);

/* Writes a line of the compiler's that is no call. */
void write_with_spills(FILE *out, struct spills *spills, const char *line);

/* For after a hook that was called. */
void write_reloads(FILE *out, const struct spills *spills);
