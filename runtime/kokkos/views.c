/* Memory by View and by space, as events. What is held is recorded at each allocation, so that
   event's maximum is the high-water mark. */
#include "runtime/api/names.h"
#include "runtime/format/kokkos_names.h"
#include "runtime/include/prof.h"
#include "runtime/kokkos/users_tool.h"
#include "runtime/system/text.h"

struct account {
    _Atomic prof_handle allocated;
    _Atomic int64_t held;
};

static struct prof_map by_event;

static prof_handle event_of(const char *prefix, const struct kokkos_space *space, const char *label)
{
    char name[LONGEST_NAME];
    return prof_event_create(profrt_format(name, sizeof name, "%s%.*s%s%s", prefix,
                                           (int)sizeof *space, space->name,
                                           label ? KOKKOS_VIEW_MARK : "", label ? label : ""));
}

/* With no label, to the space as a whole. Going by the event keeps the table as small as that of
   the names, where a program has a new label in every step. */
static void add(const struct kokkos_space *space, const char *label, int64_t bytes)
{
    prof_handle held = event_of(KOKKOS_HELD, space, label);
    struct account *account =
        held ? profrt_map_obtain(&by_event, held->key, sizeof *account) : NULL;
    if (!account)
        return;
    int64_t now = atomic_fetch_add(&account->held, bytes) + bytes;
    if (bytes <= 0)
        return;
    prof_event_record(held, (double)now);
    if (label && !account->allocated)
        account->allocated = event_of(KOKKOS_ALLOCATED, space, label);
    if (label)
        prof_context_event_record(account->allocated, (double)bytes);
}

void kokkosp_allocate_data(struct kokkos_space space, const char *label, const void *address,
                           uint64_t size)
{
    if (users_tool.allocate_data)
        users_tool.allocate_data(space, label, address, size);
    add(&space, label, (int64_t)size);
    add(&space, NULL, (int64_t)size);
}

void kokkosp_deallocate_data(struct kokkos_space space, const char *label, const void *address,
                             uint64_t size)
{
    add(&space, label, -(int64_t)size);
    add(&space, NULL, -(int64_t)size);
    if (users_tool.deallocate_data)
        users_tool.deallocate_data(space, label, address, size);
}
