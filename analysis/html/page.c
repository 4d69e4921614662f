/* Opens the run, chooses the threads to keep in full, and gathers every section. */
#include "analysis/html/page.h"

#include <math.h>

#include "analysis/analyses/naming.h"
#include "analysis/analyses/sleepers.h"
#include "analysis/html/routine_choice.h"
#include "analysis/model/labels.h"
#include "analysis/readers/open.h"
#include "analysis/support/text.h"
#include "analysis/tables/analysis.h"
#include "analysis/tables/json.h"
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

void page_name_region(struct page *page, uint32_t region)
{
    if (region == NONE)
        return;
    while (page->is_named.count <= region)
        APPEND(page->is_named, false);
    page->is_named.items[region] = true;
}

json_t *page_region(struct page *page, uint32_t region)
{
    page_name_region(page, region);
    return region == NONE ? json_null() : json_integer(region);
}

static json_t *page_region_json(const struct run *run, uint32_t number)
{
    const struct region *region = &run->regions.items[number];
    const char *name = name_before_place(run, number);
    json_t *json =
        JSON_ADD(region_json(region), {"file", json_text(relative_to_run(run, region->file))},
                 {"last_line", json_figure(region->last_line)});
    return name == region->name ? json : JSON_ADD(json, {"name_before_place", json_text(name)});
}

static json_t *regions_json(const struct page *page)
{
    const struct run *run = page->run;
    bool keeps_all = run->regions.count <= most_profile_rows(run->metrics.count);
    json_t *regions = must(json_array());
    for (size_t i = 0; i < run->regions.count; i++) {
        bool is_kept = keeps_all || (i < page->is_named.count && page->is_named.items[i]);
        json_array_append_new(regions, is_kept ? page_region_json(run, (uint32_t)i) : json_null());
    }
    return regions;
}

static void survey_detailed(struct page *page)
{
    size_t count = page->detailed.count, share = 1 + ROWS_FOR_THREADS / (count ? count : 1);
    size_t rows = share < ROWS_FOR_ALL ? share : ROWS_FOR_ALL;
    page->of_threads = NEW_ARRAY(struct page_scope, count);
    page->of_processes = NEW_ARRAY(struct page_scope, count);
    for (size_t i = 0; i < count; i++) {
        const struct process *process = page->detailed.items[i]->process;
        thread_list own = {page->detailed.items + i, 1, 0};
        thread_list its_process = {page->all.survey.threads.items + process->first_thread,
                                   process->thread_count, 0};
        page->of_threads[i] =
            (struct page_scope){survey_of(page->run, own, SURVEY_ALL), false, rows};
        if (process->thread_count > 1 && (!i || page->detailed.items[i - 1]->process != process))
            page->of_processes[i] =
                (struct page_scope){survey_of(page->run, its_process, SURVEY_ALL), false, rows};
    }
}

/* `gather` gets `context` as it is. */
static json_t *by_scope(struct page *page, bool is_by_process, const void *context,
                        json_t *(*gather)(struct page *page, const struct page_scope *scope,
                                          const void *context))
{
    json_t *all = gather(page, &page->all, context);
    if (!all)
        return NULL;
    json_t *scopes = must(json_array()), *own = NULL;
    json_array_append_new(scopes, all);
    for (size_t i = 0; i < page->detailed.count; i++) {
        if (!is_by_process || page->detailed.items[i]->process->thread_count == 1)
            own = gather(page, &page->of_threads[i], context);
        else
            own = page->of_processes[i].survey.run ? gather(page, &page->of_processes[i], context)
                                                   : json_incref(own);
        json_array_append_new(scopes, own ? own : json_null());
    }
    return scopes;
}

static json_t *gather_section(struct page *page, const struct page_scope *scope, const void *gather)
{
    return (*(scope_gatherer *const *)gather)(page, scope);
}

json_t *page_by_scope(struct page *page, scope_gatherer *gather)
{
    return by_scope(page, false, &gather, gather_section);
}

json_t *page_by_process(struct page *page, scope_gatherer *gather)
{
    return by_scope(page, true, &gather, gather_section);
}

static json_t *region_in_table(void *page, uint32_t region)
{
    return page_region(page, region);
}

/* An array with its result for each metric that it follows; NULL if it has no table to show. */
static json_t *gather_analysis(struct page *page, const struct page_scope *scope,
                               const void *context)
{
    const struct analysis *analysis = context;
    size_t metrics = analysis->follows_metric ? page->run->metrics.count : 1;
    struct json_style style = {scope->is_all ? scope->most_rows : 1 + scope->most_rows / metrics,
                               region_in_table, page};
    json_t *results = NULL;
    for (size_t metric = 0; metric < metrics && (results || !metric); metric++) {
        struct result result = {0};
        analysis->answer(&(struct question){&scope->survey, metric, NULL}, &result);
        if (results || result.tables.count)
            json_array_append_new(results = results ?: must(json_array()),
                                  result_json(&result, &scope->survey, style));
        result_free(&result);
    }
    return results;
}

/* The pass after the survey, for all that needs its totals first. */
static void compare_threads(struct page *page)
{
    visitor_list visitors = {0};
    size_t yardsticks = 2 * page->run->metrics.count;
    for (size_t i = 0; i < yardsticks; i++)
        APPEND(visitors, outliers_begin(&page->all.survey, (struct yardstick){i / 2, i % 2}));
    FOR_EACH_REGISTERED (page_section, section)
        if (section->prepare)
            APPEND(visitors, section->prepare(page));
    visit_threads(page->run, &page->all.survey.threads, visitors.items, visitors.count);
    page->outliers = NEW_ARRAY(struct outliers, yardsticks);
    for (size_t i = 0; i < yardsticks; i++)
        page->outliers[i] = outliers_finish(visitors.items[i], USUAL_TOLERANCE);
    free(visitors.items);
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
    size_t room = DETAIL_FIGURES / (1 + profile_figure_count(&page->all.survey.merged));
    room = room < FEWEST_DETAILED ? FEWEST_DETAILED : room > MOST_DETAILED ? MOST_DETAILED : room;
    struct choice choice = {run, NEW_ARRAY(bool, count), 0, room};
    choose_requested(&choice, page->request);
    choose(&choice, run->threads.items);
    FOR_EACH (outlier, FIRST_OF(page->outliers->outliers, room / 2))
        choose(&choice, outlier->thread);
    FOR_EACH (class, page->outliers->classes)
        choose(&choice, class->exemplar);
    const struct region_total **hottest = totals_by_exclusive(&page->all.survey.totals, 0);
    for (size_t i = 0; i < page->all.survey.totals.regions.count && i < HOLDERS; i++)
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
        {"measured", json_figure((double)page->all.survey.totals.thread_count)},
        {"detailed", JSON_EACH(thread, page->detailed, thread_index_json(run, *thread))});
}

static json_t *metric_json(const struct page *page, size_t metric)
{
    const struct metric *named = &page->run->metrics.items[metric];
    return JSON_OF({"name", json_text(named->name)}, {"is_time", json_boolean(named->is_time)},
                   {"threads", json_figure((double)page->all.survey.totals.threads_with[metric])});
}

static void page_free(struct page *page)
{
    for (size_t i = 0; i < page->detailed.count; i++) {
        survey_free(&page->of_threads[i].survey);
        if (page->of_processes[i].survey.run)
            survey_free(&page->of_processes[i].survey);
    }
    for (size_t i = 0; page->outliers && i < 2 * page->run->metrics.count; i++)
        outliers_free(&page->outliers[i]);
    survey_free(&page->all.survey);
    index_free(&page->sleepers);
    void *lists[] = {page->outliers,       page->of_threads,     page->of_processes,
                     page->detailed.items, page->is_named.items, page->all.survey.threads.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
}

json_t *page_data(const struct page_request *request)
{
    struct run *run = run_open(request->paths.items[request->paths.count - 1]);
    struct page page = {request, run, .notes = must(json_array()),
                        .sleepers = remove_sleepers(run)};
    if (page.sleepers.count)
        page_note(&page, "routines",
                  format_text("Left out of this report: %s library thread%s that only slept.",
                              with_commas((double)page.sleepers.count).text,
                              plural((double)page.sleepers.count)));
    page.all =
        (struct page_scope){survey_of(run, all_threads(run), SURVEY_ALL), true, ROWS_FOR_ALL};
    if (run->threads.count > 1) {
        compare_threads(&page);
        choose_detailed(&page);
        survey_detailed(&page);
    }
    json_t *data = must(json_object());
    FOR_EACH_REGISTERED (page_section, section)
        JSON_ADD(data, {section->key, section->gather(&page)});
    FOR_EACH_REGISTERED (analysis, analysis)
        if (!analysis->value)
            JSON_ADD(data, {analysis->name,
                            by_scope(&page, analysis->is_by_process, analysis, gather_analysis)});
    /* Last, since the sections name regions, and reading a trace adds some. */
    JSON_ADD(data, {"run", run_json(run)}, {"facts", facts_json(run->processes.items)},
             {"start", json_figure(floor(run->processes.items->start))},
             {"regions", regions_json(&page)},
             {"metrics", JSON_BY_METRIC(metric, run, metric_json(&page, metric))},
             {"threads", threads_json(&page)}, {"notes", page.notes});
    page_free(&page);
    run_close(run);
    return data;
}
