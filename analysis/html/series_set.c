#include "analysis/html/series_set.h"

#include "analysis/analyses/sleepers.h"
#include "analysis/commands/comparing.h"
#include "analysis/readers/open.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"

static struct page_series new_series(const struct page *page, size_t scope, size_t metric)
{
    const struct page_request *request = page->request;
    struct series all = {.capacity = request->paths.count,
                         .metric = page->run->metrics.items[metric].name,
                         .has_paths = true,
                         .scope = {.kind = scope < WHOLE_RUN_SCOPES ? scope : SERIES_THREAD}};
    if (scope >= WHOLE_RUN_SCOPES) {
        const struct thread *thread = page->detailed.items[scope - WHOLE_RUN_SCOPES];
        all.scope.rank = thread->process->rank;
        all.scope.thread = thread->number;
    }
    struct page_series series = {.all = all};
    if (!request->before_count && all.capacity > 2) {
        series.ends = all;
        series.ends.capacity = 2;
        series.all.has_paths = false;
    }
    return series;
}

static void add_run(struct page_series *series, struct run *run, bool is_end)
{
    series->is_lacking |= run_find_metric(run, series->all.metric) == NONE;
    if (series->is_lacking)
        return;
    series_add(&series->all, run);
    if (is_end && series->ends.capacity)
        series_add(&series->ends, run);
    /* Outside a job, or after a fork, several processes have a thread of one number. */
    series->is_lacking = series->all.scope.kind == SERIES_THREAD &&
                         series->all.runs.items[series->all.runs.count - 1].threads != 1;
}

static bool is_named_earlier(const path_list *paths, size_t position)
{
    for (size_t i = 0; i < position; i++)
        if (!strcmp(paths->items[i], paths->items[position]))
            return true;
    return false;
}

/* Opening a run warns of its damage, so the page's own is not opened again. */
static void read_run(struct series_set *set, const struct page *page, size_t position)
{
    const path_list *paths = &page->request->paths;
    const char *path = paths->items[position];
    bool is_repeat = is_named_earlier(paths, position);
    struct run *run = !strcmp(path, paths->items[paths->count - 1]) ? page->run
                      : is_repeat                                   ? must(run_read(path))
                                                                    : run_open(path);
    if (run != page->run) {
        struct index sleepers = remove_sleepers(run);
        index_free(&sleepers);
    }
    for (size_t i = 0; i < set->count; i++)
        add_run(&set->items[i], run, !position || position == paths->count - 1);
    while (set->usual->is_lacking)
        if (++set->usual == set->items + page->run->metrics.count)
            fail("%s did not measure %s", path, set->usual[-1].all.metric);
    if (!is_repeat)
        warn_unless_whole(&set->usual->all.runs.items[position]);
    if (run != page->run)
        (is_repeat ? run_free : run_close)(run);
}

struct series_set series_set_read(const struct page *page)
{
    size_t metrics = page->run->metrics.count;
    struct series_set set = {.count = (WHOLE_RUN_SCOPES + page->detailed.count) * metrics};
    set.usual = set.items = NEW_ARRAY(struct page_series, set.count);
    for (size_t i = 0; i < set.count; i++)
        set.items[i] = new_series(page, i / metrics, i % metrics);
    for (size_t position = 0; position < page->request->paths.count; position++)
        read_run(&set, page, position);
    return set;
}

void series_set_free(struct series_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        series_free(&set->items[i].all);
        series_free(&set->items[i].ends);
    }
    free(set->items);
}
