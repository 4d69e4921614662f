/* Probes give a launch's path for nothing. Without them it comes from the stack. Unwinding costs
   more than a launch, so a known stack is recognised by its return addresses being in place. */
#include "runtime/gpu/origins.h"

#include <string.h>
#include <unwind.h>

#include "runtime/record/interpreter_code.h"
#include "runtime/record/pauses.h"
#include "runtime/record/settings.h"
#include "runtime/record/symbol.h"
#include "runtime/sampling/call_stacks.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/module.h"

enum {
    MOST_FRAMES = 96,
    MOST_STACKS = 1 << 14,
    LARGEST_FRAME = 1 << 20, /* bytes; a longer step leads to another stack */
};

struct return_slot {
    const uintptr_t *place;
    uintptr_t address;
};

struct known_stack {
    const void *answer; /* an origin, or a caller */
    size_t count;
    struct return_slot slots[]; /* innermost first */
};

struct walk {
    uintptr_t previous_frame;
    bool has_all_slots;
    size_t count;
    struct return_slot slots[MOST_FRAMES];
    const void *routines[MOST_FRAMES];
};

const struct gpu_origin gpu_ignored_origin;

static struct prof_map origins, stacks, routines;
static size_t stack_count;

static const struct gpu_origin *intern(const struct prof_node *node, uint32_t python_stack,
                                       const struct prof_region *const *callers, size_t count)
{
    uint64_t key = profrt_pair_key((uintptr_t)node, (uint64_t)python_stack << 32 | count);
    for (size_t i = 0; i < count; i++)
        key = profrt_pair_key(key, callers[i]->key);
    struct gpu_origin *origin = profrt_map_find(&origins, key);
    if (LIKELY(origin))
        return origin;
    profrt_lock();
    if (!(origin = profrt_map_find(&origins, key)) &&
        (origin = profrt_allocate(sizeof *origin + count * sizeof(void *)))) {
        origin->node = node;
        origin->python_stack = python_stack;
        origin->caller_count = count;
        for (size_t i = 0; i < count; i++)
            origin->callers[i] = callers[i];
        profrt_map_add(&origins, key, origin);
    }
    profrt_unlock();
    return origin;
}

/* The return address is the frame's last word on x86-64, and somewhere inside it elsewhere. */
__attribute__((no_sanitize_address)) static _Unwind_Reason_Code
add_frame(struct _Unwind_Context *context, void *data)
{
    struct walk *walk = data;
    uintptr_t address = _Unwind_GetIP(context), frame = _Unwind_GetCFA(context);
    uintptr_t bottom = walk->previous_frame;
    if (!address || walk->count == MOST_FRAMES)
        return _URC_END_OF_STACK;
    if (frame <= bottom) /* the walk's own routines */
        return _URC_NO_REASON;
    walk->previous_frame = frame;
    const uintptr_t *place = (const uintptr_t *)frame - 1;
    bool is_found = frame - bottom < LARGEST_FRAME;
    while (is_found && *place != address)
        is_found = (uintptr_t)--place >= bottom;
    walk->has_all_slots &= is_found;
    walk->slots[walk->count] = (struct return_slot){place, address};
    walk->routines[walk->count++] = (const void *)_Unwind_GetRegionStart(context);
    return _URC_NO_REASON;
}

static bool is_plumbing(const char *module)
{
    static const char *const names[] = {
        "libc.so",     "libpthread.so", "ld-",     "libcuda.so", "libcudart.so",
        "libcupti.so", "libOpenCL.so",  "libgomp", "libomp",     "libacc",
        "libstdc++",   "libc++",        NULL};
    return !module || profrt_library_is_among(module, names) || profrt_library_is_ours(module);
}

/* NULL for a routine that does not belong in a path. */
static const struct prof_region *routine_at(const void *start)
{
    static struct prof_region left_out;
    uint64_t key = profrt_pair_key((uintptr_t)start, 0);
    struct prof_region *region = profrt_map_find(&routines, key);
    if (!region) {
        region = is_plumbing(profrt_place_of(start).module) || profrt_is_in_interpreter(start)
                     ? NULL
                     : profrt_region_at_address(start);
        region = region && strcmp(region->name, "_start") != 0 ? region : &left_out;
        profrt_map_keep(&routines, key, region);
    }
    return region == &left_out ? NULL : region;
}

static void remember(uint64_t key, const struct walk *walk, const void *answer)
{
    profrt_lock();
    stack_count++;
    struct known_stack *stack = profrt_allocate(sizeof *stack + walk->count * sizeof *walk->slots);
    if (stack) {
        *stack = (struct known_stack){.answer = answer, .count = walk->count};
        memcpy(stack->slots, walk->slots, walk->count * sizeof *walk->slots);
        profrt_map_keep(&stacks, key, stack);
    }
    profrt_unlock();
}

__attribute__((noinline)) static const struct gpu_origin *unwind(const struct prof_node *node,
                                                                 uintptr_t depth, uint64_t key)
{
    struct walk walk = {.previous_frame = depth, .has_all_slots = true};
    const struct prof_region *callers[MOST_FRAMES];
    size_t count = 0;
    profrt_begin_work();
    _Unwind_Backtrace(add_frame, &walk);
    for (size_t i = walk.count; i--;)
        if ((callers[count] = routine_at(walk.routines[i])))
            count++;
    const struct gpu_origin *origin = intern(node, 0, callers, count);
    if (walk.has_all_slots)
        remember(key, &walk, origin);
    profrt_end_work();
    return origin;
}

/* 0 if this is the current stack. Otherwise the key under which to look next, which says where the
   current one parts from it. From the inside out, so that each place is known to be on the stack
   before it is read. */
__attribute__((no_sanitize_address)) static uint64_t next_key(const struct known_stack *stack,
                                                              uint64_t key)
{
    for (size_t i = 0; i < stack->count; i++)
        if (*stack->slots[i].place != stack->slots[i].address)
            return profrt_pair_key(key + i, *stack->slots[i].place);
    return 0;
}

/* NULL if the current stack is new, and `key` is then the one to keep it under. */
static const void *recognise(uint64_t *key)
{
    for (const struct known_stack *stack; (stack = profrt_map_find(&stacks, *key));)
        if (!(*key = next_key(stack, *key)))
            return stack->answer;
    return NULL;
}

/* Python's frames are known only to the sampler's stacks, which are named after the run. */
__attribute__((noinline)) static const struct gpu_origin *
origin_in_python(const struct prof_node *node)
{
    static atomic_bool has_started;
    if (!has_started) {
        profrt_lock();
        profrt_call_stacks_start();
        has_started = true;
        profrt_unlock();
    }
    return intern(node, origins.count < MOST_STACKS ? profrt_call_stack(CALL_ASKS_DEVICE) : 0, NULL,
                  0);
}

const struct gpu_origin *gpu_origin_here(void)
{
    if (profrt_pauses.active)
        return &gpu_ignored_origin;
    const struct prof_node *node = profrt_current_node();
    if (!node->thread)
        return NULL;
    for (const struct prof_node *above = node; above; above = above->parent)
        if (above->region->kind == KIND_ROUTINE)
            return intern(node, 0, NULL, 0);
    if (profrt_interpreter_code.size && profrt_settings.sampling)
        return origin_in_python(node);
    uintptr_t depth = (uintptr_t)__builtin_frame_address(0);
    uint64_t key = profrt_pair_key((uintptr_t)node, depth);
    const struct gpu_origin *known = recognise(&key);
    if (known)
        return known;
    return stack_count < MOST_STACKS && origins.count < MOST_STACKS ? unwind(node, depth, key)
                                                                    : intern(node, 0, NULL, 0);
}

__attribute__((noinline)) static const void *unwind_to_caller(uintptr_t depth, uint64_t key)
{
    struct walk walk = {.previous_frame = depth, .has_all_slots = true};
    const char *caller = NULL;
    profrt_begin_work();
    _Unwind_Backtrace(add_frame, &walk);
    for (size_t i = 0; !caller && i < walk.count; i++) {
        if (is_plumbing(profrt_place_of(walk.routines[i]).module))
            continue;
        caller = (const char *)walk.slots[i].address - 1;
        walk.count = i + 1;
        if (walk.has_all_slots && stack_count < MOST_STACKS)
            remember(key, &walk, caller);
    }
    profrt_end_work();
    return caller;
}

const void *gpu_caller_here(void)
{
    uintptr_t depth = (uintptr_t)__builtin_frame_address(0);
    uint64_t key = profrt_pair_key(0, depth);
    return recognise(&key) ?: unwind_to_caller(depth, key);
}
