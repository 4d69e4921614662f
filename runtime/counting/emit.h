/* Writes machine code into the cache. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "runtime/format/counted.h"

enum x86_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI
};

enum {
    MODELLED_STREAMS = 48
};

/* Translated code reaches these through FS. All zero is a valid state, so a thread that translated
   code creates needs no setting up. */
struct counting_thread {
    int64_t counts[COUNTED_KINDS];
    uint64_t saved[3];
    uintptr_t target; /* where to go next */
    uint32_t link;    /* in the cache, the distance to aim at the target's translation; or 0 */

    /* The access that an observer of traffic.h is shown. */
    uint32_t zero;
    uintptr_t address;
    uint32_t element_bytes, index_count, has_wide_indices;
    union {
        int32_t narrow[16];
        int64_t wide[8];
    } indices;
    uintptr_t *lines;                    /* in the models of its own caches */
    uintptr_t streams[MODELLED_STREAMS]; /* the last lines that a prefetcher would be following */
    unsigned oldest_stream;
};

extern __thread struct counting_thread counting_thread __attribute__((visibility("hidden")));

struct emitter {
    uint8_t *at;
};

#define EMIT(out, bytes) emit_bytes(out, bytes, sizeof(bytes) - 1)

static inline void emit_bytes(struct emitter *out, const void *bytes, size_t size)
{
    memcpy(out->at, bytes, size);
    out->at += size;
}

static inline void emit_number(struct emitter *out, uint64_t number, size_t size)
{
    emit_bytes(out, &number, size);
}

/* The 32-bit distance that ends an instruction. */
static inline void emit_distance(struct emitter *out, const void *target)
{
    emit_number(out, (uint64_t)((const uint8_t *)target - (out->at + 4)), 4);
}

/* The distance from FS to a field of the running thread's counting_thread. */
static inline void emit_field(struct emitter *out, const void *field)
{
    uintptr_t thread_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    emit_number(out, (uintptr_t)field - thread_pointer, 4);
}

/* An instruction whose memory operand is such a field. */
static inline void emit_on_field(struct emitter *out, uint8_t rex, uint8_t opcode, unsigned reg,
                                 const void *field)
{
    emit_bytes(out, (uint8_t[]){0x64, rex, opcode, (uint8_t)(reg << 3 | 4), 0x25}, 5);
    emit_field(out, field);
}

static inline void emit_store(struct emitter *out, enum x86_register from, const void *field)
{
    emit_on_field(out, 0x48, 0x89, from, field);
}

static inline void emit_load(struct emitter *out, enum x86_register to, const void *field)
{
    emit_on_field(out, 0x48, 0x8B, to, field);
}

static inline void emit_store_32(struct emitter *out, uint32_t value, const void *field)
{
    emit_on_field(out, 0x40, 0xC7, 0, field);
    emit_number(out, value, 4);
}

static inline void emit_jump_to_target(struct emitter *out)
{
    emit_on_field(out, 0x40, 0xFF, 4, &counting_thread.target);
}
