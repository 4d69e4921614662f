/* What a --prof-dependences build calls: the marks in instrumentor/c/watches.c and
   instrumentor/fortran/watches.c, and the hooks of wrappers/loops/hooks.c. That adds the last
   argument wherever it is a `struct hook`. */
#include "runtime/dependences/gate.h"

#include <string.h>

#include "runtime/dependences/accesses.h"
#include "runtime/dependences/blocks.h"

#define CALLERS_FRAME                                 \
    ((struct frame){(uintptr_t)__builtin_dwarf_cfa(), \
                    *(const uintptr_t *)__builtin_frame_address(0)})

HOOK(void, __prof_hooks_start, void)
{
    profrt_start_watching();
}

HOOK(void, __prof_access, uintptr_t address, const struct hook *hook)
{
    profrt_show_access(address, hook->size, hook->kind == HOOK_WRITE, hook);
}

HOOK(void, __prof_access_range, uintptr_t address, size_t size, const struct hook *hook)
{
    profrt_show_access(address, size, hook->kind == HOOK_WRITE, hook);
}

HOOK(long, __prof_watch, uint64_t key, const char *plan)
{
    return enter_loop(key, plan, CALLERS_FRAME);
}

HOOK(int, __prof_trip, long serial, const struct hook *mark)
{
    return profrt_start_trip(serial, mark);
}

HOOK(void, __prof_name, uintptr_t start, size_t size, const char *text)
{
    profrt_name_variable(start, size, text, 0);
}

HOOK(void, __prof_end_names, void)
{
    profrt_end_names();
}

HOOK(void, __prof_unwatch, long serial)
{
    leave_loop(serial);
}

HOOK(void, __prof_update, uintptr_t start, size_t size, unsigned code)
{
    profrt_show_update(start, size, code);
}

/* gfortran's, since version 8. A polymorphic argument starts with one. */
struct descriptor {
    uintptr_t base;
    ptrdiff_t offset;
    size_t element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower, upper;
    } dimensions[];
};

struct extent {
    uintptr_t start;
    size_t size;
    bool has_gaps, is_assumed_size;
};

static struct extent extent_of(const struct descriptor *array)
{
    if (!array || !array->base)
        return (struct extent){0};
    struct extent extent = {array->base, array->element_size, false, false};
    size_t packed = array->element_size;
    ptrdiff_t span = array->type == 5 || array->span <= 0 ? (ptrdiff_t)packed : array->span;
    for (int i = 0; i < array->rank; i++) {
        ptrdiff_t steps = array->dimensions[i].upper - array->dimensions[i].lower;
        ptrdiff_t reach = steps * array->dimensions[i].stride * span;
        if (steps < 0)
            return (struct extent){array->base,
                                   .is_assumed_size = array->dimensions[i].upper == -1};
        extent.start += reach < 0 ? reach : 0;
        extent.size += (size_t)(reach < 0 ? -reach : reach);
        packed *= (size_t)steps + 1;
    }
    extent.has_gaps = extent.size != packed;
    return extent;
}

HOOK(void, __prof_fortran_watch, long *serial, uint64_t key, const char *plan)
{
    *serial = enter_loop(key, plan, CALLERS_FRAME);
}

HOOK(void, __prof_fortran_trip, int *wants_names, long serial, const struct hook *mark)
{
    *wants_names = profrt_start_trip(serial, mark);
}

HOOK(void, __prof_fortran_name, const struct descriptor *variable, const char *text)
{
    struct extent extent = extent_of(variable);
    profrt_name_variable(extent.start, extent.size, text,
                         extent.is_assumed_size ? NAMED_POINTEE
                         : extent.has_gaps      ? NAMED_NO_CLAUSE
                                                : 0);
}

/* The compiler may make a copy or a fill of it, which would have no hooks. */
HOOK(void, __prof_fortran_access, const struct descriptor *section, const struct hook *hook)
{
    struct extent extent = extent_of(section);
    if (!extent.has_gaps)
        profrt_show_access(extent.start, extent.size, hook->kind == HOOK_WRITE, hook);
}

HOOK(void, __prof_fortran_update, const struct descriptor *section, unsigned code)
{
    struct extent extent = extent_of(section);
    profrt_show_update(extent.start, extent.has_gaps ? 0 : extent.size, code);
}

struct registers {
    uintptr_t rax;
    union {
        const void *arguments[6];
        struct {
            uintptr_t rdi, rsi, rdx;
        };
    };
};

static void show_elements(const struct descriptor *array, int rank, uintptr_t start, bool writes,
                          const struct hook *hook)
{
    if (!rank--) {
        profrt_show_access(start, array->element_size, writes, hook);
        return;
    }
    uintptr_t stride = (uintptr_t)array->dimensions[rank].stride * array->element_size;
    for (ptrdiff_t i = array->dimensions[rank].lower; i <= array->dimensions[rank].upper;
         i++, start += stride)
        show_elements(array, rank, start, writes, hook);
}

/* From the last, since the first is the result. */
static void show_arguments(const struct registers *at, const struct hook *hook)
{
    const char *letters = hook_text(hook, hook->callee);
    for (size_t i = strlen(letters); i--;) {
        const struct descriptor *array = at->arguments[i];
        uintptr_t address = (uintptr_t)array;
        char letter = address ? letters[i] : '-';
        if (letter == WRITES_4_BYTES || letter == WRITES_8_BYTES)
            profrt_show_access(address, letter == WRITES_4_BYTES ? 4 : 8, true, hook);
        else if (letter == READS_INTEGER)
            profrt_show_access(address, sizeof(int), false, hook);
        else if (letter == READS_STRING)
            profrt_show_access(address, strlen(at->arguments[i]) + 1, false, hook);
        else if (letter == READS_TEXT)
            profrt_show_access(address, (size_t)at->arguments[i - 1], false, hook);
        else if ((letter == READS_ARRAY || letter == WRITES_ARRAY) && array->base)
            show_elements(array, array->rank, array->base, letter == WRITES_ARRAY, hook);
    }
}

static void show_allocation(const struct registers *at, const struct hook *hook)
{
    static __thread uintptr_t size, old_block;
    if (hook->kind != HOOK_ALLOCATED) {
        size = hook->kind == HOOK_ALLOCATING            ? at->rdi
               : hook->kind == HOOK_ALLOCATING_ELEMENTS ? at->rdi * at->rsi
                                                        : at->rsi;
        old_block = hook->kind == HOOK_REALLOCATING ? at->rdi : 0;
    } else if (at->rax) {
        profrt_add_heap_block(at->rax, size);
        if (!old_block)
            profrt_show_allocation(at->rax, size);
    }
}

__attribute__((noinline)) static void show_known_call(const struct registers *at,
                                                      const struct hook *hook)
{
    switch (hook->kind) {
    case HOOK_COPY:
    case HOOK_COMPARE:
        profrt_show_access(at->rsi, at->rdx, false, hook);
        /* fall through */
    case HOOK_FILL:
        profrt_show_access(at->rdi, at->rdx, hook->kind != HOOK_COMPARE, hook);
        break;
    case HOOK_KNOWN:
        show_arguments(at, hook);
        break;
    case HOOK_ATOMIC_READ:
    case HOOK_ATOMIC_WRITE:
        profrt_show_access(at->rdi, hook->size, false, hook);
        if (hook->kind == HOOK_ATOMIC_WRITE)
            profrt_show_access(at->rdi, hook->size, true, hook);
        break;
    default:
        show_allocation(at, hook);
    }
}

/* Any vector register may hold an argument of a routine that is not known. */
__attribute__((used, target("no-sse,no-mmx"))) static void show_call(const struct registers *at,
                                                                     const struct hook *hook)
{
    struct watcher *watcher = profrt_watcher;
    if (hook->kind > HOOK_STATE) {
        show_known_call(at, hook);
    } else if (watcher && !watcher->is_busy) {
        watcher->last_unseen[hook->kind - HOOK_UNSEEN].hook = hook;
        watcher->last_unseen[hook->kind - HOOK_UNSEEN].number = ++watcher->unseen_calls;
    }
}

/* The hook is in R11. It keeps the registers that hold the arguments of the call that follows. */
__asm__(".pushsection .text\n"
        ".globl __prof_at_call; .type __prof_at_call, @function\n"
        "__prof_at_call: .cfi_startproc\n"
        "  push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16\n"
        "  mov %rsp, %rbp; .cfi_def_cfa_register rbp\n"
        "  and $-16, %rsp; sub $16, %rsp; movups %xmm0, (%rsp)\n"
        "  .irp r, r10, r9, r8, rcx, rdx, rsi, rdi, rax\n"
        "    push %\\r\n"
        "  .endr\n"
        "  mov %rsp, %rdi; mov %r11, %rsi; call show_call\n"
        "  .irp r, rax, rdi, rsi, rdx, rcx, r8, r9, r10\n"
        "    pop %\\r\n"
        "  .endr\n"
        "  movups (%rsp), %xmm0; leave; .cfi_def_cfa rsp, 8\n"
        "  ret; .cfi_endproc\n"
        ".size __prof_at_call, . - __prof_at_call\n"
        ".popsection");
