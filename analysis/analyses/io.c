#include "analysis/analyses/io.h"

#include <math.h>

#include "analysis/support/text.h"
#include "runtime/format/tracked_events.h"

static const struct io_event {
    const char *prefix;
    enum io_operation operation;
    enum {
        BYTES,
        SECONDS,
        BANDWIDTH,
        TRANSFERS /* TAU's bytes, which must give the calls too */
    } measure;
} io_events[] = {
    {EVENT_BYTES_READ EVENT_FILE_OPENING, IO_READ, BYTES},
    {EVENT_READ_SECONDS EVENT_FILE_OPENING, IO_READ, SECONDS},
    {EVENT_READ_BANDWIDTH EVENT_FILE_OPENING, IO_READ, BANDWIDTH},
    {EVENT_BYTES_WRITTEN EVENT_FILE_OPENING, IO_WRITE, BYTES},
    {EVENT_WRITE_SECONDS EVENT_FILE_OPENING, IO_WRITE, SECONDS},
    {EVENT_WRITE_BANDWIDTH EVENT_FILE_OPENING, IO_WRITE, BANDWIDTH},
    {EVENT_OTHER_SECONDS EVENT_FILE_OPENING, IO_OTHER, SECONDS},
    {"Bytes Read" EVENT_FILE_OPENING, IO_READ, TRANSFERS},
    {"Read Bandwidth (MB/s)" EVENT_FILE_OPENING, IO_READ, BANDWIDTH},
    {"Bytes Written" EVENT_FILE_OPENING, IO_WRITE, TRANSFERS},
    {"Write Bandwidth (MB/s)" EVENT_FILE_OPENING, IO_WRITE, BANDWIDTH},
};

static const struct io_event *io_event_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(io_events); i++)
        if (starts_with(name, io_events[i].prefix) && ends_with(name, ">"))
            return &io_events[i];
    return NULL;
}

bool has_io_events(const struct run *run)
{
    FOR_EACH (region, run->regions)
        if (region->kind == KIND_EVENT && io_event_named(region->name))
            return true;
    return false;
}

static struct io_figures figures_of(const struct io_event *type, const struct event *event)
{
    return (struct io_figures){
        .calls = type->measure == SECONDS || type->measure == TRANSFERS ? event->count : 0,
        .bytes = type->measure == BYTES || type->measure == TRANSFERS ? event->sum : 0,
        .seconds = type->measure == SECONDS ? event->sum : 0,
        .peak_bandwidth = type->measure == BANDWIDTH ? event->max * 1e6 : 0};
}

static void add_figures(struct io_figures *sum, struct io_figures more)
{
    sum->calls += more.calls;
    sum->bytes += more.bytes;
    sum->seconds += more.seconds;
    sum->peak_bandwidth = fmax(sum->peak_bandwidth, more.peak_bandwidth);
}

static void add_to_entry(struct io_entry *entry, enum io_operation operation,
                         struct io_figures more)
{
    add_figures(&entry->operations[operation], more);
    entry->seconds += more.seconds;
}

/* TAU times a call such as write() for all files together. 0 if there is no such timer. */
static double share_of_timer(const struct run *run, const struct profile *tree,
                             const struct event *event)
{
    if (event->context == NONE || !run->metrics.items[0].is_time)
        return 0;
    const struct node *node = &tree->nodes.items[event->context];
    const struct row *row = profile_find_row(tree, node->region);
    if (run->regions.items[node->region].kind != KIND_IO || !row || !row->calls)
        return 0;
    double per_call = node->calls
                          ? node_amounts(tree, event->context)->inclusive / (double)node->calls
                          : row_amounts(tree, row)->inclusive / (double)row->calls;
    return per_call * (double)event->count;
}

static int by_seconds(const void *left, const void *right)
{
    const struct io_entry *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : strcmp(a->file, b->file);
}

struct io_use io_use_of(const struct run *run, const struct profile *merged)
{
    struct io_use use = {.is_tracked = has_io_events(run)};
    if (!use.is_tracked)
        return use;

    struct index files = {0}, paths = {0};
    FOR_EACH (event, merged->events) {
        const char *name = run->regions.items[event->region].name;
        const struct io_event *type = io_event_named(name);
        if (!type)
            continue;
        name += strlen(type->prefix);
        char *file = must(strndup(name, strlen(name) - 1));
        uint32_t of_file = index_add(&files, hash_text(0, file), use.files.count);
        if (of_file >= use.files.count)
            APPEND(use.files, (struct io_entry){.file = copy_text(file), .node = NONE});
        struct io_figures figures = figures_of(type, event);
        if (type->measure == TRANSFERS) {
            figures.seconds = share_of_timer(run, merged, event);
            use.has_estimated_times = true;
        }
        add_figures(&use.total[type->operation], figures);
        add_to_entry(&use.files.items[of_file], type->operation, figures);
        if (event->context != NONE) {
            uint32_t of_path =
                index_add(&paths, (uint64_t)of_file << 32 | event->context, use.paths.count);
            if (of_path >= use.paths.count)
                APPEND(use.paths,
                       (struct io_entry){.file = copy_text(file), .node = event->context});
            add_to_entry(&use.paths.items[of_path], type->operation, figures);
        }
        free(file);
    }
    SORT(use.files, by_seconds);
    SORT(use.paths, by_seconds);
    index_free(&files);
    index_free(&paths);

    return use;
}

void io_use_free(struct io_use *use)
{
    FOR_EACH (entry, use->files)
        free(entry->file);
    FOR_EACH (entry, use->paths)
        free(entry->file);
    free(use->files.items);
    free(use->paths.items);
    *use = (struct io_use){0};
}
