/* The data of the HTML report. A file adds a member to it with REGISTER(page_section, ...), and a
   script in views/ presents that member. doc/report.md shows how. */
#pragma once

#include "analysis/analyses/outliers.h"
#include "analysis/analyses/totals.h"
#include "analysis/json/model.h"
#include "analysis/readers/locate.h"
#include "analysis/support/registry.h"

struct page_request {
    path_list paths;     /* the last is the run that the page is about */
    size_t before_count; /* the runs before the divider of a diff; 0 without one */
    bool omits_source, is_weak;
    LIST_OF(int) ranks; /* to keep in full, however large the run */
};

struct page {
    const struct page_request *request;
    struct run *run;
    thread_list threads; /* all of them */
    struct totals totals;
    struct profile merged;
    struct outliers outliers;
    thread_list detailed; /* those that the reader can switch to, in the run's order */
    json_t *notes;
    struct index sleepers; /* the threads that were taken out of the run */
};

struct page_section {
    const char *key;
    json_t *(*gather)(struct page *page); /* NULL if the run has nothing for it */
};
DECLARE_REGISTRY(page_section);

json_t *page_data(const struct page_request *request);

/* Says at the top of a view what was merged or left out. Takes over the sentence. */
void page_note(struct page *page, const char *view, char *sentence);

/* "ranks" where each thread is one, or else "threads". */
const char *page_noun(const struct page *page);

/* What a section is gathered over: all threads, or one. */
struct page_scope {
    thread_list threads;
    bool is_all;
    size_t most_rows; /* in a table, so that the page's size does not grow with the threads */
};

/* An array: the value for all threads, then one for each detailed thread. NULL if the first is. */
json_t *page_by_scope(struct page *page,
                      json_t *(*gather)(struct page *page, const struct page_scope *scope));

/* The same where figures belong to a process: a thread's scope is all the threads of its process.
 */
json_t *page_by_process(struct page *page,
                        json_t *(*gather)(struct page *page, const struct page_scope *scope));

/* The figures that one profile adds to the page. */
size_t profile_figure_count(const struct profile *profile);

/* The page knows a thread by its position in the run; null for NULL. */
json_t *thread_index_json(const struct run *run, const struct thread *thread);

/* And a region by its number; null for NONE. */
json_t *region_id_json(uint32_t region);

/* The size of the groups that cut `count` things down to `most` or fewer. */
static inline size_t group_size(size_t count, size_t most)
{
    size_t groups = most ? most : 1, size = (count + groups - 1) / groups;
    return size ? size : 1;
}

/* {rows, left_out}: of a list's first `total` items, as many as `most`. */
#define JSON_TABLE(item, list, total, most, value)                             \
    ({                                                                         \
        size_t item##_kept = (total) < (most) ? (total) : (most);              \
        JSON_OF({"rows", JSON_EACH(item, FIRST_OF(list, item##_kept), value)}, \
                {"left_out", json_figure((double)((total)-item##_kept))});     \
    })

/* An array of one figure from each item. */
#define JSON_COLUMN(item, list, figure) JSON_EACH(item, list, json_figure((double)(figure)))

/* An array with `value` for each of the run's metrics. */
#define JSON_BY_METRIC(metric, run, value)                                   \
    ({                                                                       \
        json_t *metric##_array = must(json_array());                         \
        for (size_t metric = 0; (metric) < (run)->metrics.count; (metric)++) \
            json_array_append_new(metric##_array, value);                    \
        metric##_array;                                                      \
    })
