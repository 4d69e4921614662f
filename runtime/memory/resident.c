#include "runtime/memory/resident.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/format/tracked_events.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/touched.h"
#include "runtime/system/clock.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/mappings.h"
#include "runtime/system/module.h"
#include "runtime/system/system.h"

enum {
    MOST_POINTS = 128,
    LEAST_LIBRARY_DATA = 256 << 10, /* bytes; a library with less has no array that matters */
};

#define FIRST_INTERVAL (4 * MILLISECOND)
#define LONGEST_PAUSE SECOND

static struct static_data {
    const struct static_data *next;
    const struct prof_module *module;
    uintptr_t offset, size;
} const *_Atomic static_data;

/* Each has the most that was reached since the one before. */
struct point {
    int64_t moment; /* nanoseconds from the start */
    uint64_t resident, heap;
};

/* Only the watcher changes it. */
static struct history {
    struct point points[MOST_POINTS], next;
    _Atomic size_t count;
    unsigned doublings;             /* of the interval between points */
    struct point records;           /* the high-water marks at the last look */
    uint64_t most_resident, mapped; /* the largest size seen, and what files then had of it */
} history;

/* From a thread's `current` to the top of its stack, where its thread-local data ends. */
static intptr_t to_stack_top;

static int add_static_data(struct dl_phdr_info *info, size_t size, void *list)
{
    (void)size;
    const struct static_data **first = list;
    FOR_EACH_SEGMENT (segment, info) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W) ||
            (*info->dlpi_name && segment->p_memsz < LEAST_LIBRARY_DATA) ||
            profrt_library_is_ours(info->dlpi_name))
            continue;
        const struct prof_module *module =
            profrt_module_at((void *)(info->dlpi_addr + segment->p_vaddr));
        struct static_data *data = module ? profrt_allocate(sizeof *data) : NULL;
        if (data) {
            *data = (struct static_data){*first, module, segment->p_vaddr, segment->p_memsz};
            *first = data;
        }
    }
    return 0;
}

void profrt_find_static_data(void)
{
    const struct static_data *list = NULL;
    dl_iterate_phdr(add_static_data, &list);
    static_data = list;
    to_stack_top = (intptr_t)pthread_self() - (intptr_t)&profrt_current;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static struct point later_point(struct point earlier, struct point later)
{
    return (struct point){later.moment, larger(earlier.resident, later.resident),
                          larger(earlier.heap, later.heap)};
}

/* A high-water mark that has risen tells of a peak between two looks. */
static void look(struct history *notes)
{
    char text[128];
    const char *field = text;
    read_small_file("/proc/self/statm", text, sizeof text);
    scan_field(&field, 10);
    uint64_t resident = scan_field(&field, 10) * getauxval(AT_PAGESZ);
    if (resident >= notes->most_resident) {
        notes->most_resident = resident;
        notes->mapped = scan_field(&field, 10) * getauxval(AT_PAGESZ);
    }
    struct rusage usage = {0};
    syscall(SYS_getrusage, RUSAGE_SELF, &usage);
    int64_t heap = profrt_heap.total;
    struct point records = {0, (uint64_t)usage.ru_maxrss * 1024, (uint64_t)profrt_heap.peak};
    struct point now = {profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - profrt_clock.start_monotonic,
                        notes->records.resident && records.resident > notes->records.resident
                            ? records.resident
                            : resident,
                        records.heap > notes->records.heap ? records.heap
                        : heap > 0                         ? (uint64_t)heap
                                                           : 0};
    notes->records = records;
    notes->next = later_point(notes->next, now);
}

int64_t profrt_resident_watch(void)
{
    int64_t interval = FIRST_INTERVAL << history.doublings;
    int64_t pause = interval < LONGEST_PAUSE ? interval : LONGEST_PAUSE;
    int64_t since = profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - profrt_clock.start_monotonic -
                    history.next.moment;
    if (since < pause && history.next.moment)
        return pause - since;
    look(&history);
    if (history.count && history.next.moment - history.points[history.count - 1].moment < interval)
        return pause;
    if (history.count == MOST_POINTS) {
        history.count = MOST_POINTS / 2;
        history.doublings++;
        for (size_t i = 0; i < history.count; i++)
            history.points[i] = later_point(history.points[2 * i], history.points[2 * i + 1]);
    }
    history.points[history.count] = history.next;
    history.count++;
    history.next.resident = history.next.heap = 0;
    return pause;
}

void profrt_resident_forked(void)
{
    history = (struct history){0};
}

/* The first thread's is named. Another's is the mapping that its thread-local data lies in. */
static uintptr_t end_of_stack_in(const struct prof_mapping *mapping)
{
    if (!strcmp(mapping->path, "[stack]"))
        return mapping->end;
    FOR_EACH_THREAD (thread) {
        uintptr_t current = (uintptr_t)thread->current, top = current + (uintptr_t)to_stack_top;
        if (current >= mapping->start && current < mapping->end && thread->id != profrt_getpid())
            return top > current && top < mapping->end ? top : current;
    }
    return mapping->start;
}

static uint64_t bytes_of_stacks(int page_map)
{
    static struct prof_mapping_reader reader;
    uint64_t bytes = 0;
    if (page_map < 0 || !profrt_mappings_open(&reader))
        return 0;
    for (struct prof_mapping mapping; profrt_mappings_next(&reader, &mapping);)
        if (mapping.is_writable && !mapping.inode)
            bytes += profrt_touched_bytes(page_map, mapping.start,
                                          end_of_stack_in(&mapping) - mapping.start);
    profrt_mappings_close(&reader);
    return bytes;
}

void profrt_resident_encode(struct prof_encoding *encoding)
{
    static struct history notes;
    struct writer *out = encoding->out;
    memcpy(&notes, &history, sizeof notes);
    look(&notes);
    int page_map = profrt_open_page_map();
    size_t section = format_begin_section(out, SECTION_RESIDENT);
    FORMAT_PUT_NUMBERS(out, notes.mapped, bytes_of_stacks(page_map),
                       profrt_arena_bytes + profrt_shadow_bytes(page_map), notes.count + 1);
    for (size_t i = 0; i <= notes.count; i++) {
        const struct point *point = i < notes.count ? &notes.points[i] : &notes.next;
        FORMAT_PUT_NUMBERS(out, (uint64_t)point->moment, point->resident, point->heap);
    }
    for (const struct static_data *data = static_data; data; data = data->next) {
        format_put_text(out, data->module->path);
        format_put_text(out, data->module->build_id);
        FORMAT_PUT_NUMBERS(out, data->offset, data->size);
        profrt_encode_touched(page_map, data->module->bias + data->offset, data->size, out);
    }
    format_end_section(out, section);
    if (page_map >= 0)
        profrt_close(page_map);
}
