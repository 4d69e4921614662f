/* Any analysis's result as JSON: for programs, and as the page's data. */
#pragma once

#include "analysis/analyses/survey.h"
#include "analysis/json/values.h"
#include "analysis/tables/table.h"

struct json_style {
    size_t row_limit; /* a longer table keeps the largest rows of each of its columns */
    /* If set, a region is given by what this returns, and a path as an array of those. */
    json_t *(*region)(void *context, uint32_t region);
    void *context;
};

json_t *result_json(const struct result *result, const struct survey *survey,
                    struct json_style style);

/* By key: {label, value, unit, text, detail} */
json_t *named_figures_json(const struct result *result);
