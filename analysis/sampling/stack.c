#include "analysis/sampling/stack.h"

enum {
    DEEPEST_STACK = 1100, /* more than the runtime records */
    MOST_PROBES_TRIED = 8,
};

static void add_calls(call_list *calls, const struct site *site)
{
    if (!site->place.frame_count)
        APPEND(*calls, (struct call){NONE, site->role, NULL});
    for (size_t i = 0; i < site->place.frame_count; i++)
        APPEND(*calls, (struct call){site->regions[i], site->role, &site->place.frames[i]});
}

static bool starts_threads(const struct site *site)
{
    return site->role == CODE_OF_C_LIBRARY || site->role == CODE_OF_PROF;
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
    if (frame->parent == NONE) {
        count -= count > 1; /* _start, or clone */
        while (count > 1 && starts_threads(sites[count - 1]))
            count--;
    } else if (!count || !is_main(sites[count - 1])) {
        APPEND(*calls, (struct call){sampled->gap_region, CODE_OF_PROGRAM, NULL});
    }
    const struct site *site = NULL;
    while (count) {
        add_calls(calls, site = sites[--count]);
        if (count && works_for_prof(site, sites[count - 1])) {
            APPEND(*calls, (struct call){sampled->measurement_region, CODE_OF_PROF, NULL});
            break;
        }
    }
    return site;
}

/* The name without scope, template arguments or parameters, on which the instrumentors and the
   compilers agree. */
static size_t bare_name(const char **name)
{
    const char *start = *name, *at = start;
    size_t length = 0;
    for (int depth = 0; *at && (depth || *at != '(' || at == start); at++) {
        if (!depth && at[0] == ':' && at[1] == ':') {
            start = ++at + 1;
            length = 0;
            continue;
        }
        depth += (*at == '<' || *at == '(') - (depth && (*at == '>' || *at == ')'));
        length += !depth && start + length == at;
    }
    *name = start;
    return length;
}

uint64_t routine_key(const struct region *routine)
{
    const char *name = routine->name;
    uint64_t key = 1;
    for (size_t length = bare_name(&name); length--;)
        key = hash_number(key, (unsigned char)name[length]);
    return key;
}

bool is_same_routine(const struct region *probed, const struct region *sampled)
{
    if (!strcmp(probed->name, sampled->name))
        return true;
    if (probed->line && sampled->line &&
        (sampled->line + 2 < probed->line || sampled->line > probed->last_line))
        return false;
    const char *a = probed->name, *b = sampled->name;
    size_t length = bare_name(&a);
    return length && length == bare_name(&b) && !memcmp(a, b, length);
}

/* One past the innermost call of the routine, or 0. */
static size_t find_routine(const call_list *calls, const struct run *run, uint32_t routine)
{
    size_t end = calls->count;
    while (end && (calls->items[end - 1].region == NONE ||
                   !is_same_routine(&run->regions.items[routine],
                                    &run->regions.items[calls->items[end - 1].region])))
        end--;
    return end;
}

size_t calls_within_probe(const call_list *calls, const struct run *run,
                          const struct profile *profile, uint32_t probe)
{
    size_t first = 0, tried = 0;
    bool is_in_construct = false;
    for (uint32_t node = probe; node != NONE && !first && tried < MOST_PROBES_TRIED;
         node = profile->nodes.items[node].parent) {
        uint32_t region = profile->nodes.items[node].region;
        enum region_kind kind = run->regions.items[region].kind;
        is_in_construct |= kind == KIND_OPENMP;
        if (kind == KIND_ROUTINE) {
            first = find_routine(calls, run, region);
            tried++;
        }
    }
    for (size_t end = calls->count; is_in_construct && end > first; end--)
        if (calls->items[end - 1].role == CODE_OF_OPENMP)
            return end;
    return first;
}

size_t calls_before_library(const call_list *calls, const struct sampled_run *sampled)
{
    for (size_t i = 0; i < calls->count && calls->items[i].region != sampled->gap_region; i++)
        if (calls->items[i].role == CODE_OF_PROF || calls->items[i].role == CODE_OF_OPENMP)
            return i;
    return 0;
}

size_t calls_up_to_c_library(const call_list *calls)
{
    size_t count = calls->count;
    while (count > 1 && calls->items[count - 2].role == CODE_OF_C_LIBRARY &&
           calls->items[count - 1].role == CODE_OF_C_LIBRARY)
        count--;
    return count;
}
