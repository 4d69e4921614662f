/* Opens the run, chooses the threads to keep in full, and gathers every section. */
#include "analysis/html/page.h"

#include <math.h>

#include "analysis/analyses/merge.h"
#include "analysis/analyses/naming.h"
#include "analysis/analyses/sleepers.h"
#include "analysis/html/regions.h"
#include "analysis/readers/open.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"

enum {
    DETAIL_FIGURES = 1000000, /* in all the detailed threads together */
    MOST_DETAILED = 256,
    FEWEST_DETAILED = 2,
    ROWS_FOR_ALL = 1000,
    ROWS_FOR_THREADS = 10000, /* together */
    HOLDERS = 8               /* the routines whose slowest thread is kept */
};

void page_note(struct page *page, const char *view, char *sentence)
{
    json_array_append_new(page->notes,
                          JSON_OF({"view", json_text(view)}, {"text", json_text_taken(sentence)}));
}

const char *page_noun(const struct page *page)
{
    const struct run *run = page->run;
    return run->ranks && run->threads.count == run->processes.count ? "ranks" : "threads";
}

json_t *thread_index_json(const struct run *run, const struct thread *thread)
{
    return thread ? json_integer(thread - run->threads.items) : json_null();
}

json_t *region_id_json(uint32_t region)
{
    return region == NONE ? json_null() : json_integer(region);
}

static json_t *by_scope(struct page *page, bool is_by_process,
                        json_t *(*gather)(struct page *page, const struct page_scope *scope))
{
    json_t *all = gather(page, &(struct page_scope){page->threads, true, ROWS_FOR_ALL});
    if (!all)
        return NULL;
    json_t *scopes = must(json_array()), *own = NULL;
    json_array_append_new(scopes, all);
    size_t share = 1 + ROWS_FOR_THREADS / (page->detailed.count ? page->detailed.count : 1);
    const struct process *previous = NULL;
    FOR_EACH (thread, page->detailed) {
        const struct process *process = (*thread)->process;
        thread_list threads = {thread, 1, 0};
        if (is_by_process)
            threads = (thread_list){page->threads.items + process->first_thread,
                                    process->thread_count, 0};
        own = is_by_process && process == previous
                  ? json_incref(own)
                  : gather(page, &(struct page_scope){threads, false,
                                                      share < ROWS_FOR_ALL ? share : ROWS_FOR_ALL});
        json_array_append_new(scopes, own ? own : json_null());
        previous = process;
    }
    return scopes;
}

json_t *page_by_scope(struct page *page,
                      json_t *(*gather)(struct page *page, const struct page_scope *scope))
{
    return by_scope(page, false, gather);
}

json_t *page_by_process(struct page *page,
                        json_t *(*gather)(struct page *page, const struct page_scope *scope))
{
    return by_scope(page, true, gather);
}

struct choice {
    const struct run *run;
    bool *is_chosen;
    size_t count, room;
};

static void choose(struct choice *choice, const struct thread *thread)
{
    if (!thread || choice->count >= choice->room)
        return;
    bool *is_chosen = &choice->is_chosen[thread - choice->run->threads.items];
    choice->count += !*is_chosen;
    *is_chosen = true;
}

static void choose_requested(struct choice *choice, const struct page_request *request)
{
    FOR_EACH (rank, request->ranks) {
        bool is_found = false;
        FOR_EACH (thread, choice->run->threads) {
            if (process_node(thread->process) != *rank)
                continue;
            is_found = true;
            choice->room++;
            choose(choice, thread);
        }
        if (!is_found)
            fail("%s has no rank %d", choice->run->path, *rank);
    }
}

/* First those that a reader will ask about, then an even spread. */
static void choose_detailed(struct page *page)
{
    const struct run *run = page->run;
    size_t count = run->threads.count;
    if (count < 2)
        return;
    size_t room = DETAIL_FIGURES / (1 + profile_figure_count(&page->merged));
    room = room < FEWEST_DETAILED ? FEWEST_DETAILED : room > MOST_DETAILED ? MOST_DETAILED : room;
    struct choice choice = {run, NEW_ARRAY(bool, count), 0, room};
    choose_requested(&choice, page->request);
    choose(&choice, run->threads.items);
    FOR_EACH (outlier, FIRST_OF(page->outliers.outliers, room / 2))
        choose(&choice, outlier->thread);
    FOR_EACH (class, page->outliers.classes)
        choose(&choice, class->exemplar);
    const struct region_total **hottest = totals_by_exclusive(&page->totals, 0);
    for (size_t i = 0; i < page->totals.regions.count && i < HOLDERS; i++)
        choose(&choice, hottest[i]->metrics[0].exclusive.holder);
    free(hottest);
    size_t step = count <= choice.room ? 1 : group_size(count, choice.room - choice.count);
    for (size_t i = 0; i < count; i += step)
        choose(&choice, &run->threads.items[i]);

    for (size_t i = 0; i < count; i++)
        if (choice.is_chosen[i])
            APPEND(page->detailed, &run->threads.items[i]);
    free(choice.is_chosen);
    if (choice.count < count)
        page_note(page, "routines",
                  format_text("Means, sums and spreads cover all %s %s, and %s can be shown "
                              "alone: outliers, one of each class and an even spread. "
                              "prof html --rank N adds another.",
                              with_commas((double)count).text, page_noun(page),
                              with_commas((double)choice.count).text));
}

static json_t *threads_json(const struct page *page)
{
    const struct run *run = page->run;
    return JSON_OF(
        {"name", JSON_EACH(thread, run->threads, json_text_taken(thread_name(run, thread)))},
        {"rank", JSON_COLUMN(thread, run->threads, process_node(thread->process))},
        {"host", JSON_EACH(thread, run->threads, json_text(process_fact(thread->process, "host")))},
        {"noun", json_text(page_noun(page))},
        {"measured", json_figure((double)page->totals.thread_count)},
        {"detailed", JSON_EACH(thread, page->detailed, thread_index_json(run, *thread))});
}

static json_t *metric_json(const struct page *page, size_t metric)
{
    const struct metric *named = &page->run->metrics.items[metric];
    return JSON_OF({"name", json_text(named->name)}, {"is_time", json_boolean(named->is_time)},
                   {"threads", json_figure((double)page->totals.threads_with[metric])});
}

json_t *page_data(const struct page_request *request)
{
    struct run *run = run_open(request->paths.items[request->paths.count - 1]);
    struct index sleepers = remove_sleepers(run);
    struct page page = {request, run, all_threads(run), .notes = must(json_array()),
                        .sleepers = sleepers};
    if (sleepers.count)
        page_note(&page, "routines",
                  format_text("Left out of this report: %s library thread%s that only slept.",
                              with_commas((double)sleepers.count).text,
                              plural((double)sleepers.count)));
    page.totals = totals_of(run, &page.threads);
    page.merged = merge_threads(run, &page.threads);
    if (run->threads.count > 1)
        page.outliers = outliers_of(run, USUAL_TOLERANCE);
    choose_detailed(&page);

    json_t *data = must(json_object());
    FOR_EACH_REGISTERED (page_section, section)
        JSON_ADD(data, {section->key, section->gather(&page)});
    /* Last, since reading a trace adds regions. */
    JSON_ADD(data, {"run", run_json(run)}, {"facts", facts_json(run->processes.items)},
             {"start", json_figure(floor(run->processes.items->start))},
             {"regions", regions_json(run, data)},
             {"metrics", JSON_BY_METRIC(metric, run, metric_json(&page, metric))},
             {"threads", threads_json(&page)}, {"notes", page.notes});

    index_free(&sleepers);
    outliers_free(&page.outliers);
    profile_free(&page.merged);
    totals_free(&page.totals);
    free(page.detailed.items);
    free(page.threads.items);
    run_close(run);
    return data;
}
