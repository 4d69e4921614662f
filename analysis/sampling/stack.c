#include "analysis/sampling/stack.h"

#include "analysis/support/text.h"

enum {
    DEEPEST_STACK = 1100, /* more than the runtime records */
};

/* Code that a library has not named counts as the function through which it was entered. */
static void add_calls(call_list *calls, const struct site *caller, const struct site *site)
{
    if (site->is_stripped && caller && caller->module.path == site->module.path)
        return;
    if (site->is_stripped && caller && caller->callee != NONE) {
        APPEND(*calls,
               (struct call){caller->callee, NONE, false, site->role, site->place.frames, site});
        return;
    }
    if (!site->place.frame_count)
        APPEND(*calls, (struct call){NONE, NONE, false, site->role, NULL, site});
    for (size_t i = 0; i < site->place.frame_count; i++)
        APPEND(*calls, (struct call){site->regions[i], site->routines[i], i > 0, site->role,
                                     &site->place.frames[i], site});
}

static bool starts_threads(const struct site *site)
{
    return site->role == CODE_OF_C_LIBRARY || site->role == CODE_OF_PROF ||
           (!site->place.is_named && starts_with(basename(site->module.path), "libstdc++"));
}

static bool is_of_loader(const struct site *site)
{
    return starts_with(basename(site->module.path), "ld-");
}

static bool is_main(const struct site *site)
{
    return site->place.frame_count && !strcmp(site->place.frames->routine, "main");
}

/* The runtime also calls on the program's behalf, as when it stands in for malloc; but not these.
 */
static bool works_for_prof(const struct site *caller, const struct site *callee)
{
    static const char *const helpers[] = {"syscall", "__errno_location", "pthread_setcancelstate",
                                          "clock_gettime", "PAPI_read"};
    if (caller->role != CODE_OF_PROF || !callee->place.frame_count)
        return false;
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (!strcmp(callee->place.frames->routine, helpers[i]))
            return true;
    return false;
}

const struct site *stack_calls(call_list *calls, const struct sampled_run *sampled,
                               const struct thread_samples *samples,
                               const struct stack_frame *innermost)
{
    const struct site *sites[DEEPEST_STACK];
    size_t count = 0;
    const struct stack_frame *frame = innermost;
    for (; frame->site != NONE && count < DEEPEST_STACK;
         frame = &samples->frames.items[frame->parent])
        sites[count++] = &sampled->sites.items[frame->site];
    calls->count = 0;
    /* The loader's first routine has no rules that say it is the first. */
    if (frame->parent == NONE ||
        (count > 1 && is_of_loader(sites[count - 1]) && is_of_loader(sites[count - 2]))) {
        count -= count > 1; /* _start, or clone */
        while (count > 1 && starts_threads(sites[count - 1]) &&
               !works_for_prof(sites[count - 1], sites[count - 2]))
            count--;
    } else if (!count || !is_main(sites[count - 1])) {
        APPEND(*calls,
               (struct call){sampled->gap_region, NONE, false, CODE_OF_PROGRAM, NULL, NULL});
    }
    const struct site *site = NULL;
    while (count) {
        const struct site *caller = site;
        add_calls(calls, caller, site = sites[--count]);
        if (count && works_for_prof(site, sites[count - 1])) {
            APPEND(*calls, (struct call){sampled->measurement_region, NONE, false, CODE_OF_PROF,
                                         NULL, NULL});
            break;
        }
    }
    FOR_EACH_REGISTERED (stack_filter, filter)
        filter->apply(calls, sampled);
    return site;
}

size_t calls_before_library(const call_list *calls, const struct sampled_run *sampled)
{
    for (size_t i = 0; i < calls->count && calls->items[i].region != sampled->gap_region; i++)
        if (calls->items[i].role == CODE_OF_PROF || calls->items[i].role == CODE_OF_OPENMP)
            return i;
    return 0;
}

bool is_of_language(const struct call *call)
{
    return call->site &&
           (call->role != CODE_OF_PROGRAM || !call->frame ||
            is_system_header(call->frame->routine_file) ||
            after_any(basename(call->site->module.path),
                      "libstdc++ libc++ libgfortran libflang libifcore ld-linux libjemalloc "
                      "libtcmalloc libmimalloc"));
}

size_t calls_before_language(const call_list *calls)
{
    size_t count = calls->count;
    while (count && is_of_language(&calls->items[count - 1]))
        count--;
    return count;
}

size_t calls_up_to_python(const call_list *calls)
{
    size_t count = calls->count;
    while (count && !is_python(&calls->items[count - 1]))
        count--;
    return count;
}

size_t calls_up_to_c_library(const call_list *calls)
{
    size_t count = calls->count;
    while (count > 1 && calls->items[count - 2].role == CODE_OF_C_LIBRARY &&
           calls->items[count - 1].role == CODE_OF_C_LIBRARY)
        count--;
    return count;
}
