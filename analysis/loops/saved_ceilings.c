#include "analysis/loops/saved_ceilings.h"

#include <math.h>

#define CEILINGS_FILE "%s/.ceilings.json"

json_t *ceilings_json(const struct ceilings *ceilings)
{
    json_t *flops = must(json_object()), *bytes = must(json_object()), *sizes = must(json_object());
    for (unsigned width = 0; width < KERNEL_WIDTHS; width++)
        if (ceilings->flop_rates[width] > 0)
            JSON_ADD(flops, {width_name(width), json_figure(round(ceilings->flop_rates[width]))});
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++) {
        if (ceilings->byte_rates[level] > 0) {
            JSON_ADD(bytes, {level_name(level), json_figure(round(ceilings->byte_rates[level]))});
            JSON_ADD(sizes, {level_name(level), json_figure(ceilings->working_sets[level])});
        }
    }
    return JSON_OF({"host", json_text(ceilings->host)}, {"threads", json_figure(ceilings->threads)},
                   {"flops_per_second", flops}, {"bytes_per_second", bytes},
                   {"working_set_bytes", sizes});
}

static double number_in(const json_t *root, const char *group, const char *name)
{
    return fmax(json_number_value(json_object_get(json_object_get(root, group), name)), 0);
}

bool load_ceilings(struct ceilings *ceilings, const char *directory)
{
    char *path = format_text(CEILINGS_FILE, directory);
    json_t *root = json_load_file(path, 0, NULL);
    const char *host = json_string_value(json_object_get(root, "host"));
    *ceilings = (struct ceilings){
        .threads = (unsigned)json_integer_value(json_object_get(root, "threads"))};
    snprintf(ceilings->host, sizeof ceilings->host, "%s", host ? host : "");
    for (unsigned width = 0; width < KERNEL_WIDTHS; width++)
        ceilings->flop_rates[width] = number_in(root, "flops_per_second", width_name(width));
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++) {
        ceilings->byte_rates[level] = number_in(root, "bytes_per_second", level_name(level));
        ceilings->working_sets[level] = number_in(root, "working_set_bytes", level_name(level));
    }
    json_decref(root);
    free(path);
    return ceilings->flop_rates[0] > 0 && ceilings->byte_rates[LEVEL_L1] > 0 &&
           ceilings->byte_rates[LEVEL_MEMORY] > 0;
}

void save_ceilings(const struct ceilings *ceilings, const char *directory)
{
    char *path = format_text(CEILINGS_FILE, directory);
    json_save(path, ceilings_json(ceilings));
    free(path);
}
