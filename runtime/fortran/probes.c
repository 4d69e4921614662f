/* The procedures that probed Fortran calls; instrumentor/fortran/plan.c has their interfaces.
   Fortran 95 cannot name a C function or pass a value, so arguments come by reference, and each
   procedure is defined with the usual trailing underscore and without. */
#include <stdlib.h>

#include "runtime/core/measure.h"
#include "runtime/core/part.h"
#include "runtime/probe/fortran.h"

#define FORTRAN_SUBROUTINE(name, ...)                         \
    void name##_(__VA_ARGS__);                                \
    void name(__VA_ARGS__) __attribute__((alias(#name "_"))); \
    __attribute__((aligned(64))) void name##_(__VA_ARGS__)

enum {
    MOST_DESCRIPTOR_BYTES = 6144
};

static void decode(char *descriptor, const char *site)
{
    char *out = descriptor;
    for (; *site != FORTRAN_SITE_END && out < descriptor + MOST_DESCRIPTOR_BYTES - 1; site++) {
        if (*site == FORTRAN_SITE_ESCAPE) {
            *out++ = (char)strtoul((char[]){site[1], site[2], '\0'}, NULL, 16);
            site += 2;
        } else {
            *out++ = *site;
        }
    }
    *out = '\0';
}

static struct prof_region *name_site(const void *site)
{
    char descriptor[MOST_DESCRIPTOR_BYTES];
    decode(descriptor, site);
    return profrt_region_of_descriptor(descriptor);
}

__attribute__((noinline)) static void enter_timed(prof_frame *frame, uint64_t key, const char *site)
{
    *frame = profrt_enter_site(key, name_site, site);
}

FORTRAN_SUBROUTINE(prof0enter, prof_frame *frame, const uint64_t *key, const char *site)
{
    struct __prof_node *parent = __prof_current;
    unsigned long slot = parent->__mask & *key;
    struct __prof_node *child = parent->__children[slot];
    if (UNLIKELY(child->__counted_key != *key)) {
        enter_timed(frame, *key, site);
        return;
    }
    child->__calls++;
    __prof_current = child;
    *frame = (prof_frame)parent;
}

FORTRAN_SUBROUTINE(prof0exit, const prof_frame *frame)
{
    __prof_cleanup_inline(frame);
}

/* The frames that have no variable to live in. */
struct frame_stack {
    size_t count, capacity;
    size_t unrecorded; /* the innermost ones, for which there was no memory */
    struct stacked_frame {
        uint64_t key;
        prof_frame frame;
    } items[];
};

static void empty_stack(struct prof_thread *thread);

static struct prof_part part = {.thread_starts = empty_stack};
PROFRT_BUILT_IN_PART(part);

static struct frame_stack *stack_of(const struct prof_thread *thread)
{
    return thread ? thread->part_data[part.slot] : NULL;
}

static void empty_stack(struct prof_thread *thread)
{
    struct frame_stack *stack = stack_of(thread);
    if (stack)
        stack->count = stack->unrecorded = 0;
}

__attribute__((noinline)) static struct frame_stack *enlarge_stack(void)
{
    struct prof_thread *thread = profrt_thread();
    if (!thread)
        return NULL;
    profrt_begin_work();
    struct frame_stack *old = stack_of(thread), *stack = old;
    if (!old || old->count == old->capacity) {
        size_t capacity = old ? 2 * old->capacity : 16;
        stack = profrt_arena_allocate(&thread->arena, sizeof *old + capacity * sizeof *old->items);
        if (stack && old)
            memcpy(stack, old, sizeof *old + old->count * sizeof *old->items);
        if (stack) {
            stack->capacity = capacity;
            thread->part_data[part.slot] = stack;
        } else if (old) {
            old->unrecorded++;
        }
    }
    profrt_end_work();
    return stack;
}

/* The slot is claimed before it is filled, in case a signal handler's probes come between. */
static struct stacked_frame *push(uint64_t key)
{
    struct frame_stack *stack = stack_of(profrt_this_thread);
    if (UNLIKELY(!stack || stack->count == stack->capacity) && !(stack = enlarge_stack()))
        return NULL;
    struct stacked_frame *top = &stack->items[stack->count++];
    atomic_signal_fence(memory_order_seq_cst);
    top->key = key;
    return top;
}

/* Frames above the one for `key` were left by a longjmp. Returns 0 if there is none. */
static prof_frame pop(uint64_t key)
{
    struct frame_stack *stack = stack_of(profrt_this_thread);
    if (UNLIKELY(!stack))
        return 0;
    if (UNLIKELY(stack->unrecorded)) {
        stack->unrecorded--;
        return 0;
    }
    for (size_t at = stack->count; at--;) {
        if (LIKELY(stack->items[at].key == key) || !key) {
            prof_frame frame = stack->items[at].frame;
            atomic_signal_fence(memory_order_seq_cst);
            stack->count = at;
            return frame;
        }
    }
    return 0;
}

FORTRAN_SUBROUTINE(prof0open, const uint64_t *key, const char *site)
{
    struct stacked_frame *top = push(*key);
    if (LIKELY(top))
        prof0enter_(&top->frame, key, site);
}

FORTRAN_SUBROUTINE(prof0opendynamic, const uint64_t *key, const char *site)
{
    char descriptor[MOST_DESCRIPTOR_BYTES];
    decode(descriptor, site);
    struct stacked_frame *top = push(*key);
    if (top)
        top->frame = __prof_enter_dynamic(*key, descriptor);
}

FORTRAN_SUBROUTINE(prof0close, const uint64_t *key)
{
    prof_frame frame = pop(*key);
    if (LIKELY(frame))
        __prof_cleanup_inline(&frame);
}

FORTRAN_SUBROUTINE(prof0closeloop, const uint64_t *key, const int64_t *trips)
{
    prof_frame frame = pop(*key);
    if (LIKELY(frame))
        __prof_exit_loop(frame, *key, *trips);
}
