#include "analysis/html/regions.h"

#include <string.h>

#include "analysis/html/routine_choice.h"
#include "analysis/json/model.h"

static void mark_used(bool *is_used, size_t count, json_t *value, bool holds_regions)
{
    const char *name;
    json_t *part;
    if (json_is_object(value)) {
        json_object_foreach (value, name, part)
            mark_used(is_used, count, part,
                      !strcmp(name, "region") || !strcmp(name, "caller") || !strcmp(name, "id"));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++)
            mark_used(is_used, count, json_array_get(value, i), holds_regions);
    } else if (holds_regions && json_is_integer(value) &&
               (size_t)json_integer_value(value) < count) {
        is_used[json_integer_value(value)] = true;
    }
}

static json_t *page_region_json(const struct run *run, const struct region *region)
{
    return JSON_ADD(region_json(region), {"file", json_text(relative_to_run(run, region->file))},
                    {"last_line", json_figure(region->last_line)});
}

json_t *regions_json(const struct run *run, json_t *data)
{
    bool *is_used = NEW_ARRAY(bool, run->regions.count);
    if (run->regions.count > most_profile_rows(run->metrics.count))
        mark_used(is_used, run->regions.count, data, false);
    else
        memset(is_used, true, run->regions.count);
    json_t *regions = JSON_EACH(region, run->regions,
                                is_used[region - run->regions.items] ? page_region_json(run, region)
                                                                     : json_null());
    free(is_used);
    return regions;
}
