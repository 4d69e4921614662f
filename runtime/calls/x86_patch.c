#include <cpuid.h>

#include "runtime/calls/calls.h"
#include "runtime/calls/x86_move.h"
#include "runtime/counting/emit.h"

const size_t patch_reach = (size_t)1 << 31;

extern bool has_xsave; /* for the assembly */
bool has_xsave;

__attribute__((constructor)) static void ask_processor(void)
{
    unsigned a, b, features = 0, d;
    __get_cpuid(1, &a, &b, &features, &d);
    has_xsave = features & bit_OSXSAVE;
}

/* A muted call runs straight on into the body. The stack pointer stays as it is, for unwinders, and
   nothing below it is in use at a function's start. Returns the entry. */
static uint8_t *emit_entry(struct detours *detours, const struct function *function)
{
    struct emitter out = {detours->at};
    add_landmark(detours, out.at, (const void *)function->address, 0);
    uint8_t *to_runtime = out.at;
    EMIT(&out, "\x49\xBB"); /* movabs $FUNCTION, %r11 */
    emit_number(&out, (uintptr_t)function, 8);
    EMIT(&out, "\xFF\x25\0\0\0\0"); /* jmp *0(%rip) */
    emit_number(&out, (uintptr_t)calls_entry, 8);

    uint8_t *entry = out.at;
    EMIT(&out, "\x4C\x89\x5C\x24\xF8" /* mov %r11, -8(%rsp) */
               "\x49\xBB");           /* movabs $COUNT, %r11 */
    emit_number(&out, (uintptr_t)&counts_of_nobody[function->index], 8);
    emit_on_field(&out, 0x4C, 0x03, 3, &counts_distance);            /* add %fs:DISTANCE, %r11 */
    EMIT(&out, "\x49\xFF\x0B");                                      /* decq (%r11) */
    uint8_t jump = skips_runtime_when_muted(function) ? 0x78 : 0xEB; /* js, or jmp */
    emit_bytes(&out, (uint8_t[]){jump, (uint8_t)(to_runtime - out.at - 2)}, 2);
    EMIT(&out, "\x4C\x8B\x5C\x24\xF8"); /* mov -8(%rsp), %r11 */
    detours->at = out.at;
    return entry;
}

const char *plan_patch(struct detours *detours, const struct library *library,
                       struct function *function)
{
    static struct survey survey;
    const uint8_t *code = (const uint8_t *)function->address;
    survey_function(&survey, library, code, function->size);
    if (survey.reads_return_address && function->role == ROLE_TIMED)
        function->role = ROLE_COUNTED;
    const uint8_t *entry = emit_entry(detours, function);
    function->body = (uintptr_t)detours->at;
    return move_start(detours, library, &survey, code, function->size, entry);
}

void *write_entry(struct detours *detours, struct function *function)
{
    uint8_t *entry = emit_entry(detours, function);
    struct emitter out = {detours->at};
    EMIT(&out, "\x49\xBB"); /* movabs $BODY, %r11 */
    emit_number(&out, (uintptr_t)&function->body, 8);
    EMIT(&out, "\x41\xFF\x23"); /* jmp *(%r11), which no call between libraries keeps */
    detours->at = out.at;
    return entry;
}

bool reads_return_address(const uint8_t *code, size_t size)
{
    static struct survey survey;
    survey_function(&survey, NULL, code, size);
    return survey.reads_return_address;
}
