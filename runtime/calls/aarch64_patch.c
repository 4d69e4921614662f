/* On AArch64 one instruction makes room for the jump. */
#include <string.h>

#include "runtime/calls/calls.h"
#include "runtime/calls/patch.h"

const size_t patch_reach = (size_t)1 << 27;

enum {
    X16 = 16,
    X17 = 17,
    X30 = 30,
};

#define BRANCH 0x14000000U
#define BRANCH_TO_X16 0xD61F0200U
#define STRIP_SIGNATURE 0xD50320FFU /* xpaclri */

/* An instruction whose operand is a distance, in a field of so many bits. */
static const struct relative {
    uint32_t mask, pattern;
    unsigned shift, bits;
} jump = {0xFC000000, BRANCH, 0, 26}, call = {0xFC000000, 0x94000000, 0, 26},
  literal = {0x3B000000, 0x18000000, 5, 19},
  conditions[] = {{0xFF000000, 0x54000000, 5, 19},  /* B.cond */
                  {0x7E000000, 0x34000000, 5, 19},  /* CBZ and CBNZ */
                  {0x7E000000, 0x36000000, 5, 14}}; /* TBZ and TBNZ */

static bool is_of(const struct relative *form, uint32_t word)
{
    return (word & form->mask) == form->pattern;
}

/* NULL unless it is a jump or a conditional branch. */
static const struct relative *branch_form(uint32_t word)
{
    for (size_t i = 0; i < sizeof conditions / sizeof *conditions; i++)
        if (is_of(&conditions[i], word))
            return &conditions[i];
    return is_of(&jump, word) ? &jump : NULL;
}

static const uint32_t *target_of(const struct relative *form, const uint32_t *at)
{
    return at + ((int32_t)(*at << (32 - form->shift - form->bits)) >> (32 - form->bits));
}

/* The instruction with another distance; 0 if that does not fit. */
static uint32_t aimed(const struct relative *form, uint32_t word, const void *from, const void *to)
{
    intptr_t distance = ((intptr_t)to - (intptr_t)from) / (intptr_t)sizeof word;
    uint32_t field = ((1U << form->bits) - 1) << form->shift;
    intptr_t sign = distance >> (form->bits - 1);
    return sign && sign != -1 ? 0 : (word & ~field) | ((uint32_t)distance << form->shift & field);
}

static void emit(struct detours *detours, uint32_t word)
{
    detours->at = mempcpy(detours->at, &word, sizeof word);
}

static void emit_constant(struct detours *detours, unsigned to, uintptr_t value)
{
    for (unsigned part = 0; part < 4; part++) /* MOVZ, and then MOVK */
        if (!part || (uint16_t)(value >> 16 * part))
            emit(detours, (part ? 0xF2800000 : 0xD2800000) | part << 21 |
                              (uint32_t)(uint16_t)(value >> 16 * part) << 5 | to);
}

static void emit_far_jump(struct detours *detours, const void *target)
{
    emit_constant(detours, X16, (uintptr_t)target);
    emit(detours, BRANCH_TO_X16);
}

static void emit_jump(struct detours *detours, const void *target)
{
    uint32_t word = aimed(&jump, BRANCH, detours->at, target);
    if (word)
        emit(detours, word);
    else
        emit_far_jump(detours, target);
}

/* A muted call runs straight on into the body. Returns the entry. */
static uint8_t *emit_entry(struct detours *detours, const struct function *function)
{
    add_landmark(detours, detours->at, (const void *)function->address, 0);
    uint8_t *to_runtime = detours->at;
    emit_constant(detours, X17, (uintptr_t)function);
    emit_far_jump(detours, (const void *)calls_entry);

    uint8_t *entry = detours->at;
    emit(detours, 0xD53BD050); /* mrs x16, tpidr_el0 */
    emit_constant(detours, X17,
                  (uintptr_t)&counts_distance - (uintptr_t)__builtin_thread_pointer());
    emit(detours, 0xF8716A10); /* ldr x16, [x16, x17] */
    emit_constant(detours, X17, (uintptr_t)&counts_of_nobody[function->index]);
    emit(detours, 0x8B110210); /* add x16, x16, x17 */
    emit(detours, 0xF9400211); /* ldr x17, [x16] */
    emit(detours, 0xD1000631); /* sub x17, x17, 1 */
    emit(detours, 0xF9000211); /* str x17, [x16] */
    emit(detours,
         skips_runtime_when_muted(function)
             ? aimed(&conditions[2], 0xB7F80011, detours->at, to_runtime) /* tbnz x17, 63 */
             : aimed(&jump, BRANCH, detours->at, to_runtime));
    return entry;
}

/* False if it cannot be moved. */
static bool emit_moved(struct detours *detours, const uint32_t *code)
{
    uint32_t word = *code;
    const struct relative *form = branch_form(word);
    if (form && target_of(form, code) == code)
        return false;
    if ((word & 0x1F000000) == 0x10000000) { /* ADR and ADRP */
        intptr_t distance = (int32_t)(word << 8) >> 13 << 2 | (word >> 29 & 3);
        emit_constant(detours, word & 31,
                      word >> 31 ? ((uintptr_t)code & -4096) + (uintptr_t)distance * 4096
                                 : (uintptr_t)code + (uintptr_t)distance);
    } else if (form == &jump) {
        emit_jump(detours, target_of(form, code));
    } else if (form) {
        emit(detours, aimed(form, word, code, code + 2));
        emit_jump(detours, code + 1);
        emit_jump(detours, target_of(form, code));
    } else if (is_of(&call, word) || is_of(&literal, word) || (word & 0xFEFF0000) == 0xD63F0000) {
        return false; /* the last is an indirect call */
    } else {
        emit(detours, word);
    }
    emit_jump(detours, code + 1);
    return true;
}

/* A compiler never keeps the address of a return anywhere but in X30 and on the stack. */
bool reads_return_address(const uint8_t *code, size_t size)
{
    const uint32_t *words = (const uint32_t *)code;
    for (size_t i = 0; i < size / sizeof *words; i++)
        if (words[i] == STRIP_SIGNATURE ||
            (words[i] & ~31U) == (0xAA0003E0 | X30 << 16)) /* MOV from X30 */
            return true;
    return false;
}

static bool add_word(struct detours *detours, const uint32_t *place, uint32_t word)
{
    struct edit edit = {(const uint8_t *)place, {0}, sizeof word};
    memcpy(edit.bytes, &word, sizeof word);
    add_edit(detours, edit);
    return word;
}

static bool is_branch_target_mark(uint32_t word)
{
    return (word & ~0xC0U) == 0xD503241F;
}

const char *plan_patch(struct detours *detours, const struct library *library,
                       struct function *function)
{
    const uint32_t *code = (const uint32_t *)function->address,
                   *end = code + function->size / sizeof *code;
    (void)library;
    if (function->role == ROLE_TIMED && reads_return_address((const uint8_t *)code, function->size))
        function->role = ROLE_COUNTED;
    /* The mark stays, for indirect callers. */
    code += code + 1 < end && is_branch_target_mark(*code);
    const uint8_t *entry = emit_entry(detours, function);
    function->body = (uintptr_t)detours->at;
    add_landmark(detours, detours->at, code, 0);
    if (code >= end || !emit_moved(detours, code))
        return "it starts with an instruction that cannot be moved";
    add_landmark(detours, detours->at - sizeof *code, code + 1, 0);
    bool is_in_reach = true;
    for (const uint32_t *at = code + 1; at < end; at++) {
        const struct relative *form = branch_form(*at);
        if (form && target_of(form, at) == code)
            is_in_reach &=
                add_word(detours, at, aimed(form, *at, at, (const void *)function->body));
    }
    if (!is_in_reach)
        return "it starts with a loop whose branch cannot reach a copy";
    return add_word(detours, code, aimed(&jump, BRANCH, code, entry))
               ? NULL
               : "there was no room for its code near it";
}

void *write_entry(struct detours *detours, struct function *function)
{
    uint8_t *entry = emit_entry(detours, function);
    emit_constant(detours, X16, (uintptr_t)&function->body);
    emit(detours, 0xF9400210); /* ldr x16, [x16] */
    emit(detours, BRANCH_TO_X16);
    return entry;
}
