#include "runtime/fatal/crash.h"

#include <setjmp.h>
#include <ucontext.h>
#include <unwind.h>

#include "runtime/core/part.h"
#include "runtime/format/crash.h"
#include "runtime/system/module.h"
#include "runtime/system/reserve.h"
#include "runtime/system/system.h"

/* A fault this near the stack pointer is the stack running out. */
enum {
    BELOW_STACK = 64 * 1024,
    ABOVE_STACK = 1024
};

static struct {
    uint32_t thread;
    int code;
    uintptr_t address;
    uintptr_t frames[MOST_CRASH_FRAMES];
    volatile size_t frame_count;
    bool reached_program, is_raised_again;
} crash;

struct interpreted_crash profrt_interpreted_crash;

static __thread jmp_buf *walk_exit;

static __thread struct fault {
    int signal, code;
    uintptr_t address, instruction;
} handled_fault;

struct registers {
    uintptr_t instruction, stack;
};

static struct registers registers_of(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (struct registers){(uintptr_t)context->uc_mcontext.gregs[REG_RIP],
                              (uintptr_t)context->uc_mcontext.gregs[REG_RSP]};
#elif defined(__aarch64__)
    return (struct registers){context->uc_mcontext.pc, context->uc_mcontext.sp};
#else
    (void)context;
    return (struct registers){0, 0};
#endif
}

bool profrt_is_stack_overflow(const siginfo_t *info, const void *context)
{
    uintptr_t stack = registers_of(context).stack, address = (uintptr_t)info->si_addr;
    return info->si_signo == SIGSEGV && info->si_code > 0 && address + BELOW_STACK > stack &&
           address < stack + ABOVE_STACK;
}

/* The walk begins in this handler, whose frames are left out. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *unused)
{
    (void)unused;
    int is_interrupted;
    uintptr_t address = _Unwind_GetIPInfo(frame, &is_interrupted);
    if (!crash.reached_program)
        crash.reached_program = address == crash.frames[0];
    else if (address)
        crash.frames[crash.frame_count++] = address - !is_interrupted;
    return crash.frame_count < MOST_CRASH_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void profrt_abandon_stack_walk(void)
{
    if (walk_exit)
        _longjmp(*walk_exit, 1);
}

static void walk_stack(void *context)
{
    if (profrt_interpreted_crash.note)
        profrt_interpreted_crash.note(context);
    jmp_buf exit_point;
    uint64_t mask = profrt_block_signals();
    if (!_setjmp(exit_point)) {
        walk_exit = &exit_point;
        profrt_restore_signals(mask & ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS)));
        _Unwind_Backtrace(add_frame, NULL);
    }
    walk_exit = NULL;
    profrt_restore_signals(mask);
}

static struct fault fault_of(const siginfo_t *info, const void *context)
{
    return (struct fault){info->si_signo,
                          profrt_is_stack_overflow(info, context) ? CRASH_STACK_OVERFLOW
                                                                  : info->si_code + CRASH_CODE_BIAS,
                          info->si_code > 0 ? (uintptr_t)info->si_addr : 0,
                          registers_of(context).instruction};
}

void profrt_note_fault(const siginfo_t *info, const void *context)
{
    handled_fault = fault_of(info, context);
}

void profrt_note_crash(const siginfo_t *info, const void *context)
{
    bool is_raised_again = info->si_code <= 0 && handled_fault.signal == info->si_signo;
    struct fault fault = is_raised_again ? handled_fault : fault_of(info, context);
    crash.thread = profrt_this_thread ? profrt_this_thread->index + 1 : 0;
    crash.is_raised_again = is_raised_again;
    crash.code = fault.code;
    crash.address = fault.address;
    crash.frames[0] = fault.instruction;
    crash.frame_count = 1;
    crash.reached_program = false;
    /* In a static program the unwinder allocates, and the signal may have come inside malloc. */
    if (profrt_is_static)
        return;
    profrt_begin_work();
    profrt_with_ample_stack(walk_stack, (void *)context);
    profrt_end_work();
}

void profrt_encode_crash(struct prof_encoding *encoding)
{
    if (encoding->state != STATE_SIGNALLED || !crash.frame_count)
        return;
    struct writer *out = encoding->out;
    size_t section = format_begin_section(out, SECTION_CRASH);
    format_put_number(out, crash.thread);
    format_put_number(out, (uint32_t)crash.code);
    format_put_number(out, crash.address);
    bool is_interpreted = profrt_interpreted_crash.encode &&
                          profrt_interpreted_crash.encode(out, crash.is_raised_again);
    for (size_t i = 0; !is_interpreted && i < crash.frame_count; i++) {
        struct prof_place place = profrt_place_of((const void *)crash.frames[i]);
        format_put_text(out, place.module ? place.module : "?");
        format_put_number(out, place.offset);
    }
    format_end_section(out, section);
}
