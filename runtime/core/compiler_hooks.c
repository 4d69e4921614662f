/* The hooks of -finstrument-functions, for files that could not be rewritten. They are given an
   address and nowhere to keep a frame, so the frames go on a stack of their own. */
#include "runtime/core/measure.h"
#include "runtime/core/part.h"
#include "runtime/format/pages.h"
#include "runtime/record/symbol.h"
#include "runtime/system/reserve.h"

struct call {
    void *routine;
    prof_frame frame;
};

/* Reserved whole, so that it never moves under a signal handler. Deeper calls are still counted. */
enum {
    MOST_CALLS = 4 * 1024 * 1024,
    PART_OF_LIMIT = 1024, /* for each thread, where address space is limited */
};

static __thread struct call *calls;
static __thread size_t depth, capacity;

void __cyg_profile_func_enter(void *routine, void *call_site);
void __cyg_profile_func_exit(void *routine, void *call_site);

static struct prof_region *name_by_address(const void *address)
{
    return profrt_region_at_address(address);
}

void __cyg_profile_func_enter(void *routine, void *call_site)
{
    (void)call_site;
    if (UNLIKELY(!calls)) {
        profrt_begin_work();
        size_t affordable = profrt_memory_limit() / PART_OF_LIMIT / sizeof *calls;
        capacity = affordable < MOST_CALLS ? affordable : MOST_CALLS;
        calls = pages_new(capacity * sizeof *calls);
        profrt_end_work();
    }
    prof_frame frame =
        profrt_enter_site(site_finish_key((uintptr_t)routine), name_by_address, routine);
    size_t at = depth++;
    atomic_signal_fence(memory_order_seq_cst);
    if (calls && at < capacity)
        calls[at] = (struct call){routine, frame};
}

void __cyg_profile_func_exit(void *routine, void *call_site)
{
    (void)call_site;
    if (!calls || depth > capacity) {
        depth -= depth > 0;
        return;
    }
    /* Calls above the routine's own were left by longjmp. */
    for (size_t at = depth; at--;) {
        if (calls[at].routine == routine) {
            prof_frame frame = calls[at].frame;
            atomic_signal_fence(memory_order_seq_cst);
            depth = at;
            __prof_exit(frame);
            return;
        }
    }
}

static void release_stack(struct prof_thread *thread)
{
    (void)thread;
    pages_free(calls, capacity * sizeof *calls);
    calls = NULL;
    depth = 0;
}

static struct prof_part compiler_hooks = {.thread_ends = release_stack};
PROFRT_BUILT_IN_PART(compiler_hooks);
