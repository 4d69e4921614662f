#include "analysis/summary/summary.h"

#include "analysis/html/page.h"

static json_t *gather_summary(struct page *page)
{
    struct summary summary = summary_of(page->run);
    json_t *labels = must(json_array());
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++)
        json_array_append_new(labels, json_text(bound_label(bound)));
    json_t *json = JSON_ADD(summary_json(&summary), {"share_labels", labels});
    summary_free(&summary);
    return json;
}

static const struct page_section summary_section = {"summary", gather_summary};
REGISTER(page_section, summary_section);
