/* The page's view of the waits. */
#include "analysis/html/page.h"
#include "analysis/tables/json.h"
#include "analysis/waits/tables.h"
#include "analysis/waits/waits.h"

enum {
    MOST_ROWS = 200
};

static json_t *region_in_table(void *page, uint32_t region)
{
    return page_region(page, region);
}

/* As an analysis's results are: by scope and then by metric, of which this has one each. */
static json_t *gather_waits(struct page *page)
{
    const struct waits *waits = waits_of(page->run, FROM_TRACE, (struct crew){0});
    if (!(waits->waiting > 0))
        return NULL;
    struct result result = waits_result(page->run, waits, false);
    json_t *json = result_json(&result, &page->all.survey,
                               (struct json_style){MOST_ROWS, region_in_table, page});
    result_free(&result);
    return json_pack("[[o]]", json);
}

static const struct page_section waits_section = {"waits", .gather = gather_waits};
REGISTER(page_section, waits_section);
