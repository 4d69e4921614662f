/* Splits the sampled time in the program's own code by the kind of instruction that took it. */
#pragma once

#include "analysis/sampling/hot_code.h"

enum instruction_kind {
    INSTRUCTION_SCALAR, /* floating-point arithmetic */
    INSTRUCTION_VECTOR,
    INSTRUCTION_MEMORY,
    INSTRUCTION_OTHER,  /* integer arithmetic, branches and moves between registers */
    INSTRUCTION_PYTHON, /* in its interpreter */
    INSTRUCTION_UNREAD, /* its binary is gone, or it could not be decoded */
    INSTRUCTION_KINDS
};

/* What an instruction that has taken a sample was waiting for. */
enum stall_kind {
    STALL_IRREGULAR_ACCESS, /* see addresses.h */
    STALL_REGULAR_ACCESS,
    STALL_ARITHMETIC,
    STALL_OTHER,
    STALL_KINDS
};

/* STALL_KINDS if the instruction cannot be read. */
enum stall_kind stall_at(const struct run *run, const struct site *site);

struct routine_mix {
    uint32_t region; /* of KIND_SAMPLE */
    double seconds[INSTRUCTION_KINDS], total;
};

struct instruction_mix {
    uint64_t samples;
    struct routine_mix all;
    LIST_OF(struct routine_mix) routines;
};

/* Without the time in the libraries of MPI, OpenMP and prof. The caller frees `routines.items`. */
struct instruction_mix instruction_mix_of(const struct run *run, const thread_list *threads);

/* An interrupt comes when an instruction has finished, so a sample belongs to the one before its
   address. `code` is `size` bytes that end there, and may start within an instruction. */
enum instruction_kind kind_of_last_instruction(const uint8_t *code, size_t size);
