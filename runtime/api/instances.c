#include "runtime/api/instances.h"

#include "runtime/api/timers.h"
#include "runtime/system/text.h"

enum {
    MOST_VALUES = 1000 /* of one parameter of one timer */
};

struct series {
    uint64_t next, instance_end;
    struct prof_region *instance;
};

static struct series *find_series(uint64_t key)
{
    struct series *series = profrt_map_find(&profrt_timers->series, key);
    if (series || !profrt_timers_make_room())
        return series;
    profrt_begin_work();
    if (!(series = profrt_map_find(&profrt_timers->series, key)) &&
        (series = profrt_arena_allocate(&profrt_this_thread->arena, sizeof *series)) &&
        !profrt_map_add(&profrt_timers->series, key, series))
        series = NULL;
    profrt_end_work();
    return series;
}

static struct prof_region *next_instance(const struct prof_region *stem)
{
    struct series *series = stem && !stem->excluded ? find_series(stem->key) : NULL;
    if (!series)
        return NULL;
    if (series->next >= series->instance_end) {
        struct iterations range = profrt_iterations_around(series->next);
        const struct prof_name *name = profrt_instance_name(stem->kind, c_text(stem->name), range);
        series->instance = name ? name->region : NULL;
        series->instance_end = range.last + 1;
    }
    series->next++;
    return series->instance;
}

prof_frame profrt_enter_instance(const struct prof_region *stem)
{
    return profrt_enter(next_instance(stem));
}

void profrt_start_dynamic(enum region_kind kind, struct name_text text)
{
    const struct prof_name *stem = profrt_name(kind, text);
    if (stem)
        start_timer(name_key(text), next_instance(stem->region));
}

/* One parameter of one timer. */
struct split {
    uint64_t key; /* of the parameter's name */
    size_t value_count;
    struct prof_region *others;
};

static struct prof_map splits, region_of_value, split_of_region;

static struct prof_region *add_value(const struct prof_region *timer, struct name_text key,
                                     uint64_t split_key, int64_t value)
{
    struct split *split = profrt_map_obtain(&splits, split_key, sizeof *split);
    if (!split)
        return NULL;
    if (!split->key)
        split->key = name_key(key);
    bool is_full = split->value_count >= MOST_VALUES;
    char name[LONGEST_NAME], number[24] = "other";
    if (!is_full)
        profrt_format(number, sizeof number, "%ld", value);
    profrt_format(name, sizeof name, "%.*s [%.*s = %s]", LONGEST_NAME / 2, timer->name,
                  key.length < LONGEST_NAME / 4 ? (int)key.length : LONGEST_NAME / 4, key.bytes,
                  number);
    struct prof_region *region =
        profrt_region(KIND_TIMER, name, timer->file, timer->line, timer->last_line);
    if (!region || profrt_map_find(&split_of_region, region->key))
        return region;
    profrt_map_add(&split_of_region, region->key, split);
    if (is_full)
        return split->others = region;
    split->value_count++;
    profrt_map_add(&region_of_value, profrt_pair_key(split_key, (uint64_t)value), region);
    return region;
}

static struct prof_region *find_value(const struct prof_region *timer, struct name_text key,
                                      int64_t value)
{
    uint64_t split_key = profrt_pair_key(timer->key, name_key(key));
    struct prof_region *region =
        profrt_map_find(&region_of_value, profrt_pair_key(split_key, (uint64_t)value));
    if (region)
        return region;
    const struct split *split = profrt_map_find(&splits, split_key);
    if (split && split->others)
        return split->others;
    profrt_lock();
    region = add_value(timer, key, split_key, value);
    profrt_unlock();
    return region;
}

/* A new value of a parameter ends the old one's part of the call. */
static struct prof_node *node_to_split(struct prof_node *current, uint64_t key)
{
    const struct split *split;
    for (struct prof_node *node = current;
         !(node->flags & (NODE_RECURSIVE | NODE_FOLDED)) &&
         (split = profrt_map_find(&split_of_region, node->region->key));
         node = node->parent)
        if (split->key == key)
            return node->parent;
    return current;
}

void profrt_split(struct name_text key, int64_t value)
{
    struct prof_thread *thread = profrt_thread();
    if (!thread)
        return;
    struct prof_node *current = profrt_current_node();
    struct prof_node *node = node_to_split(current, name_key(key));
    if (node != current)
        profrt_move_to(thread, node);
    keep_timed(node); /* its exit ends the split */
    profrt_enter(find_value(node->region, key, value));
    if (profrt_timers->top->node == current)
        profrt_timers->top->node = profrt_current_node();
}
