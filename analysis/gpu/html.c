/* The data of the report's view of the GPU, analysis/html/views/gpu.js. */
#include "analysis/gpu/json.h"
#include "analysis/html/page.h"

enum {
    MOST_ROWS = 500
};

static json_t *use_json(const struct run *run, const struct gpu_use *use, size_t most)
{
    struct json_document document = json_begin(NULL);
    put_gpu_use(&document, run, use, most);
    if (use->devices.count > most || use->works.count > most || use->paths.count > most ||
        use->calls.count > most)
        JSON_PUT(&document, {"cut_at", json_figure((double)most)});
    json_t *json = json_end(&document);
    json_object_del(json, "streams"); /* the view has them among the paths */
    return json;
}

static json_t *scope_json(struct page *page, const struct page_scope *scope)
{
    struct gpu_use use = gpu_use_of(page->run, &scope->survey.threads);
    size_t most = scope->most_rows < MOST_ROWS ? scope->most_rows : MOST_ROWS;
    json_t *json = use.process_count ? use_json(page->run, &use, most) : NULL;
    gpu_use_free(&use);
    return json;
}

static json_t *gather(struct page *page)
{
    return page_by_process(page, scope_json);
}

static const struct page_section gpu_section = {"gpu", .gather = gather};
REGISTER(page_section, gpu_section);
