/* A mapping was there at the peak if the resident size's high-water mark rose while it lived, and
   has not risen since. Only references are rebound, and not the functions' symbols: MPI libraries
   look those up in order to patch the C library. */
#include "runtime/memory/maps.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/format/tracked_events.h"
#include "runtime/interpose/rebind.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/touched.h"
#include "runtime/record/identity.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/system.h"

enum {
    MOST_MAPS = 4096,
    /* A mapping is left out if it is that much larger than the resident size, since each of its
       pages would be asked about. */
    MOST_EXCESS_FACTOR = 16,
    MOST_EXCESS_KILOBYTES = 32 << 20,
};

static struct map {
    const struct prof_thread *owner;
    const struct prof_event *calls;
    uintptr_t start, end;
    long first_mark, last_mark; /* the high-water mark at its start; at its end, or 0 */
    uint64_t touched;           /* at its end */
} maps[MOST_MAPS];
static _Atomic size_t map_count;

static struct {
    const struct prof_region *map, *held, *touched;
} names;
static const char *heap_library;
static __typeof__(mmap) *real_mmap;
static __typeof__(munmap) *real_munmap;
static __typeof__(mremap) *real_mremap;

static long resident_mark(void)
{
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static bool is_live(const struct map *map)
{
    return !map->last_mark;
}

static bool was_at_peak(const struct map *map, long mark)
{
    return map->first_mark < mark && (is_live(map) || map->last_mark >= mark) &&
           (long)((map->end - map->start) / 1024) <=
               MOST_EXCESS_FACTOR * mark + MOST_EXCESS_KILOBYTES;
}

/* UINT64_MAX if the kernel does not tell. */
static uint64_t touched_now(const struct map *map)
{
    int page_map = profrt_open_page_map();
    if (page_map < 0)
        return UINT64_MAX;
    uint64_t bytes = profrt_touched_bytes(page_map, map->start, map->end - map->start);
    profrt_close(page_map);
    return bytes;
}

static bool may_record(void)
{
    return !profrt_busy && !profrt_process.is_sealed;
}

static void add_map(const struct map *map)
{
    profrt_lock();
    size_t at = 0;
    while (at < map_count && (is_live(&maps[at]) || was_at_peak(&maps[at], map->first_mark)))
        at++;
    if (at < MOST_MAPS) {
        maps[at] = *map;
        map_count += at == map_count;
    }
    profrt_unlock();
}

static inline __attribute__((always_inline)) void note_map(void *start, size_t size)
{
    if (size < LARGE_BLOCK || !may_record() || profrt_pauses.active || !profrt_thread())
        return;
    uint32_t stack = profrt_call_stack(CALL_ALLOCATES);
    profrt_begin_work();
    struct prof_thread *thread = profrt_this_thread;
    const struct prof_node *node = profrt_current_node();
    struct prof_event *calls = profrt_stack_event(
        thread, node->thread == thread ? node : profrt_tree_mirror(thread, node), stack, names.map);
    if (calls) {
        profrt_event_add(calls, (double)size);
        add_map(&(struct map){thread, calls, (uintptr_t)start, (uintptr_t)start + size,
                              .first_mark = resident_mark()});
    }
    profrt_end_work();
}

/* Before the pages go. A mapping that loses one end shrinks, and a hole in it is ignored. */
static void note_unmap(uintptr_t start, uintptr_t end)
{
    if (!map_count || !may_record())
        return;
    profrt_lock();
    for (struct map *map = maps; map < maps + map_count; map++) {
        if (!is_live(map) || end <= map->start || start >= map->end)
            continue;
        if (start <= map->start && end >= map->end) {
            long mark = resident_mark();
            map->touched = was_at_peak(map, mark) ? touched_now(map) : 0;
            map->last_mark = mark ?: 1;
        } else if (start <= map->start) {
            map->start = end;
        } else if (end >= map->end) {
            map->end = start;
        }
    }
    profrt_unlock();
}

static void *hook_mmap(void *wish, size_t size, int access, int flags, int file, off_t offset)
{
    if (flags & MAP_FIXED)
        note_unmap((uintptr_t)wish, (uintptr_t)wish + size);
    void *start = real_mmap(wish, size, access, flags, file, offset);
    if (start != MAP_FAILED && access & PROT_WRITE &&
        (flags & (MAP_TYPE | MAP_ANONYMOUS | MAP_STACK)) == (MAP_PRIVATE | MAP_ANONYMOUS))
        note_map(start, size);
    return start;
}

static int hook_munmap(void *start, size_t size)
{
    note_unmap((uintptr_t)start, (uintptr_t)start + size);
    return real_munmap(start, size);
}

static void *hook_mremap(void *old, size_t old_size, size_t size, int flags, void *wish)
{
    void *start = real_mremap(old, old_size, size, flags, wish);
    if (start == MAP_FAILED || !may_record())
        return start;
    profrt_lock();
    for (struct map *map = maps; map < maps + map_count; map++)
        if (is_live(map) && map->start == (uintptr_t)old)
            map->end = (map->start = (uintptr_t)start) + size;
    profrt_unlock();
    return start;
}

static void *choose(const struct reference *reference)
{
    const char *name = reference->symbol;
    void *hook = !strcmp(name, "mmap") || !strcmp(name, "mmap64") ? (void *)hook_mmap
                 : !strcmp(name, "munmap")                        ? (void *)hook_munmap
                 : !strcmp(name, "mremap")                        ? (void *)hook_mremap
                                                                  : NULL;
    /* An allocator's mappings are the heap, and MPI's libraries have hooks of their own. */
    static const char *const others[] = {"ld-",    "libc.so",   "libuc", "libopen-pal",
                                         "libmpi", "libfabric", NULL};
    return !hook || profrt_library_is_ours(reference->object) ||
                   !strcmp(reference->object, heap_library) ||
                   profrt_library_is_among(reference->object, others)
               ? reference->target
               : hook;
}

void profrt_maps_start(void)
{
    Dl_info where;
    heap_library = dladdr(dlsym(RTLD_DEFAULT, "malloc"), &where) ? where.dli_fname : "";
    real_mmap = dlsym(RTLD_DEFAULT, "mmap");
    real_munmap = dlsym(RTLD_DEFAULT, "munmap");
    real_mremap = dlsym(RTLD_DEFAULT, "mremap");
    if ((names.map = profrt_named_region(KIND_EVENT, EVENT_MAP)) &&
        (names.held = profrt_named_region(KIND_EVENT, EVENT_MAP_HELD)) &&
        (names.touched = profrt_named_region(KIND_EVENT, EVENT_MAP_TOUCHED)))
        profrt_rebind_each(choose);
}

void profrt_maps_forked(void)
{
    map_count = 0;
}

void profrt_maps_list_events(const struct prof_thread *thread,
                             void (*add)(const struct prof_event *event, void *context),
                             void *context)
{
    long mark = map_count ? resident_mark() : 0;
    for (const struct map *map = maps; map < maps + map_count; map++) {
        if (map->owner != thread || !was_at_peak(map, mark))
            continue;
        uint64_t touched = is_live(map) ? touched_now(map) : map->touched;
        struct prof_event held = {
            .name = names.held, .context = map->calls->context, .stack = map->calls->stack};
        struct prof_event used = held;
        used.name = names.touched;
        profrt_event_add(&held, (double)(map->end - map->start));
        add(&held, context);
        profrt_event_add(&used, (double)touched);
        if (touched != UINT64_MAX)
            add(&used, context);
    }
}
