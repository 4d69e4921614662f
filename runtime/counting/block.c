/* The program must not notice: registers, flags and the stack are kept, and calls push the
   original return addresses, so that exceptions and backtraces work. */
#include "runtime/counting/block.h"

#include "runtime/counting/accesses.h"
#include "runtime/x86/ending.h"

/* A way out of the block, which leads to the translator until it has been taken once. */
struct exit {
    uint8_t *distance;
    const uint8_t *target;
};

struct translation {
    struct emitter *out;
    const struct block_surroundings *around;
    struct exit exits[2];
    unsigned exit_count;
};

/* ADD, OR, AND, SUB, XOR, CMP and TEST set the flags without reading them. */
static bool overwrites_flags(const struct x86_instruction *op)
{
    unsigned kind = op->opcode < 0x40 ? op->opcode >> 3 : op->opcode >> 2 == 0x20 ? op->reg : 2;
    return !op->map && ((kind != 2 && kind != 3) || op->opcode == 0x84 || op->opcode == 0x85);
}

static void add_work(int64_t *counts, const struct x86_instruction *op)
{
    struct x86_work work = x86_work_of(op);
    counts[work.flop_bytes == 64 ? COUNTED_512 : COUNTED_SCALAR + work.flop_bytes / 16] +=
        work.flops;
    counts[COUNTED_SINGLE] += work.is_single ? work.flops : 0;
    counts[COUNTED_BYTES] += x86_repeats(op) ? 0 : work.bytes;
}

static void emit_counting(struct emitter *out, const int64_t *counts, bool keeps_flags)
{
    for (unsigned kind = 0; kind < COUNTED_KINDS; kind++) {
        const int64_t *total = &counting_thread.counts[kind];
        if (counts[kind] && keeps_flags) {
            emit_store(out, RAX, &counting_thread.saved[0]);
            emit_load(out, RAX, total);
            EMIT(out, "\x48\x8D\x80"); /* lea N(%rax), %rax */
            emit_number(out, (uint64_t)counts[kind], 4);
            emit_store(out, RAX, total);
            emit_load(out, RAX, &counting_thread.saved[0]);
        } else if (counts[kind]) {
            emit_on_field(out, 0x48, 0x81, 0, total); /* add $N */
            emit_number(out, (uint64_t)counts[kind], 4);
        }
    }
}

static void emit_counting_of_repeat(struct emitter *out, unsigned bytes_each)
{
    emit_store(out, RAX, &counting_thread.saved[0]);
    emit_load(out, RAX, &counting_thread.counts[COUNTED_BYTES]);
    for (unsigned done = 0, step = bytes_each < 8 ? bytes_each : 8; done < bytes_each;
         done += step) {
        EMIT(out, "\x48\x8D\x04"); /* lea (%rax,%rcx,STEP), %rax */
        emit_number(out, (unsigned)__builtin_ctz(step) << 6 | RCX << 3, 1);
    }
    emit_store(out, RAX, &counting_thread.counts[COUNTED_BYTES]);
    emit_load(out, RAX, &counting_thread.saved[0]);
}

static void emit_operand_address(struct emitter *out, enum x86_register to, const uint8_t *code,
                                 const struct x86_instruction *op)
{
    int32_t distance;
    memcpy(&distance, code + op->modrm_at + 1, 4);
    emit_bytes(out, (uint8_t[]){0x48, (uint8_t)(0xB8 + to)}, 2);
    emit_number(out, (uintptr_t)code + op->length + (uint64_t)distance, 8);
}

/* The cache may be too far from an operand for a 32-bit distance, so a spare register holds its
   address. */
static void emit_copy(struct emitter *out, const uint8_t *code, const struct x86_instruction *op)
{
    if (!op->is_rip_relative) {
        emit_bytes(out, code, op->length);
        return;
    }
    enum x86_register spare = RDI;
    while (spare == op->reg || spare == (op->second_source & 7))
        spare--;
    emit_store(out, spare, &counting_thread.saved[0]);
    emit_operand_address(out, spare, code, op);
    uint8_t *copy = out->at;
    emit_bytes(out, code, op->length);
    copy[op->base_extension_at] ^= op->base_extension_bit;
    copy[op->modrm_at] = (uint8_t)(0x80 | op->reg << 3 | spare);
    memset(copy + op->modrm_at + 1, 0, 4);
    emit_load(out, spare, &counting_thread.saved[0]);
}

/* The distance is aligned, so that it can be changed while other threads run through it. */
static void emit_exit(struct translation *t, const uint8_t *opcode, size_t size,
                      const uint8_t *target)
{
    size_t padding = -((uintptr_t)t->out->at + size) & 3;
    emit_bytes(t->out, &"\x66\x66\x90"[3 - padding], padding);
    emit_bytes(t->out, opcode, size);
    t->exits[t->exit_count++] = (struct exit){t->out->at, target};
    t->out->at += 4;
}

static void emit_jump(struct translation *t, const uint8_t *target)
{
    emit_exit(t, (uint8_t[]){0xE9}, 1, target);
}

static void emit_push(struct emitter *out, const uint8_t *address)
{
    emit_store(out, RAX, &counting_thread.saved[1]);
    EMIT(out, "\x48\xB8"); /* movabs $ADDRESS, %rax */
    emit_number(out, (uintptr_t)address, 8);
    EMIT(out, "\x50"); /* push %rax */
    emit_load(out, RAX, &counting_thread.saved[1]);
}

/* Turns the jump or call into a move of its operand to RCX. */
static void emit_target_load(struct emitter *out, const uint8_t *code,
                             const struct x86_instruction *op)
{
    if (op->is_rip_relative)
        emit_operand_address(out, RCX, code, op);
    emit_bytes(out, &op->segment, op->segment != 0);
    if (op->is_rip_relative) {
        EMIT(out, "\x48\x8B\x09"); /* mov (%rcx), %rcx */
        return;
    }
    emit_bytes(out, "\x67", op->has_short_address);
    emit_bytes(out, (uint8_t[]){0x48 | (op->rex & 3), 0x8B, (code[op->modrm_at] & 0xC7) | RCX << 3},
               3);
    emit_bytes(out, code + op->modrm_at + 1, op->length - op->modrm_at - 1U);
}

static void emit_indirect_ending(struct translation *t, const uint8_t *code,
                                 const struct x86_instruction *op, enum ending ending)
{
    emit_store(t->out, RCX, &counting_thread.saved[0]);
    if (ending == RETURNS)
        EMIT(t->out, "\x59"); /* pop %rcx */
    else
        emit_target_load(t->out, code, op);
    if (op->immediate_size) {
        EMIT(t->out, "\x48\x8D\xA4\x24"); /* lea N(%rsp), %rsp */
        emit_number(t->out, (uint16_t)x86_immediate(code, op), 4);
    }
    if (ending == CALLS_INDIRECTLY)
        emit_push(t->out, code + op->length);
    EMIT(t->out, "\xE9");
    emit_distance(t->out, t->around->lookup);
}

static void emit_ending(struct translation *t, const uint8_t *code,
                        const struct x86_instruction *op, enum ending ending)
{
    const uint8_t *next = code + op->length;
    if (ending >= JUMPS_INDIRECTLY) {
        emit_indirect_ending(t, code, op, ending);
        return;
    }
    const uint8_t *target = next + x86_immediate(code, op);
    if (ending == BRANCHES) {
        emit_exit(t, (uint8_t[]){0x0F, 0x80 | (op->opcode & 15)}, 2, target);
        target = next;
    } else if (ending == BRANCHES_ON_RCX) {
        emit_bytes(t->out, code, op->length);
        uint8_t *after = t->out->at;
        emit_jump(t, next);
        after[-1] = (uint8_t)(t->out->at - after);
    } else if (ending == CALLS) {
        emit_push(t->out, next);
    }
    emit_jump(t, target);
}

static void emit_stubs(struct translation *t)
{
    for (const struct exit *exit = t->exits; exit < t->exits + t->exit_count; exit++) {
        emit_distance(&(struct emitter){exit->distance}, t->out->at);
        const uint32_t *target = (const uint32_t *)&counting_thread.target;
        emit_store_32(t->out, (uint32_t)(uintptr_t)exit->target, target);
        emit_store_32(t->out, (uint32_t)((uintptr_t)exit->target >> 32), target + 1);
        emit_store_32(t->out, (uint32_t)(exit->distance - t->around->cache), &counting_thread.link);
        EMIT(t->out, "\xE9");
        emit_distance(t->out, t->around->miss);
    }
}

size_t translate_block(struct emitter *out, const struct block_surroundings *around,
                       const uint8_t *code, bool is_counted)
{
    struct x86_instruction op;
    int64_t counts[COUNTED_KINDS] = {0};
    const uint8_t *end = code, *flags_unused_at = NULL;
    for (unsigned length = 0; length < MOST_BLOCK_INSTRUCTIONS; length++) {
        if (!x86_decode(end, X86_LONGEST, &op) || ending_of(&op) == UNKNOWN)
            break;
        if (is_counted)
            add_work(counts, &op);
        flags_unused_at = overwrites_flags(&op) ? end : flags_unused_at;
        end += op.length;
        if (ending_of(&op) != GOES_ON)
            break;
    }
    if (end == code)
        return 0;

    struct translation translation = {.out = out, .around = around};
    struct access_watch watch = {.observers = around->observers};
    if (!flags_unused_at)
        emit_counting(out, counts, true);
    for (const uint8_t *at = code; at < end; at += op.length) {
        x86_decode(at, X86_LONGEST, &op);
        if (flags_unused_at && at == flags_unused_at)
            emit_counting(out, counts, false);
        if (is_counted && x86_repeats(&op))
            emit_counting_of_repeat(out, x86_work_of(&op).bytes);
        if (is_counted && ending_of(&op) == GOES_ON)
            emit_access(out, &watch, at, &op);
        if (ending_of(&op) > STOPS)
            emit_ending(&translation, at, &op, ending_of(&op));
        else
            emit_copy(out, at, &op);
    }
    if (ending_of(&op) <= STOPS)
        emit_jump(&translation, end);
    emit_stubs(&translation);
    return (size_t)(end - code);
}
