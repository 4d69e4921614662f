/* The data of the report's view of loops, analysis/html/views/loops.js. */
#include <string.h>
#include <unistd.h>

#include "analysis/html/page.h"
#include "analysis/loops/partner.h"
#include "analysis/loops/present.h"
#include "analysis/loops/saved_ceilings.h"

enum {
    MOST_LOOPS = 200
};

/* With none saved, they are measured if this is the machine that the program ran on. */
static bool find_ceilings(struct ceilings *ceilings, const struct loop_report *report)
{
    char *directory = directory_of_run(report->run), host[sizeof ceilings->host] = "";
    gethostname(host, sizeof host - 1);
    bool found = load_ceilings(ceilings, directory);
    if (!found && !strcmp(host, run_fact(report->run, "host")) &&
        (found = measure_ceilings(ceilings, 1)))
        save_ceilings(ceilings, directory);
    free(directory);
    return found;
}

static void omit_references(json_t *data)
{
    size_t i, k;
    json_t *loop, *inner;
    json_array_foreach (json_object_get(data, "loops"), i, loop)
        json_array_foreach (json_object_get(loop, "nest"), k, inner)
            json_array_clear(json_object_get(inner, "accesses"));
}

static json_t *gather(struct page *page)
{
    struct loop_report report = loop_report_of(page->run, NULL, NULL);
    json_t *data = NULL;
    if (report.loops.count) {
        struct ceilings ceilings;
        bool is_placeable = report.counted && report.has_times;
        bool has_ceilings = is_placeable && find_ceilings(&ceilings, &report);
        struct json_document document = json_begin(NULL);
        put_loop_report(&document, &report, has_ceilings ? &ceilings : NULL, MOST_LOOPS);
        data = json_end(&document);
        FOR_EACH (loop, FIRST_OF(report.loops, MOST_LOOPS))
            page_name_region(page, report.run == page->run ? loop->figures.region : NONE);
        if (is_placeable && !has_ceilings)
            page_note(page, "loops",
                      copy_text("For the roofline, run 'prof roofline' on a compute node first."));
        if (report.loops.count > MOST_LOOPS)
            page_note(page, "loops",
                      format_text("The %d hottest of %zu loops are shown.", MOST_LOOPS,
                                  report.loops.count));
        if (page->request->omits_source)
            omit_references(data);
    }
    loop_report_free(&report);
    return data;
}

static const struct page_section loops_section = {"loops", .gather = gather};
REGISTER(page_section, loops_section);
