/* The data of the HTML report. Each registered analysis has a member in it. For data that is no
   table, a file adds a member with REGISTER(page_section, ...). A script in views/ presents it. */
#pragma once

#include "analysis/analyses/outliers.h"
#include "analysis/json/model.h"
#include "analysis/readers/locate.h"
#include "analysis/support/registry.h"

struct page_request {
    path_list paths;     /* the last is the run that the page is about */
    size_t before_count; /* the runs before the divider of a diff; 0 without one */
    bool omits_source, is_weak;
    LIST_OF(int) ranks; /* to keep in full, however large the run */
};

/* What a section is gathered over: all threads, one, or those of one process. */
struct page_scope {
    struct survey survey;
    bool is_all;
    size_t most_rows; /* in a table, so that the page's size does not grow with the threads */
};

struct page {
    const struct page_request *request;
    struct run *run;
    struct page_scope all;
    struct outliers *outliers; /* by metric, exclusive and then inclusive; NULL for one thread */
    thread_list detailed;      /* those that the reader can switch to, in the run's order */
    struct page_scope *of_threads, *of_processes; /* for each of those; the latter where needed */
    json_t *notes;
    struct index sleepers;  /* the threads that were taken out of the run */
    LIST_OF(bool) is_named; /* by region */
};

struct page_section {
    const char *key;
    json_t *(*gather)(struct page *page); /* NULL if the run has nothing for it */
    /* If set, what it returns sees every thread after the survey, and before `gather`. Not for one
     * thread. */
    struct visitor (*prepare)(struct page *page);
};
DECLARE_REGISTRY(page_section);

json_t *page_data(const struct page_request *request);

/* Says at the top of a view what was merged or left out. Takes over the sentence. */
void page_note(struct page *page, const char *view, char *sentence);

/* "ranks" where each thread is one, or else "threads". */
const char *page_noun(const struct page *page);

typedef json_t *scope_gatherer(struct page *page, const struct page_scope *scope);

/* An array: the value for all threads, then one for each detailed thread. NULL if the first is. */
json_t *page_by_scope(struct page *page, scope_gatherer *gather);

/* The same where figures belong to a process: a thread's scope is all the threads of its process.
 */
json_t *page_by_process(struct page *page, scope_gatherer *gather);

/* The page knows a thread by its position in the run; null for NULL. */
json_t *thread_index_json(const struct run *run, const struct thread *thread);

/* And a region by its number, which is null for NONE. Of a large run's regions, the page has only
   those that were passed to this. */
json_t *page_region(struct page *page, uint32_t region);
void page_name_region(struct page *page, uint32_t region); /* where its number is given otherwise */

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

/* An array of one region from each item. */
#define JSON_REGIONS(page, item, list, region) JSON_EACH(item, list, page_region(page, region))

/* An array with `value` for each of the run's metrics. */
#define JSON_BY_METRIC(metric, run, value)                                   \
    ({                                                                       \
        json_t *metric##_array = must(json_array());                         \
        for (size_t metric = 0; (metric) < (run)->metrics.count; (metric)++) \
            json_array_append_new(metric##_array, value);                    \
        metric##_array;                                                      \
    })
