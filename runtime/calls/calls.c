/* The program's vector registers are live here; see registers.h. */
#include "runtime/calls/calls.h"

#include "runtime/calls/returns.h"
#include "runtime/calls/sizes.h"
#include "runtime/core/measure.h"
#include "runtime/core/throttle.h"
#include "runtime/format/pages.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/identity.h"
#include "runtime/sites/jumps.h"
#include "runtime/system/reserve.h"

enum {
    DEEPEST_CALLS = 1 << 20,
    PART_OF_LIMIT = 1024, /* for each thread, where address space is limited */
};

/* A call that has yet to return. It is known by the caller's stack pointer. */
struct open_call {
    uintptr_t stack;
    prof_frame frame; /* 0 if there is nothing to exit from */
    struct sized_call sized;
};

_Atomic uintptr_t return_addresses[RETURN_STUBS], returning_functions[RETURN_STUBS];
long long counts_of_nobody[MOST_FUNCTIONS];
__thread uintptr_t counts_distance;
void (*libraries_changed)(void *unused);
bool calls_lacked_room;

/* The bottom one is above any stack. They lie in one mapping with the counts, which never moves. */
static __thread struct open_call *bottom, *volatile top, *last;

static long long *count_of(const struct function *function)
{
    return (long long *)((uintptr_t)&counts_of_nobody[function->index] + counts_distance);
}

static void begin_thread(void *unused)
{
    (void)unused;
    /* The thread that starts the runtime may be waiting for this one, in a sanitizer's code. */
    if (!profrt_process.has_started)
        return;
    profrt_begin_work();
    size_t affordable = profrt_memory_limit() / PART_OF_LIMIT / sizeof *top;
    size_t depth = affordable < DEEPEST_CALLS ? affordable : DEEPEST_CALLS;
    size_t size = sizeof counts_of_nobody + depth * sizeof *top;
    char *pages = !top && profrt_thread() ? pages_new(size) : NULL;
    if (pages) {
        syscall(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
        counts_distance = (uintptr_t)pages - (uintptr_t)counts_of_nobody;
        top = bottom = (struct open_call *)(pages + sizeof counts_of_nobody);
        last = bottom + depth - 1;
        bottom->stack = UINTPTR_MAX;
    }
    profrt_end_work();
}

void calls_thread_ends(void)
{
    char *pages = top ? (char *)bottom - sizeof counts_of_nobody : NULL;
    top = NULL;
    counts_distance = 0;
    pages_free(pages, (size_t)((char *)(last + 1) - pages));
}

static void resolve(void *argument)
{
    struct function *function = argument;
    function->body = resolve_indirect(function);
}

static struct prof_region *region_of(struct function *function)
{
    if (function->region)
        return function->region;
    profrt_begin_work(); /* a sanitizer's string functions may lead to patched ones */
    struct prof_region *region = profrt_region(KIND_ROUTINE, function->name, function->file, 0, 0);
    profrt_end_work();
    if (region) {
        region->excluded = false; /* the choice has allowed for the selection file */
        function->region = region;
        function->key = region->key;
    }
    return region;
}

struct entering {
    struct function *function;
    const void *stack;
    prof_frame frame;
};

/* The core takes a site for an address in the routine's module, so the region goes beside it. */
static __thread struct prof_region *region_entered;

static struct prof_region *name_site(const void *address)
{
    (void)address;
    return region_entered;
}

static void enter_slowly(void *argument)
{
    struct entering *entering = argument;
    struct function *function = entering->function;
    struct prof_region *interrupted = region_entered;
    region_entered = region_of(function);
    if (region_entered)
        entering->frame = profrt_start_site(count_of(function), function->key, name_site,
                                            (const void *)function->module->start, entering->stack);
    region_entered = interrupted;
}

HOT_INLINE prof_frame enter(struct function *function, const void *stack)
{
    struct entering entering = {function, stack, 0};
    if (UNLIKELY(function->is_silent || *count_of(function) >= 0))
        return 0;
    if (UNLIKELY(!(*count_of(function) % CALLS_BETWEEN_SITE_REVIEWS)) ||
        !profrt_enter_quickly(atomic_load_explicit(&function->key, memory_order_relaxed), stack,
                              &entering.frame))
        with_vectors_saved(enter_slowly, &entering);
    return entering.frame;
}

static void exit_slowly(void *frame)
{
    __prof_exit((prof_frame)frame);
}

HOT_INLINE void exit_frame(prof_frame frame)
{
    if (LIKELY(frame) && !profrt_exit_quickly(frame))
        with_vectors_saved(exit_slowly, (void *)frame);
}

/* Ends a call, and with it any above that longjmp has left. */
HOT_INLINE void end_call(struct open_call *call, uintptr_t result)
{
    prof_frame frame = call->frame;
    if (UNLIKELY(call->sized.function))
        sizes_leave(&call->sized, result);
    atomic_signal_fence(memory_order_seq_cst);
    top = call - 1;
    exit_frame(frame);
}

/* NULL if it was dropped while its coroutine was set aside, or has returned once already. */
HOT_INLINE struct open_call *find_call(uintptr_t stack)
{
    struct open_call *call = top;
    while (call && UNLIKELY(call->stack != stack))
        call = call == bottom ? NULL : call - 1;
    return call;
}

void calls_leave(uintptr_t stack, uintptr_t result)
{
    struct open_call *call = find_call(stack);
    if (LIKELY(call))
        end_call(call, result);
}

_Unwind_Reason_Code calls_unwind(int version, _Unwind_Action actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE && top && top != bottom)
        end_call(top, 0);
    return _URC_CONTINUE_UNWIND;
}

static void unwind_to(void *stack)
{
    profrt_unwind_to((uintptr_t)stack);
}

/* An open call from the very place of a new one can never return. Others at or below that place
   may, if they are on another stack. */
static void drop_abandoned_calls(uintptr_t stack)
{
    struct open_call *call = top;
    while (call->stack < stack)
        call--;
    if (call->stack != stack)
        return;
    top = call - 1;
    if (profrt_current_node()->stack < stack)
        with_vectors_saved(unwind_to, (void *)stack);
}

static void mute(void *argument)
{
    struct function *function = argument;
    profrt_begin_work();
    if (region_of(function) && !profrt_process.is_sealed &&
        profrt_mute(profrt_this_thread, count_of(function), function->region,
                    (const void *)function->module->start))
        --*count_of(function);
    profrt_end_work();
}

/* If it was reached by a tail call, the timed caller ends now and gives the return address back. */
static void count_only(struct function *function, struct entry_registers *registers)
{
    if (is_return_stub(registers->return_address)) {
        registers->return_address = *return_address_of(registers->return_address);
        calls_leave((uintptr_t)registers->stack_arguments, 0);
    }
    if (!function->is_silent && *count_of(function) < 0)
        with_vectors_saved(mute, function);
}

/* The innermost one that is under way, from `call` outwards, or NULL. */
static inline const struct sized_call *sized_call_around(const struct open_call *call)
{
    enum {
        FARTHEST = 8
    };
    for (int i = 0; i < FARTHEST && call != bottom; i++, call--)
        if (call->sized.function)
            return &call->sized;
    return NULL;
}

/* It shares its caller's return, so a chain of tail calls takes no room here either. */
static void enter_by_tail_call(struct function *function, struct entry_registers *registers)
{
    struct open_call *call = find_call((uintptr_t)registers->stack_arguments);
    prof_frame frame = enter(function, &registers->return_address);
    if (!call) {
        exit_frame(frame);
        return;
    }
    top = call;
    call->frame = call->frame ? call->frame | (frame & FRAME_TIMED) : frame;
    if (function->signature)
        sizes_enter(call->sized.function ? NULL : &call->sized, function, registers,
                    sized_call_around(call));
}

/* False if the call is to go on as it is. */
static __attribute__((noinline)) bool prepare(struct function *function,
                                              struct entry_registers *registers)
{
    if (!function->body)
        with_vectors_saved(resolve, function);
    if (function->role == ROLE_LOADER)
        with_vectors_saved(libraries_changed, NULL);
    if (function->role == ROLE_LOADER || profrt_busy)
        return false;
    if (!top) {
        with_vectors_saved(begin_thread, NULL);
        if (!top)
            return false;
        --*count_of(function);
    }
    if (function->role == ROLE_COUNTED)
        count_only(function, registers);
    else if (is_return_stub(registers->return_address))
        enter_by_tail_call(function, registers);
    else
        drop_abandoned_calls((uintptr_t)registers->stack_arguments);
    return function->role == ROLE_TIMED && !is_return_stub(registers->return_address);
}

static __attribute__((noinline)) struct destination follow_call(struct function *function,
                                                                struct entry_registers *registers)
{
    uintptr_t stack = (uintptr_t)registers->stack_arguments;
    bool is_usual = top && top->stack > stack && !profrt_busy && function->role == ROLE_TIMED &&
                    function->body && !is_return_stub(registers->return_address);
    if (UNLIKELY(!is_usual) && !prepare(function, registers))
        return (struct destination){function->body, 0};

    uintptr_t stub = return_stub_for(registers->return_address, function);
    prof_frame frame = enter(function, &registers->return_address);
    if (UNLIKELY(!stub || top == last)) {
        calls_lacked_room = true;
        exit_frame(frame);
        return (struct destination){function->body, 0};
    }
    /* A signal's handler may use the entry before it is taken, and looks at it afterwards. */
    struct open_call *call = top + 1;
    call->stack = stack;
    top = call;
    atomic_signal_fence(memory_order_seq_cst);
    call->stack = stack;
    call->frame = frame;
    call->sized.function = NULL;
    if (UNLIKELY(function->signature))
        sizes_enter(&call->sized, function, registers, sized_call_around(call - 1));
    return (struct destination){function->body, stub};
}

struct destination calls_enter(struct function *function, struct entry_registers *registers)
{
    bool is_done = UNLIKELY(function->signature) && *count_of(function) >= 0 && top &&
                   function->body && sizes_count_again(function, registers, sized_call_around(top));
    return is_done ? (struct destination){function->body, 0} : follow_call(function, registers);
}
