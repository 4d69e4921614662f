/* The procedures that probed Fortran calls; instrumentor/fortran/plan.c has their interfaces. */
#include <stdlib.h>

#include "runtime/core/measure.h"
#include "runtime/core/part.h"
#include "runtime/probe/fortran.h"

/* Fortran 95 cannot name a C function or pass a value, so arguments come by reference, and each
   procedure is defined with the usual trailing underscore and without. */
#define FORTRAN_SUBROUTINE(name, ...)                         \
    void name##_(__VA_ARGS__);                                \
    void name(__VA_ARGS__) __attribute__((alias(#name "_"))); \
    void name##_(__VA_ARGS__)

enum {
    MOST_DESCRIPTOR_BYTES = 6144
};

static struct prof_region *name_site(const void *site)
{
    char descriptor[MOST_DESCRIPTOR_BYTES];
    fortran_site_decode(descriptor, sizeof descriptor, site);
    return profrt_region_of_descriptor(descriptor);
}

FORTRAN_SUBROUTINE(prof0start, prof_frame *frame, __prof_count *count, const uint64_t *key,
                   const char *site)
{
    *frame = profrt_start_site(count, *key, name_site, site, __builtin_dwarf_cfa());
}

FORTRAN_SUBROUTINE(prof0enter, prof_frame *frame, const uint64_t *key, const char *site)
{
    *frame = profrt_start_site(NULL, *key, name_site, site, __builtin_dwarf_cfa());
}

FORTRAN_SUBROUTINE(prof0exit, const prof_frame *frame)
{
    __prof_exit(*frame);
}

/* The frames that have no variable to live in. The lowest is a sentinel, with key 0 and no frame.
 */
struct stacked_frame {
    uint64_t key;
    prof_frame frame;
};

struct frame_stack {
    size_t capacity;
    struct stacked_frame items[];
};

static struct stacked_frame sentinel;

/* The innermost frame, and the last place for one. */
static __thread struct {
    struct stacked_frame *top, *last;
} frames = {&sentinel, &sentinel};

/* The storage goes to the next thread that takes this record. */
static void release_stack(struct prof_thread *thread)
{
    (void)thread;
    frames.top = frames.last = &sentinel;
}

static struct prof_part part = {.thread_ends = release_stack};
PROFRT_BUILT_IN_PART(part);

__attribute__((noinline)) static bool enlarge_stack(void)
{
    struct prof_thread *thread = profrt_thread();
    if (!thread)
        return false;
    profrt_begin_work();
    struct frame_stack *old = thread->part_data[part.slot], *stack = old;
    size_t depth = frames.top == &sentinel ? 0 : (size_t)(frames.top - old->items);
    if (!old || depth + 1 == old->capacity) {
        size_t capacity = old ? 2 * old->capacity : 16;
        stack = profrt_arena_allocate(&thread->arena, sizeof *old + capacity * sizeof *old->items);
        if (stack && old)
            memcpy(stack->items, old->items, old->capacity * sizeof *old->items);
        if (stack)
            stack->capacity = capacity;
    }
    if (stack) {
        thread->part_data[part.slot] = stack;
        frames.top = stack->items + depth;
        frames.last = stack->items + stack->capacity - 1;
    }
    profrt_end_work();
    return stack;
}

/* The slot is claimed before it is filled, in case a signal handler's probes come between. */
static inline struct stacked_frame *claim(uint64_t key)
{
    struct stacked_frame *top = ++frames.top;
    atomic_signal_fence(memory_order_seq_cst);
    top->key = key;
    return top;
}

static bool has_room(void)
{
    return frames.top != frames.last || enlarge_stack();
}

/* Frames above the one for `key` were left by a longjmp. Returns 0 if there is none. A routine with
   several entries passes 0, for the innermost frame. */
static inline prof_frame pop(uint64_t key)
{
    struct stacked_frame *top = frames.top;
    while (UNLIKELY(top->key != key) && key && top->key)
        top--;
    if (UNLIKELY(!top->key))
        return 0;
    prof_frame frame = top->frame;
    atomic_signal_fence(memory_order_seq_cst);
    frames.top = top - 1;
    return frame;
}

FORTRAN_SUBROUTINE(prof0open, const uint64_t *key, const char *site)
{
    if (LIKELY(has_room())) {
        struct stacked_frame *top = claim(*key);
        top->frame = profrt_start_site(NULL, *key, name_site, site, __builtin_dwarf_cfa());
    }
}

FORTRAN_SUBROUTINE(prof0opendynamic, const uint64_t *key, const char *site)
{
    char descriptor[MOST_DESCRIPTOR_BYTES];
    fortran_site_decode(descriptor, sizeof descriptor, site);
    if (has_room())
        claim(*key)->frame = __prof_enter_dynamic(*key, descriptor);
}

FORTRAN_SUBROUTINE(prof0close, const uint64_t *key)
{
    prof_frame frame = pop(*key);
    if (LIKELY(frame))
        __prof_exit(frame);
}

FORTRAN_SUBROUTINE(prof0closeloop, const uint64_t *key, const int64_t *trips)
{
    prof_frame frame = pop(*key);
    if (LIKELY(frame))
        __prof_exit_loop(frame, *key, *trips);
}
