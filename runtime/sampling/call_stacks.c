#include "runtime/sampling/call_stacks.h"

#include <errno.h>

#include "runtime/core/part.h"
#include "runtime/format/pages.h"
#include "runtime/format/sample_sections.h"
#include "runtime/output/encode.h"
#include "runtime/sampling/frequent.h"
#include "runtime/sampling/stack_tree.h"
#include "runtime/sampling/trail.h"
#include "runtime/system/system.h"

enum {
    FIRST_ROOM = 1 << 10, /* for known stacks */
    MOST_ROOM = 1 << 20,
    FREQUENT_MISSES = 64 /* of one stack, before it is first listed as frequent */
};

/* A running thread's. Only the pages that are used take memory. Its tree stays with its record. */
struct call_stacks {
    volatile bool is_in_use; /* a signal's handler may allocate or write too */
    unsigned unloads;
    struct unwinder unwinder;
    struct stack stack;
    struct cached_rule rules[OWN_RULES];
    struct known_stack {
        uint64_t key;
        uint32_t number, misses;
    } * known; /* a hash table, at most half full */
    size_t known_count, room;
    struct trail trails[CALL_KINDS];
    struct frequent_stacks frequent;
    bool was_frequent; /* the last stack, which therefore is not its trail */
};

atomic_uint profrt_unloads;
static struct prof_part part;
static __thread struct call_stacks *own_stacks;
static atomic_bool has_small_signal_stack;

/* A walk takes some kilobytes, which the program has not allowed for there. */
static void avoid_signal_stacks(void)
{
    has_small_signal_stack = true;
}

static bool is_on_signal_stack(uintptr_t stack_pointer)
{
    static __thread uintptr_t ordinary_page;
    stack_t state;
    if (stack_pointer / SMALLEST_PAGE == ordinary_page)
        return false;
    if (!profrt_signal_stack(NULL, &state) && state.ss_flags & SS_ONSTACK)
        return true;
    ordinary_page = stack_pointer / SMALLEST_PAGE;
    return false;
}

static inline struct known_stack *place_of(const struct call_stacks *stacks, uint64_t key)
{
    size_t at = key & (stacks->room - 1);
    while (stacks->known[at].key && stacks->known[at].key != key)
        at = (at + 1) & (stacks->room - 1);
    return &stacks->known[at];
}

/* An interpreter has some hundred thousand stacks, and a walk of one takes microseconds. */
static void make_room(struct call_stacks *stacks)
{
    struct known_stack *old = stacks->known;
    size_t old_room = old ? stacks->room : 0, room = old ? 2 * old_room : FIRST_ROOM;
    struct known_stack *known = room <= MOST_ROOM ? pages_new(room * sizeof *known) : NULL;
    if (!known) {
        for (size_t i = 0; i < old_room; i++)
            old[i].key = 0;
        stacks->known_count = 0;
        return;
    }
    stacks->known = known;
    stacks->room = room;
    for (size_t i = 0; i < old_room; i++)
        if (old[i].key)
            *place_of(stacks, old[i].key) = old[i];
    pages_free(old, old_room * sizeof *old);
}

static struct call_stacks *new_stacks(void)
{
    int error = errno;
    void **tree = &profrt_this_thread->part_data[part.slot];
    if (!*tree && (*tree = pages_new(sizeof(struct stack_tree))))
        ((struct stack_tree *)*tree)->is_of_events = true;
    struct call_stacks *stacks = *tree ? pages_new(sizeof *stacks) : NULL;
    if (stacks) {
        syscall(SYS_madvise, stacks, sizeof *stacks, MADV_NOHUGEPAGE);
        stacks->unwinder.own_rules = stacks->rules;
        make_room(stacks);
    }
    errno = error;
    return stacks;
}

static void forget_addresses(struct call_stacks *stacks)
{
    stacks->unloads = profrt_unloads;
    unwinder_forget(&stacks->unwinder);
    frequent_forget(&stacks->frequent);
    for (size_t kind = 0; kind < CALL_KINDS; kind++)
        trail_restart(&stacks->trails[kind], stacks->unloads);
}

static __attribute__((noinline)) uint32_t
learn_stack(struct call_stacks *stacks, const struct call_origin *origin, uint64_t key)
{
    int error = errno;
    bool is_native = unwind_own(&stacks->unwinder, origin, &stacks->stack);
    const struct stack_node *node =
        stack_tree_find(profrt_this_thread->part_data[part.slot], 0, &stacks->stack);
    uint32_t number = node ? node->index + 1 : 0;
    if (is_native || interpreted_key) {
        *place_of(stacks, key) = (struct known_stack){key, number, 0};
        if (++stacks->known_count > stacks->room / 2)
            make_room(stacks);
    }
    errno = error;
    return number;
}

/* One key stands for every depth of a recursion, so ever more misses earn it another list. */
static __attribute__((noinline)) void add_if_frequent(struct call_stacks *stacks,
                                                      const struct call_origin *origin,
                                                      uint64_t key, uint32_t misses)
{
    int error = errno;
    if (!(misses & (misses - 1)))
        frequent_add(&stacks->frequent, &stacks->unwinder, origin, key);
    errno = error;
}

uint32_t profrt_call_stack_from(enum call_kind kind, const struct call_origin *origin)
{
    if (UNLIKELY(profrt_process.is_sealed ||
                 (has_small_signal_stack && is_on_signal_stack(origin->stack))))
        return 0;
    struct call_stacks *stacks = LIKELY(own_stacks) ? own_stacks : (own_stacks = new_stacks());
    if (UNLIKELY(!stacks || !stacks->known || stacks->is_in_use))
        return 0;
    stacks->is_in_use = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(stacks->unloads != profrt_unloads))
        forget_addresses(stacks);
    uint64_t native = frequent_find(&stacks->frequent, origin);
    if (!(stacks->was_frequent = native))
        native = trail_follow(&stacks->trails[kind], &stacks->unwinder, origin);
    uint64_t key = UNLIKELY(interpreted_key)
                       ? profrt_pair_key(native, interpreted_key(&stacks->unwinder.memory))
                       : native;
    struct known_stack *known = place_of(stacks, key);
    uint32_t number = known->number;
    if (UNLIKELY(!known->key))
        number = learn_stack(stacks, origin, key);
    else if (!stacks->was_frequent && UNLIKELY(++known->misses % FREQUENT_MISSES == 0))
        add_if_frequent(stacks, origin, native, known->misses);
    atomic_signal_fence(memory_order_seq_cst);
    stacks->is_in_use = false;
    return number;
}

bool profrt_allocated_in_constructor_of(const char *const *libraries)
{
    const struct trail *trail =
        own_stacks && !own_stacks->was_frequent ? &own_stacks->trails[CALL_ALLOCATES] : NULL;
    struct memory memory = {0};
    for (size_t i = 0; trail && i < trail->depth; i++) {
        const struct module *module = module_at(&memory, trail->steps[i].counter, true);
        if (!module || !(i ? profrt_library_is_among(module->path, libraries) ||
                                 profrt_library_is_ours(module->path)
                           : profrt_library_is_among(module->path, (const char *[]){"ld-", NULL})))
            return false;
    }
    return trail && trail->depth;
}

static void thread_ends(struct prof_thread *thread)
{
    (void)thread;
    if (own_stacks)
        pages_free(own_stacks->known, own_stacks->room * sizeof *own_stacks->known);
    pages_free(own_stacks, sizeof *own_stacks);
    own_stacks = NULL;
}

static void encode(struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    FOR_EACH_THREAD (thread) {
        const struct stack_tree *tree = thread->part_data[part.slot];
        if (!tree)
            continue;
        size_t section = format_begin_section(out, SECTION_CALL_STACKS);
        FORMAT_PUT_NUMBERS(out, thread->index, 0, 0);
        stack_tree_encode(tree, 0, out);
        format_end_section(out, section);
    }
    modules_encode(out);
}

static struct prof_part part = {.thread_ends = thread_ends,
                                .forked = modules_forked,
                                .avoid_signal_stacks = avoid_signal_stacks,
                                .encode = encode};

void profrt_call_stacks_start(void)
{
    static bool has_started;
    if (!has_started)
        profrt_start_part(&part);
    has_started = true;
}
