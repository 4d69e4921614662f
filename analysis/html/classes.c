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

static json_t *found_json(const struct run *run, const struct outliers *found)
{
    struct outliers listed = *found;
    listed.outliers = FIRST_OF(found->outliers, MOST_OUTLIERS / (2 * run->metrics.count));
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

static json_t *measured_json(struct page *page, struct yardstick yardstick)
{
    if (!yardstick.metric && !yardstick.is_inclusive)
        return found_json(page->run, &page->outliers);
    struct outliers found = outliers_by(page->run, USUAL_TOLERANCE, yardstick);
    json_t *json = found_json(page->run, &found);
    outliers_free(&found);
    return json;
}

static json_t *gather_classes(struct page *page)
{
    if (!page->outliers.classes.count)
        return NULL;
    return JSON_BY_METRIC(m, page->run,
                          JSON_OF({"exclusive", measured_json(page, (struct yardstick){m, false})},
                                  {"inclusive", measured_json(page, (struct yardstick){m, true})}));
}

static const struct page_section classes_section = {"classes", gather_classes};
REGISTER(page_section, classes_section);
