#include "runtime/calls/x86_survey.h"

#include <limits.h>
#include <string.h>

#include "runtime/x86/ending.h"

enum {
    RSP = 4,
    RBP = 5,
    UNKNOWN_DEPTH = INT_MIN,
    REMEMBERED_TARGETS = 128,
    LONGEST_TABLE = 4096,
    COLD_PART_SIZE = 2048, /* for one that has no symbol */
};

/* How far the stack pointer and the frame pointer are below the return address. */
struct frame {
    int depth, deepest, frame_depth;
    bool has_branched;
    struct {
        const uint8_t *target;
        int depth;
    } at_targets[REMEMBERED_TARGETS];
};

static void note_target(struct survey *survey, size_t offset)
{
    if (offset < survey->lowest_fixed_target)
        survey->lowest_fixed_target = offset;
}

static const uint8_t *target_of(const uint8_t *at, const struct x86_instruction *op)
{
    return at + op->length + x86_immediate(at, op);
}

static bool is_jump(enum ending ending)
{
    return ending == JUMPS || ending == BRANCHES || ending == BRANCHES_ON_RCX;
}

static bool touches_return_address(const struct frame *frame, const uint8_t *at,
                                   const struct x86_instruction *op)
{
    if (op->opcode >> 3 == 0x58 >> 3) /* POP */
        return !frame->depth && !frame->has_branched;
    bool moves_word =
        (op->is_wide && (op->opcode == 0x8B || op->opcode == 0x89 || op->opcode == 0x87)) ||
        (op->opcode == 0xFF && op->reg == 6);
    if (!moves_word || !op->has_memory_operand || op->is_rip_relative || op->segment)
        return false;
    struct x86_address address = x86_address_of(at, op);
    return address.index == X86_NO_REGISTER &&
           ((address.base == RSP && address.distance == frame->depth) ||
            (address.base == RBP && address.distance == frame->frame_depth));
}

static void follow_stack(struct frame *frame, const uint8_t *at, const struct x86_instruction *op)
{
    uint8_t opcode = op->opcode, modrm = op->modrm_at ? at[op->modrm_at] : 0;
    bool is_plain = op->rex == 0x48;
    int change = 0;
    if (opcode >> 3 == 0x50 >> 3 || opcode == 0x68 || opcode == 0x6A || opcode == 0x9C ||
        (opcode == 0xFF && op->reg == 6))
        change = 8;
    else if (opcode >> 3 == 0x58 >> 3 || opcode == 0x9D)
        change = -8;
    else if (is_plain && (opcode == 0x81 || opcode == 0x83) && (modrm == 0xEC || modrm == 0xC4))
        change = (int)x86_immediate(at, op) * (modrm == 0xEC ? 1 : -1); /* SUB or ADD */
    else if (is_plain && opcode == 0x89 && modrm == 0xE5 &&
             (frame->depth == 8 || frame->depth == UNKNOWN_DEPTH))
        frame->frame_depth = 8; /* MOV %rsp, %rbp */
    else if (opcode == 0xC9 || (op->is_wide && (opcode == 0x8D || opcode == 0x8B
                                                    ? op->reg == RSP && !(op->rex & 4)
                                                    : (modrm & 0xC7) == 0xC4 && !(op->rex & 1))))
        frame->depth = UNKNOWN_DEPTH;
    if (frame->depth != UNKNOWN_DEPTH &&
        __builtin_add_overflow(frame->depth, change, &frame->depth))
        frame->depth = UNKNOWN_DEPTH;
    if (frame->depth > frame->deepest || (frame->depth == UNKNOWN_DEPTH && opcode != 0xC9))
        frame->deepest = frame->deepest == UNKNOWN_DEPTH ? UNKNOWN_DEPTH : frame->depth;
}

/* After a jump or a return, the depth is that of a branch to here, or else that of the body. */
static void follow_branch(struct frame *frame, const uint8_t *at, const struct x86_instruction *op,
                          enum ending ending)
{
    frame->has_branched = true;
    const uint8_t *target = is_jump(ending) ? target_of(at, op) : NULL;
    if (target > at) {
        frame->at_targets[(uintptr_t)target % REMEMBERED_TARGETS].target = target;
        frame->at_targets[(uintptr_t)target % REMEMBERED_TARGETS].depth = frame->depth;
    }
    if (ending == JUMPS || ending == JUMPS_INDIRECTLY || ending == RETURNS)
        frame->depth = frame->deepest;
}

static bool is_cold_part(const struct symbol *symbol)
{
    return strstr(symbol->name, ".cold");
}

/* A jump table lists distances from itself, or in a program at a fixed address, addresses. Nothing
   marks its end, but an entry that leads out of the function is past it. */
static void follow_table(struct survey *survey, const struct library *library, const uint8_t *code,
                         size_t size, const uint8_t *table, size_t entry_size)
{
    size_t count = library_extent(library, table, PF_R) / entry_size;
    for (size_t i = 0; i < count && i < LONGEST_TABLE; i++) {
        int64_t entry = 0;
        memcpy(&entry, table + i * entry_size, entry_size);
        const uint8_t *target =
            entry_size == sizeof(int32_t) ? table + (int32_t)entry : (const uint8_t *)entry;
        const struct symbol *other =
            (size_t)(target - code) > size ? library_symbol_before(library, target) : NULL;
        if (!library_extent(library, target, PF_X) ||
            (other && target < other->code + other->size && !is_cold_part(other)))
            return;
        if (target >= code)
            note_target(survey, (size_t)(target - code));
    }
}

static void follow_tables(struct survey *survey, const struct library *library, const uint8_t *code,
                          size_t size)
{
    struct x86_instruction op;
    for (const uint8_t *at = code;
         at < code + size && x86_decode(at, (size_t)(code + size - at), &op); at += op.length) {
        if (op.map || !op.has_memory_operand)
            continue;
        struct x86_address address = x86_address_of(at, &op);
        const uint8_t *operand = at + op.length + address.distance;
        if (op.is_rip_relative && op.opcode == 0x8D && operand > code && operand < code + size)
            note_target(survey, (size_t)(operand - code)); /* a label's address */
        else if (op.is_rip_relative && op.opcode == 0x8D &&
                 (uintptr_t)operand % sizeof(int32_t) == 0)
            follow_table(survey, library, code, size, operand, sizeof(int32_t));
        else if (!op.is_rip_relative && address.base == X86_NO_REGISTER && address.shift == 3 &&
                 ending_of(&op) == JUMPS_INDIRECTLY)
            follow_table(survey, library, code, size, (const uint8_t *)(intptr_t)address.distance,
                         sizeof code);
    }
}

/* The lowest offset past `code` that the instructions from `start` to `end` jump to. */
static size_t lowest_target_from(const uint8_t *start, const uint8_t *end, const uint8_t *code,
                                 size_t least)
{
    struct x86_instruction op;
    size_t lowest = SIZE_MAX;
    for (const uint8_t *at = start; at < end && x86_decode(at, (size_t)(end - at), &op);
         at += op.length) {
        size_t offset = is_jump(ending_of(&op)) ? (size_t)(target_of(at, &op) - code) : SIZE_MAX;
        lowest = offset >= least && offset < lowest ? offset : lowest;
    }
    return lowest;
}

/* Could the bytes hold a near jump to the start of `code`? The top half of its distance would be
   one of two numbers, which is far quicker to look for than decoding is. */
static bool may_jump_back(const uint8_t *start, const uint8_t *end, const uint8_t *code)
{
    int16_t halves[] = {(int16_t)((code - end) >> 16),
                        (int16_t)((code + MOST_MOVED - start) >> 16)};
    if (halves[1] - halves[0] > 1 ||
        (size_t)(end + SHORT_REACH - code) < (size_t)(end - start) + 2 * SHORT_REACH + MOST_MOVED)
        return true;
    for (int half = halves[0]; half <= halves[1]; half++) {
        for (const uint8_t *at = start + 3;
             at + 1 < end && (at = memchr(at, half, (size_t)(end - at - 1))); at++) {
            int32_t distance;
            memcpy(&distance, at - 2, sizeof distance);
            if ((size_t)(at + 2 + distance - code) < MOST_MOVED)
                return true;
        }
    }
    return false;
}

/* The unlikely paths of a function may lie far from it, and jump back. A jump to the start of
   another function is a tail call. Without a symbol the end of the part is unknown, so what follows
   may be another function, which may jump to this one's start. */
static void follow_cold_part(struct survey *survey, const struct library *library,
                             const uint8_t *code, const uint8_t *part)
{
    const struct symbol *holder = library_symbol_before(library, part);
    bool is_named = holder && part < holder->code + holder->size;
    if (is_named && holder->code == part && !is_cold_part(holder))
        return;
    size_t extent = library_extent(library, part, PF_X);
    const uint8_t *end = is_named ? holder->code + holder->size
                                  : part + (extent < COLD_PART_SIZE ? extent : COLD_PART_SIZE);
    end = part < code && end > code ? code : end;
    if (may_jump_back(part, end, code))
        note_target(survey, lowest_target_from(part, end, code, !is_named));
}

static void note_jump(struct survey *survey, const struct library *library, const uint8_t *code,
                      size_t size, const uint8_t *at, const struct x86_instruction *op)
{
    const uint8_t *target = target_of(at, op);
    size_t offset = (size_t)(target - code);
    if (offset >= size) {
        if (library)
            follow_cold_part(survey, library, code, target);
    } else if (offset < MOST_MOVED && survey->branch_count < MOST_BRANCHES) {
        survey->branches[survey->branch_count++] = (struct branch){
            (uint32_t)(at + op->length - code), (uint32_t)offset, op->immediate_size < 4};
    } else {
        note_target(survey, offset);
    }
}

void survey_function(struct survey *survey, const struct library *library, const uint8_t *code,
                     size_t size)
{
    static struct frame frame;
    frame.depth = frame.deepest = 0;
    frame.frame_depth = UNKNOWN_DEPTH;
    frame.has_branched = false;
    survey->is_readable = survey->reads_return_address = false;
    survey->lowest_fixed_target = SIZE_MAX;
    survey->branch_count = 0;
    bool jumps_indirectly = false;
    struct x86_instruction op;
    for (const uint8_t *at = code; at < code + size; at += op.length) {
        if (!x86_decode(at, (size_t)(code + size - at), &op))
            return;
        if (frame.has_branched && frame.at_targets[(uintptr_t)at % REMEMBERED_TARGETS].target == at)
            frame.depth = frame.at_targets[(uintptr_t)at % REMEMBERED_TARGETS].depth;
        enum ending ending = ending_of(&op);
        if (ending == GOES_ON && !op.map) {
            survey->reads_return_address |= touches_return_address(&frame, at, &op);
            follow_stack(&frame, at, &op);
        } else if (ending != GOES_ON) {
            follow_branch(&frame, at, &op, ending);
        }
        if (is_jump(ending))
            note_jump(survey, library, code, size, at, &op);
        jumps_indirectly |= ending == JUMPS_INDIRECTLY;
    }
    survey->is_readable = true;
    if (jumps_indirectly && library)
        follow_tables(survey, library, code, size);
}

/* Would the bytes here, if they are an instruction, jump into the bytes after `code`? */
static bool may_jump_into(const uint8_t *at, const uint8_t *code, size_t length)
{
    int32_t distance = (at[1] ^ 0x80) - 0x80;
    const uint8_t *next = at + 2;
    if (*at == 0xE9 || (at[-1] == 0x0F && *at >> 4 == 8)) {
        memcpy(&distance, at + 1, sizeof distance);
        next = at + 1 + sizeof distance;
    } else if (*at != 0xEB && *at >> 4 != 7) {
        return false;
    }
    return (size_t)(next + distance - code) - 1 < length - 1;
}

/* Hand-written code does this. Most bytes that look like such a jump are not one, which decoding
   their function shows. */
bool is_entered_by_neighbour(const struct library *library, const uint8_t *code, size_t size,
                             size_t length)
{
    const struct symbol *holder =
        library_symbol_before(library, code - SHORT_REACH) ?: library->symbols;
    const uint8_t *low = code - SHORT_REACH, *high = code + length + SHORT_REACH;
    for (; holder < library->symbols + library->count && holder->code < high; holder++) {
        if (holder->code == code ||
            (holder > library->symbols && holder[-1].code == holder->code && holder->code > low))
            continue;
        const uint8_t *end = holder->code + holder->size;
        const uint8_t *at = holder->code > low ? holder->code : low;
        size_t extent = library_extent(library, at, PF_X);
        for (; at + 1 < end && at < high && extent-- > sizeof(int32_t); at++)
            if ((at < code || at >= code + size) && may_jump_into(at, code, length) &&
                lowest_target_from(holder->code, end, code, 1) < length)
                return true;
    }
    return false;
}
