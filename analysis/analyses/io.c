#include "analysis/analyses/io.h"

#include <math.h>

#include "analysis/analyses/merge.h"
#include "analysis/support/text.h"
#include "runtime/format/tracked_events.h"

static const struct io_event {
    const char *prefix;
    enum io_operation operation;
    enum {
        BYTES,
        SECONDS,
        BANDWIDTH
    } measure;
} io_events[] = {
    {EVENT_BYTES_READ EVENT_FILE_OPENING, IO_READ, BYTES},
    {EVENT_READ_SECONDS EVENT_FILE_OPENING, IO_READ, SECONDS},
    {EVENT_READ_BANDWIDTH EVENT_FILE_OPENING, IO_READ, BANDWIDTH},
    {EVENT_BYTES_WRITTEN EVENT_FILE_OPENING, IO_WRITE, BYTES},
    {EVENT_WRITE_SECONDS EVENT_FILE_OPENING, IO_WRITE, SECONDS},
    {EVENT_WRITE_BANDWIDTH EVENT_FILE_OPENING, IO_WRITE, BANDWIDTH},
    {EVENT_OTHER_SECONDS EVENT_FILE_OPENING, IO_OTHER, SECONDS},
};

static const struct io_event *io_event_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(io_events); i++)
        if (starts_with(name, io_events[i].prefix) && ends_with(name, ">"))
            return &io_events[i];
    return NULL;
}

static bool has_io_events(const struct run *run)
{
    FOR_EACH (region, run->regions)
        if (region->kind == KIND_EVENT && io_event_named(region->name))
            return true;
    return false;
}

static void add_event(struct io_figures *operations, const struct io_event *type,
                      const struct event *event)
{
    struct io_figures *figures = &operations[type->operation];
    if (type->measure == BYTES) {
        figures->bytes += event->sum;
    } else if (type->measure == SECONDS) {
        figures->calls += event->count;
        figures->seconds += event->sum;
    } else {
        figures->peak_bandwidth = fmax(figures->peak_bandwidth, event->max * 1e6);
    }
}

static void add_to_entry(struct io_entry *entry, const struct io_event *type,
                         const struct event *event)
{
    add_event(entry->operations, type, event);
    entry->seconds += type->measure == SECONDS ? event->sum : 0;
}

static int by_seconds(const void *left, const void *right)
{
    const struct io_entry *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : strcmp(a->file, b->file);
}

struct io_use io_use_of(struct run *run, const thread_list *threads)
{
    struct io_use use = {.is_tracked = has_io_events(run)};
    if (!use.is_tracked)
        return use;
    struct profile tree = merge_threads(run, threads);
    struct index files = {0}, paths = {0};
    FOR_EACH (event, tree.events) {
        const char *name = run->regions.items[event->region].name;
        const struct io_event *type = io_event_named(name);
        if (!type || event->context == NONE)
            continue;
        name += strlen(type->prefix);
        char *file = must(strndup(name, strlen(name) - 1));
        uint32_t of_file = index_add(&files, hash_text(0, file), use.files.count);
        if (of_file >= use.files.count)
            APPEND(use.files, (struct io_entry){.file = copy_text(file)});
        uint32_t of_path =
            index_add(&paths, (uint64_t)of_file << 32 | event->context, use.paths.count);
        if (of_path >= use.paths.count)
            APPEND(use.paths, (struct io_entry){.file = copy_text(file),
                                                .path = path_text(run, &tree, event->context)});
        add_event(use.total, type, event);
        add_to_entry(&use.files.items[of_file], type, event);
        add_to_entry(&use.paths.items[of_path], type, event);
        free(file);
    }
    SORT(use.files, by_seconds);
    SORT(use.paths, by_seconds);
    index_free(&files);
    index_free(&paths);
    profile_free(&tree);
    return use;
}

void io_use_free(struct io_use *use)
{
    FOR_EACH (entry, use->files)
        free(entry->file);
    FOR_EACH (entry, use->paths) {
        free(entry->file);
        free(entry->path);
    }
    free(use->files.items);
    free(use->paths.items);
    *use = (struct io_use){0};
}
