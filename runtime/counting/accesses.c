#include "runtime/counting/accesses.h"

#include <stdlib.h>

#include "runtime/counting/traffic.h"

enum {
    /* An access this near to one that was shown adds no line that the loop would not show anyway.
     */
    NEAR_BYTES = 32
};

static void emit_observer_call(struct emitter *out, const struct access_watch *watch,
                               enum observer observer)
{
    EMIT(out, "\x48\x8D\x64\x24\x80" /* lea -128(%rsp), %rsp */
              "\xFF\x15");           /* call *observer(%rip) */
    emit_distance(out, watch->observers + sizeof(void *) * observer);
}

/* Leaves the address in RCX too, whose own value is in saved[0]. */
static void emit_address(struct emitter *out, struct x86_address at)
{
    bool has_base = at.base != X86_NO_REGISTER;
    unsigned base = has_base ? (unsigned)at.base : RBP;
    unsigned index = at.index != X86_NO_REGISTER ? (unsigned)at.index : RSP;
    emit_store(out, RCX, &counting_thread.saved[0]);
    emit_bytes(out, /* lea DISTANCE(BASE,INDEX,SCALE), %rcx */
               (uint8_t[]){(uint8_t)(0x48 | index >> 3 << 1 | base >> 3), 0x8D,
                           (has_base ? 0x84 : 0x04) | RCX << 3,
                           (uint8_t)(at.shift << 6 | (index & 7) << 3 | (base & 7))},
               4);
    emit_number(out, (uint64_t)at.distance, 4);
    emit_store(out, RCX, &counting_thread.address);
}

/* None of these instructions changes a flag. */
static void emit_single(struct emitter *out, const struct access_watch *watch,
                        struct x86_address at)
{
    _Static_assert(SAMPLING_BITS == 5, "the second LEA keeps five bits");
    emit_address(out, at);
    EMIT(out, "\x8D\x0C\x8D\0\0\0\0"           /* lea (,%rcx,4), %ecx */
              "\xB1\x00"                       /* mov $0, %cl */
              "\x64\xF2\x0F\x38\xF1\x0C\x25"); /* crc32l zero, %ecx */
    emit_field(out, &counting_thread.zero);
    EMIT(out, "\x8D\x0C\xCD\0\0\0\0" /* lea (,%rcx,8), %ecx */
              "\x0F\xB6\xC9"         /* movzbl %cl, %ecx */
              "\xE3\x02"             /* jrcxz sampled */
              "\xEB\x00");           /* jmp done */
    uint8_t *sampled = out->at;
    emit_observer_call(out, watch, OBSERVE_LINE);
    sampled[-1] = (uint8_t)(out->at - sampled);
    emit_load(out, RCX, &counting_thread.saved[0]);
}

static void emit_string(struct emitter *out, const struct access_watch *watch,
                        const struct x86_instruction *op)
{
    bool copies = op->opcode < 0xA8;
    emit_store_32(out, x86_work_of(op).bytes >> copies, &counting_thread.element_bytes);
    for (int pointer = copies ? RSI : RDI; pointer <= RDI; pointer++) {
        emit_store(out, pointer, &counting_thread.address);
        emit_observer_call(out, watch, OBSERVE_RANGE);
    }
}

/* The odd opcodes have indices of 8 bytes. Elements that a mask leaves out are shown too. */
static void emit_gather(struct emitter *out, const struct access_watch *watch,
                        const struct x86_instruction *op, struct x86_address at)
{
    unsigned vector = (unsigned)at.index, has_wide_indices = op->opcode & 1;
    uint8_t high = (uint8_t)((~vector & 8) << 4);
    if (op->encoding == X86_EVEX) /* vmovups %zmmN, indices */
        emit_bytes(out,
                   (uint8_t[]){0x64, 0x62, (uint8_t)(high | 0x61 | (~vector & 16)), 0x7C, 0x48}, 5);
    else /* vmovups %ymmN, indices */
        emit_bytes(out, (uint8_t[]){0x64, 0xC5, high | 0x7C}, 3);
    emit_bytes(out, (uint8_t[]){0x11, (uint8_t)((vector & 7) << 3 | 4), 0x25}, 3);
    emit_field(out, &counting_thread.indices);
    emit_store_32(out, op->vector_bytes / (has_wide_indices || op->is_wide ? 8 : 4),
                  &counting_thread.index_count);
    emit_store_32(out, has_wide_indices, &counting_thread.has_wide_indices);
    emit_store_32(out, 1U << at.shift, &counting_thread.element_bytes);
    at.index = X86_NO_REGISTER;
    emit_address(out, at);
    emit_load(out, RCX, &counting_thread.saved[0]);
    emit_observer_call(out, watch, OBSERVE_GATHER);
}

/* Arithmetic and moves of floating-point numbers change no register that an address is made of. */
static bool keeps_addresses(const struct x86_instruction *op)
{
    return x86_work_of(op).flops || (op->map == 1 && ((op->opcode >= 0x10 && op->opcode < 0x18) ||
                                                      op->opcode >> 1 == 0x28 >> 1));
}

static bool was_shown(struct access_watch *watch, struct x86_address at)
{
    for (unsigned i = 0; i < watch->shown_count && i < REMEMBERED_ADDRESSES; i++) {
        const struct x86_address *old = &watch->shown[i];
        if (old->base == at.base && old->index == at.index && old->shift == at.shift &&
            labs((long)old->distance - at.distance) <= NEAR_BYTES)
            return true;
    }
    watch->shown[watch->shown_count++ % REMEMBERED_ADDRESSES] = at;
    return false;
}

/* Single variables, whether static, on the stack or a thread's own, are taken to stay in L1. */
void emit_access(struct emitter *out, struct access_watch *watch, const uint8_t *code,
                 const struct x86_instruction *op)
{
    if (!traffic_is_modelled())
        return;
    bool is_plain = !op->segment && !op->has_short_address;
    if (is_plain && x86_repeats(op)) {
        emit_string(out, watch, op);
    } else if (is_plain && op->has_memory_operand && !op->is_rip_relative &&
               x86_work_of(op).bytes) {
        struct x86_address at = x86_address_of(code, op);
        if (x86_gathers(op))
            emit_gather(out, watch, op, at);
        else if (!op->is_stack_relative && !was_shown(watch, at))
            emit_single(out, watch, at);
    }
    if (!keeps_addresses(op))
        watch->shown_count = 0;
}
