/* Kernels, fences, copies, regions and sections as timers. The ids that Kokkos carries from a
   beginning to its end belong to the user's tool, whose callbacks run outside our timers. */
#include "runtime/api/ranges.h"
#include "runtime/format/kokkos_names.h"
#include "runtime/include/prof.h"
#include "runtime/kokkos/users_tool.h"
#include "runtime/system/text.h"

enum {
    MOST_KEPT_LABELS = 10000
};

/* Owners of ranges. A program may replace single callbacks, so an end may come alone. */
static const char kernels, fences, copies, regions;

#define PASS_ON(name, ...) (UNLIKELY(users_tool.name) ? users_tool.name(__VA_ARGS__) : (void)0)
#define FENCE_FOR(name) (UNLIKELY(users_tool.name) ? users_tool_fence() : (void)0)

#define KERNEL_CALLBACKS(pattern)                                                  \
    void kokkosp_begin_##pattern(const char *label, uint32_t device, uint64_t *id) \
    {                                                                              \
        FENCE_FOR(begin_##pattern);                                                \
        PASS_ON(begin_##pattern, label, device, id);                               \
        profrt_push_range(&kernels, profrt_range_timer(KIND_KOKKOS, label));       \
    }                                                                              \
    void kokkosp_end_##pattern(uint64_t id)                                        \
    {                                                                              \
        FENCE_FOR(end_##pattern);                                                  \
        profrt_pop_range(&kernels);                                                \
        PASS_ON(end_##pattern, id);                                                \
    }
KERNEL_CALLBACKS(parallel_for)
KERNEL_CALLBACKS(parallel_reduce)
KERNEL_CALLBACKS(parallel_scan)

void kokkosp_begin_fence(const char *label, uint32_t device, uint64_t *id)
{
    static struct prof_map by_label;
    label = users_tool_fence_label(label);
    PASS_ON(begin_fence, label, device, id);
    uint64_t key = name_key(c_text(label));
    struct prof_name *timer = profrt_map_find(&by_label, key);
    if (UNLIKELY(!timer)) {
        char name[LONGEST_NAME];
        profrt_format(name, sizeof name, KOKKOS_FENCE "%s", label);
        if ((timer = profrt_range_timer(KIND_KOKKOS, name)) && by_label.count < MOST_KEPT_LABELS)
            profrt_map_keep(&by_label, key, timer);
    }
    profrt_push_range(&fences, timer);
}

void kokkosp_end_fence(uint64_t id)
{
    profrt_pop_range(&fences);
    PASS_ON(end_fence, id);
}

void kokkosp_begin_deep_copy(struct kokkos_space to_space, const char *to, const void *to_address,
                             struct kokkos_space from_space, const char *from,
                             const void *from_address, uint64_t size)
{
    PASS_ON(begin_deep_copy, to_space, to, to_address, from_space, from, from_address, size);
    char name[LONGEST_NAME];
    profrt_format(name, sizeof name - strlen(KOKKOS_COPIED), KOKKOS_COPY "%s (%.*s) to %s (%.*s)",
                  from, (int)sizeof from_space, from_space.name, to, (int)sizeof to_space,
                  to_space.name);
    const struct prof_name *timer = profrt_range_timer(KIND_KOKKOS, name);
    memcpy(strchr(name, '\0'), KOKKOS_COPIED, sizeof KOKKOS_COPIED);
    /* A View and its mirror in one space are the same memory, and Kokkos copies nothing. */
    prof_context_event(name, to_address == from_address ? 0 : (double)size);
    profrt_push_range(&copies, timer);
}

void kokkosp_end_deep_copy(void)
{
    profrt_pop_range(&copies);
    PASS_ON(end_deep_copy);
}

void kokkosp_push_profile_region(const char *name)
{
    FENCE_FOR(push_profile_region);
    PASS_ON(push_profile_region, name);
    profrt_push_range(&regions, profrt_range_timer(KIND_TIMER, name));
}

void kokkosp_pop_profile_region(void)
{
    FENCE_FOR(pop_profile_region);
    profrt_pop_range(&regions);
    PASS_ON(pop_profile_region);
}

void kokkosp_profile_event(const char *name)
{
    char text[LONGEST_NAME];
    PASS_ON(profile_event, name);
    prof_context_event(profrt_format(text, sizeof text, "Kokkos event: %s", name), 1);
}

/* By id, the place of a section's timer. Sections may overlap, so each owns its own ranges. */
static struct prof_map sections;

void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    const struct prof_name *timer = profrt_range_timer(KIND_TIMER, name);
    *id = timer ? timer->region->index : 0;
    PASS_ON(create_profile_section, name, id);
    const struct prof_name **place =
        profrt_map_obtain(&sections, profrt_pair_key(*id, 0), sizeof *place);
    if (place)
        *place = timer;
}

static const struct prof_name *section_timer(uint32_t id)
{
    const struct prof_name **place = profrt_map_find(&sections, profrt_pair_key(id, 0));
    return place ? *place : NULL;
}

void kokkosp_start_profile_section(uint32_t id)
{
    PASS_ON(start_profile_section, id);
    const struct prof_name *timer = section_timer(id);
    if (timer)
        profrt_push_range(timer, timer);
}

void kokkosp_stop_profile_section(uint32_t id)
{
    const struct prof_name *timer = section_timer(id);
    if (timer)
        profrt_pop_range(timer);
    PASS_ON(stop_profile_section, id);
}
