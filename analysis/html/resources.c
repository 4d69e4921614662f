/* Memory, I/O and atomic events, for all threads and for each detailed one. */
#include "analysis/analyses/io.h"
#include "analysis/analyses/memory.h"
#include "analysis/html/page.h"
#include "analysis/model/path_text.h"
#include "analysis/support/text.h"

static json_t *heap_json(const struct heap_figures *heap)
{
    return JSON_OF(
        {"allocations", json_figure((double)heap->allocations)},
        {"allocated", json_figure(heap->allocated)}, {"largest", json_figure(heap->largest)},
        {"held_at_peak", json_figure(heap->held_at_peak)}, {"leaked", json_figure(heap->leaked)},
        {"leaked_blocks", json_figure((double)heap->leaked_blocks)});
}

static json_t *heap_paths_json(struct memory_use *use, enum heap_order order,
                               const struct page_scope *scope)
{
    size_t count = memory_sort_paths(use, order);
    return JSON_TABLE(path, use->paths, count, scope->most_rows,
                      JSON_ADD(heap_json(&path->figures), {"path", json_text(path->path)},
                               {"region", region_id_json(path->region)}));
}

static json_t *memory_json(struct page *page, const struct page_scope *scope)
{
    struct memory_use use = memory_use_of(page->run, &scope->threads);
    json_t *json =
        !use.tracks_heap
            ? NULL
            : JSON_OF(
                  {"resident", json_figure(use.resident.max)},
                  {"high_water", json_figure(use.high_water.max)}, {"total", heap_json(&use.total)},
                  {"paths", heap_paths_json(&use, HEAP_BY_BYTES, scope)},
                  {"leaks", use.tracks_leaks ? heap_paths_json(&use, HEAP_BY_LEAKS, scope) : NULL});
    memory_use_free(&use);
    return json;
}

static json_t *operation_json(const struct io_figures *figures)
{
    return JSON_OF({"calls", json_figure((double)figures->calls)},
                   {"bytes", json_figure(figures->bytes)},
                   {"bandwidth", json_figure(io_mean_bandwidth(figures))});
}

static json_t *operations_json(const struct io_figures *operations)
{
    return JSON_OF({"read", operation_json(&operations[IO_READ])},
                   {"write", operation_json(&operations[IO_WRITE])});
}

static json_t *io_entry_json(const struct io_entry *entry)
{
    return JSON_ADD(operations_json(entry->operations), {"file", json_text(entry->file)},
                    {"path", json_text(entry->path)}, {"seconds", json_figure(entry->seconds)});
}

static json_t *io_json(struct page *page, const struct page_scope *scope)
{
    struct io_use use = io_use_of(page->run, &scope->threads);
    json_t *json = !use.files.count
                       ? NULL
                       : JSON_OF({"total", operations_json(use.total)},
                                 {"files", JSON_TABLE(file, use.files, use.files.count,
                                                      scope->most_rows, io_entry_json(file))},
                                 {"paths", JSON_TABLE(path, use.paths, use.paths.count,
                                                      scope->most_rows, io_entry_json(path))});
    if (scope->is_all && use.has_estimated_times)
        page_note(page, "io", copy_text(IO_ESTIMATE_NOTE));
    io_use_free(&use);
    return json;
}

static json_t *event_json(const struct run *run, const struct profile *profile,
                          const struct event *event)
{
    return JSON_OF(
        {"region", json_integer(event->region)},
        {"path",
         event->context == NONE ? NULL : json_text_taken(path_text(run, profile, event->context))},
        {"count", json_figure((double)event->count)}, {"min", json_figure(event->min)},
        {"mean", json_figure(event_mean(event))}, {"max", json_figure(event->max)},
        {"deviation", json_figure(event_deviation(event))}, {"sum", json_figure(event->sum)});
}

static int by_count(const void *left, const void *right)
{
    return COMPARE(((const struct event *)right)->count, ((const struct event *)left)->count);
}

static json_t *events_json(struct page *page, const struct page_scope *scope)
{
    struct profile own = {0};
    const struct profile *profile = scope->is_all ? &page->merged : &own;
    if (!scope->is_all)
        profile_load(&own, page->run, scope->threads.items[0]);
    LIST_OF(struct event) totals = {0}, contexts = {0};
    FOR_EACH (event, profile->event_totals)
        APPEND(totals, *event)->context = NONE;
    FOR_EACH (event, profile->events)
        if (event->context != NONE)
            APPEND(contexts, *event);
    SORT(totals, by_count);
    SORT(contexts, by_count);
    json_t *json =
        !totals.count
            ? NULL
            : JSON_OF({"totals", JSON_TABLE(event, totals, totals.count, scope->most_rows,
                                            event_json(page->run, profile, event))},
                      {"contexts", JSON_TABLE(event, contexts, contexts.count, scope->most_rows,
                                              event_json(page->run, profile, event))});
    free(totals.items);
    free(contexts.items);
    profile_free(&own);
    return json;
}

static json_t *gather_memory(struct page *page)
{
    return page_by_scope(page, memory_json);
}

static json_t *gather_io(struct page *page)
{
    return page_by_scope(page, io_json);
}

static json_t *gather_events(struct page *page)
{
    return page_by_scope(page, events_json);
}

static const struct page_section memory_section = {"memory", gather_memory};
static const struct page_section io_section = {"io", gather_io};
static const struct page_section events_section = {"events", gather_events};
REGISTER(page_section, memory_section);
REGISTER(page_section, io_section);
REGISTER(page_section, events_section);
