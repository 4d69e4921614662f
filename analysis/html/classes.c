/* The classes that threads fall into, and the outliers, by metric and then by measure. */
#include "analysis/html/page.h"
#include "analysis/json/comparisons.h"

enum {
    MOST_OUTLIERS = 2000 /* listed with their differences, over all metrics */
};

/* The page has the regions' names already, and they may be long. */
static void drop_names(json_t *rows)
{
    size_t i, k;
    json_t *row, *trait;
    json_array_foreach (rows, i, row)
        json_array_foreach (json_object_get(row, "routines"), k, trait) {
            json_object_del(trait, "name");
            json_object_del(trait, "file");
        }
}

/* For each thread: its class, -1 for an outlier, or null if it was not compared. */
static json_t *membership_json(const struct run *run, const struct outliers *found)
{
    json_t *places = JSON_EACH(thread, run->threads, json_null());
    FOR_EACH (class, found->classes)
        FOR_EACH (member, class->members)
            json_array_set_new(places, (size_t)(*member - run->threads.items),
                               json_integer(class - found->classes.items));
    FOR_EACH (outlier, found->outliers)
        json_array_set_new(places, (size_t)(outlier->thread - run->threads.items),
                           json_integer(-1));
    return places;
}

static void name_traits(struct page *page, const struct traits *traits)
{
    for (size_t i = 0; i < traits->count; i++)
        page_name_region(page, traits->items[i].region);
}

static json_t *found_json(struct page *page, const struct outliers *found)
{
    const struct run *run = page->run;
    struct outliers listed = *found;
    listed.outliers = FIRST_OF(found->outliers, MOST_OUTLIERS / (2 * run->metrics.count));
    FOR_EACH (each, listed.classes)
        name_traits(page, &each->traits);
    FOR_EACH (each, listed.outliers)
        name_traits(page, &each->traits);
    json_t *json = outliers_json(run, &listed), *class;
    size_t i;
    json_array_foreach (json_object_get(json, "classes"), i, class)
        json_object_del(class, "members");
    drop_names(json_object_get(json, "classes"));
    drop_names(json_object_get(json, "outliers"));
    return JSON_ADD(
        json, {"class_of", membership_json(run, found)},
        {"left_out", json_figure((double)(found->outliers.count - listed.outliers.count))});
}

static json_t *gather_classes(struct page *page)
{
    if (!page->outliers || !page->outliers->classes.count)
        return NULL;
    return JSON_BY_METRIC(m, page->run,
                          JSON_OF({"exclusive", found_json(page, &page->outliers[2 * m])},
                                  {"inclusive", found_json(page, &page->outliers[2 * m + 1])}));
}

static const struct page_section classes_section = {"classes", .gather = gather_classes};
REGISTER(page_section, classes_section);
