/* Only the bytes under the jump are lost, so all that matters is what reaches those. A near branch
   is aimed at the copy. A short one cannot be, so it is moved as well, with all that comes before
   it. Where that fails, a jump of two bytes may do, to one in the padding between functions. */
#include "runtime/calls/x86_move.h"

#include <capstone/capstone.h>

#include "runtime/counting/emit.h"
#include "runtime/x86/ending.h"

enum {
    JUMP_SIZE = 5,
    SHORT_JUMP_SIZE = 2,
    ALIGNMENT = 16,
    HALT = 0xF4,
};

struct move {
    const struct library *library;
    const struct survey *survey;
    const uint8_t *code;
    size_t size;
    size_t length;                             /* of what is moved */
    const uint8_t *hop;                        /* where the long jump goes, if not at the start */
    uint8_t *copies[MOST_MOVED + X86_LONGEST]; /* by offset; NULL within an instruction */
};

/* Is all from `at` up to at least `end` filler? Between sections that is zeros. */
static bool is_padding(const struct library *library, const uint8_t *at, const uint8_t *end)
{
    struct x86_instruction op;
    for (size_t extent; at < end; at += *at ? op.length : 1)
        if (!(extent = library_extent(library, at, PF_X)) ||
            (*at && (!x86_decode(at, extent, &op) || op.encoding != X86_LEGACY ||
                     !(op.map ? op.map == 1 && op.opcode == 0x1F
                              : op.opcode == 0xCC ||
                                    (op.opcode == 0x90 && !op.rex && op.selector != 0xF3)))))
            return false;
    return true;
}

/* Code with no symbol may start with what looks like filler, but it is aligned. */
static const uint8_t *aligned(const uint8_t *address)
{
    return address + -(uintptr_t)address % ALIGNMENT;
}

/* A function may be shorter than the jump, if nothing else lies there. */
static bool has_room(const struct move *move, size_t jump_size)
{
    const uint8_t *code = move->code, *end = code + move->size;
    return library_symbol_before(move->library, code + jump_size - 1)->code == code &&
           (move->size >= jump_size ||
            (aligned(end) >= code + jump_size && is_padding(move->library, end, code + jump_size)));
}

/* Where a function's last instruction ends, even if its size is a guess. NULL if it runs on into
   the next function, as hand-written code may. */
static const uint8_t *end_of_code(const struct library *library, const struct symbol *symbol)
{
    const uint8_t *end = NULL, *limit = symbol->code + symbol->size;
    struct x86_instruction op;
    for (const uint8_t *at = symbol->code; at < limit; at += op.length) {
        if (!x86_decode(at, (size_t)(limit - at), &op))
            return NULL;
        enum ending ending = ending_of(&op);
        if (ending == RETURNS || ending == JUMPS || ending == JUMPS_INDIRECTLY || *at == HALT)
            end = at + op.length;
        else if (!*at || !is_padding(library, at, at + op.length))
            end = NULL;
    }
    return end;
}

/* Functions are patched in order, so only the latest edits can be near. */
static bool is_taken(const struct detours *detours, const uint8_t *place)
{
    const struct edit *edits = (const struct edit *)detours->edits.bytes;
    for (size_t i = detours->edits.size / sizeof *edits, seen = 0; i-- && seen < 2 * SHORT_REACH;
         seen++)
        if (edits[i].place < place + JUMP_SIZE && place < edits[i].place + edits[i].size)
            return true;
    return false;
}

/* Room for a long jump in the padding after some function, where a short jump reaches it. */
static const uint8_t *find_hop(const struct detours *detours, const struct move *move)
{
    const struct library *library = move->library;
    const uint8_t *from = move->code + SHORT_JUMP_SIZE;
    const struct symbol *last = library->symbols + library->count;
    for (const struct symbol *symbol = library_symbol_before(library, from - SHORT_REACH)
                                           ?: library->symbols;
         symbol < last && symbol->code < from + SHORT_REACH; symbol++) {
        const uint8_t *end = end_of_code(library, symbol), *limit = aligned(end);
        limit = symbol + 1 < last && symbol[1].code < limit ? symbol[1].code : limit;
        for (const uint8_t *place = end > symbol->code + JUMP_SIZE ? end : symbol->code + JUMP_SIZE;
             end && place + JUMP_SIZE <= limit; place += JUMP_SIZE)
            if (place - from == (int8_t)(place - from) && is_padding(library, end, limit) &&
                !is_taken(detours, place))
                return place;
    }
    return NULL;
}

/* Capstone is a second opinion on each instruction that is moved, where it knows the instruction.
 */
static bool capstone_disagrees(const uint8_t *at, const struct x86_instruction *op,
                               enum ending ending)
{
    static csh handle;
    static cs_insn *decoded;
    if (!handle && cs_open(CS_ARCH_X86, CS_MODE_64, &handle) == CS_ERR_OK &&
        cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON) == CS_ERR_OK)
        decoded = cs_malloc(handle);
    size_t size = op->length;
    uint64_t address = (uintptr_t)at;
    const uint8_t *next = at;
    if (!decoded || !cs_disasm_iter(handle, &next, &size, &address, decoded))
        return op->encoding == X86_LEGACY && !op->map;
    const cs_x86 *details = &decoded->detail->x86;
    bool is_rip_relative = false;
    for (size_t i = 0; i < details->op_count; i++)
        is_rip_relative |=
            details->operands[i].type == X86_OP_MEM && details->operands[i].mem.base == X86_REG_RIP;
    bool has_target = ending == JUMPS || ending == BRANCHES || ending == CALLS;
    return size || is_rip_relative != op->is_rip_relative ||
           (has_target && details->operands[0].imm != (int64_t)address + x86_immediate(at, op));
}

static const char *why_immovable(const uint8_t *at, const struct x86_instruction *op, bool is_last)
{
    enum ending ending = ending_of(op);
    bool calls = ending == CALLS || ending == CALLS_INDIRECTLY;
    if (calls && !is_last)
        return "a call returns into the bytes that would be replaced";
    bool calls_by_stack =
        ending == CALLS_INDIRECTLY && op->has_memory_operand && x86_address_of(at, op).base == RSP;
    if (ending == UNKNOWN || ending == BRANCHES_ON_RCX || calls_by_stack || at[0] == 0xCC ||
        capstone_disagrees(at, op, ending))
        return "it starts with an instruction that cannot be moved";
    return NULL;
}

/* Sets the length, so that no short branch from beyond it leads into it. */
static const char *choose_length(struct move *move, size_t jump_size)
{
    if (!has_room(move, jump_size))
        return "it is too short to hold a jump";
    const struct survey *survey = move->survey;
    size_t wanted = jump_size < move->size ? jump_size : move->size;
    struct x86_instruction op;
    for (move->length = 0; move->length < wanted;) {
        const uint8_t *at = move->code + move->length;
        x86_decode(at, move->size - move->length, &op);
        move->length += op.length;
        for (const struct branch *branch = survey->branches;
             branch < survey->branches + survey->branch_count; branch++)
            if (branch->is_short && branch->target < move->length && branch->end > wanted)
                wanted = branch->end;
        const char *why =
            wanted > MOST_MOVED
                ? "it starts with too long a loop"
                : why_immovable(at, &op, move->length >= wanted && move->length >= jump_size);
        if (why)
            return why;
    }
    size_t guarded = move->length > jump_size ? move->length : jump_size;
    if (survey->lowest_fixed_target < guarded ||
        library_symbol_before(move->library, move->code + guarded - 1)->code != move->code ||
        is_entered_by_neighbour(move->library, move->code, move->size, guarded))
        return "other code jumps into the bytes that would be replaced";
    return NULL;
}

static bool aim(uint8_t *distance, const uint8_t *next, const uint8_t *target)
{
    int32_t value = (int32_t)(target - next);
    memcpy(distance, &value, sizeof value);
    return value == target - next;
}

static bool emit_copy(struct emitter *out, const uint8_t *at, const struct x86_instruction *op)
{
    uint8_t *copy = out->at;
    emit_bytes(out, at, op->length);
    return !op->is_rip_relative ||
           aim(copy + op->modrm_at + 1, out->at, at + op->length + x86_address_of(at, op).distance);
}

/* The callee must see the original return address. A true call makes room for it, so that the
   processor's own stack of returns stays in step. */
static void emit_return_address(struct detours *detours, struct emitter *out, const uint8_t *at,
                                const uint8_t *next)
{
    EMIT(out, "\xE8\x01\0\0\0\xCC"); /* call .+6 */
    add_landmark(detours, out->at, at, sizeof next);
    EMIT(out, "\xC7\x04\x24"); /* movl $LOW, (%rsp) */
    emit_number(out, (uintptr_t)next, 4);
    EMIT(out, "\xC7\x44\x24\x04"); /* movl $HIGH, 4(%rsp) */
    emit_number(out, (uintptr_t)next >> 32, 4);
}

/* Branches get their distances once every copy has its place. */
struct pending {
    uint8_t *distance;
    const uint8_t *target;
    bool is_call;
};

static bool copy_instructions(struct detours *detours, struct move *move)
{
    struct pending pending[MOST_MOVED / 2 + 2], *end = pending;
    struct emitter out = {detours->at};
    bool is_in_reach = true;
    struct x86_instruction op;
    memset(move->copies, 0, move->length * sizeof *move->copies);
    for (const uint8_t *at = move->code; at < move->code + move->length; at += op.length) {
        x86_decode(at, X86_LONGEST, &op);
        enum ending ending = ending_of(&op);
        add_landmark(detours, move->copies[at - move->code] = out.at, at, 0);
        if (ending == CALLS || ending == CALLS_INDIRECTLY)
            emit_return_address(detours, &out, at, at + op.length);
        if (ending == JUMPS || ending == BRANCHES || ending == CALLS) {
            if (ending == BRANCHES)
                emit_bytes(&out, (uint8_t[]){0x0F, 0x80 | (op.opcode & 15)}, 2);
            else
                EMIT(&out, "\xE9");
            *end++ =
                (struct pending){out.at, at + op.length + x86_immediate(at, &op), ending == CALLS};
            out.at += sizeof(int32_t);
        } else {
            is_in_reach &= emit_copy(&out, at, &op);
            if (ending == CALLS_INDIRECTLY)
                out.at[op.modrm_at - op.length] ^= 0x30; /* CALL, FF /2, becomes JMP, FF /4 */
        }
    }
    add_landmark(detours, out.at, move->code + move->length, 0);
    EMIT(&out, "\xE9");
    *end++ = (struct pending){out.at, move->code + move->length, false};
    detours->at = out.at + sizeof(int32_t);
    for (const struct pending *branch = pending; branch < end; branch++) {
        size_t offset = (size_t)(branch->target - move->code);
        bool is_moved = offset < move->length && (offset || !branch->is_call);
        const uint8_t *target = is_moved ? move->copies[offset] : branch->target;
        is_in_reach &= target && aim(branch->distance, branch->distance + sizeof(int32_t), target);
    }
    return is_in_reach;
}

/* The start changes last, so that a thread which is running the function finds it whole. */
static bool list_edits(struct detours *detours, const struct move *move, const uint8_t *entry)
{
    const struct survey *survey = move->survey;
    bool is_in_reach = true;
    for (const struct branch *branch = survey->branches;
         branch < survey->branches + survey->branch_count; branch++) {
        if (branch->target >= move->length || branch->end <= move->length)
            continue;
        const uint8_t *next = move->code + branch->end, *copy = move->copies[branch->target];
        struct edit edit = {.place = next - sizeof(int32_t), .size = sizeof(int32_t)};
        is_in_reach &= copy && aim(edit.bytes, next, copy);
        add_edit(detours, edit);
    }
    struct edit jump = {move->hop ?: move->code, {0xE9}, JUMP_SIZE};
    is_in_reach &= aim(jump.bytes + 1, jump.place + JUMP_SIZE, entry);
    add_edit(detours, jump);
    if (move->hop)
        add_edit(detours, (struct edit){move->code,
                                        {0xEB, (uint8_t)(move->hop - move->code - SHORT_JUMP_SIZE)},
                                        SHORT_JUMP_SIZE});
    return is_in_reach;
}

const char *move_start(struct detours *detours, const struct library *library,
                       const struct survey *survey, const uint8_t *code, size_t size,
                       const uint8_t *entry)
{
    static struct move move;
    move.library = library;
    move.survey = survey;
    move.code = code;
    move.size = size;
    if (!survey->is_readable)
        return "it holds bytes that are not instructions";
    const char *why = choose_length(&move, JUMP_SIZE);
    move.hop = why ? find_hop(detours, &move) : NULL;
    if (why && (!move.hop || choose_length(&move, SHORT_JUMP_SIZE)))
        return why;
    return copy_instructions(detours, &move) && list_edits(detours, &move, entry)
               ? NULL
               : "its first instructions refer to something out of reach";
}
