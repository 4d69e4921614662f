

#include "analysis/html/page.h"
#include "analysis/summary/json.h"

static json_t *gather_summary(struct page *page)
{
    struct summary summary = summary_of(&page->all.survey);
    FOR_EACH (each, summary.hot_spots) {
        page_name_region(page, each->spot.region);
        page_name_region(page, each->user);
    }
    FOR_EACH (finding, summary.findings) {
        page_name_region(page, finding->routine);
        page_name_region(page, finding->region);
    }
    json_t *labels = must(json_array());
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++)
        json_array_append_new(labels, json_text(bound_label(bound)));
    json_t *json = JSON_ADD(summary_json(&summary), {"share_labels", labels});
    summary_free(&summary);
    return json;
}

static const struct page_section summary_section = {"summary", .gather = gather_summary};
REGISTER(page_section, summary_section);
