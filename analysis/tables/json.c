#include "analysis/tables/json.h"

#include <math.h>

#include "analysis/json/model.h"
#include "analysis/model/path_text.h"

enum {
    MOST_STEPS = 30 /* of a path that is given as regions, from its end */
};

static json_t *flag_json(unsigned traits, enum column_trait trait)
{
    return traits & trait ? json_true() : NULL;
}

json_t *named_figures_json(const struct result *result)
{
    json_t *figures = must(json_object());
    FOR_EACH (figure, result->figures)
        JSON_ADD(
            figures,
            {figure->key,
             JSON_OF({"label", json_text(figure->label)}, {"value", json_figure(figure->value)},
                     {"unit", json_text(unit_name(figure->unit))},
                     {"text", json_text(figure_text(figure->unit, figure->value).text)},
                     {"detail", json_text(figure->detail)},
                     {"is_sum", flag_json(figure->traits, IS_SUM)})});
    return figures;
}

static json_t *steps_json(const struct profile *profile, uint32_t node, struct json_style style)
{
    json_t *steps = must(json_array());
    do {
        json_array_insert_new(steps, 0,
                              style.region(style.context, profile->nodes.items[node].region));
        node = profile->nodes.items[node].parent;
    } while (node && node != NONE && json_array_size(steps) < MOST_STEPS);
    return steps;
}

static json_t *cell_json(const struct cell *cell, enum unit unit, const struct survey *survey,
                         struct json_style style)
{
    if (unit <= UNIT_TEXT)
        return unit == UNIT_TEXT ? json_text(cell->text) : json_figure(cell->value);
    uint32_t number = (uint32_t)cell->value;
    if (number == NONE)
        return json_null();
    if (unit == UNIT_REGION)
        return style.region ? style.region(style.context, number)
                            : run_region_json(survey->run, number);
    return style.region ? steps_json(&survey->merged, number, style)
                        : json_text_taken(path_text(survey->run, &survey->merged, number));
}

static json_t *row_json(const struct table *table, const struct cell *cell,
                        const struct survey *survey, struct json_style style)
{
    json_t *row = must(json_object()), *marks = NULL;
    FOR_EACH (column, table->columns) {
        JSON_ADD(row, {column->key, cell_json(cell, column->unit, survey, style)});
        if (cell->marks)
            marks = JSON_ADD(marks ?: must(json_object()),
                             {column->key, json_text(cell->marks & MARK_LOWER_BOUND ? "lower bound"
                                                                                    : "estimate")});
        cell++;
    }
    return JSON_ADD(row, {"marks", marks});
}

static int by_falling_value(const void *left, const void *right)
{
    const struct cell *a = *(const struct cell *const *)left,
                      *b = *(const struct cell *const *)right;
    return COMPARE(b->value, a->value) ?: COMPARE(a, b);
}

/* A reader may sort by any column, and must then find its largest rows. Half of the room goes to
   those, in equal parts, and the rest to the first rows. */
static bool *choose_rows(const struct table *table, size_t limit)
{
    size_t rows = row_count(table), width = table->columns.count, kept = 0;
    bool *is_kept = NEW_ARRAY(bool, rows);
    limit = table->is_whole || table->shows_extremes ? rows : limit;
    LIST_OF(const struct cell *) order = {0};
    for (size_t column = 0; column < width && rows > limit; column++) {
        order.count = 0;
        for (size_t row = 0; row < rows && table->columns.items[column].unit < UNIT_RANK; row++)
            if (isfinite(table_row(table, row)[column].value))
                APPEND(order, &table_row(table, row)[column]);
        SORT(order, by_falling_value);
        FOR_EACH (cell, FIRST_OF(order, limit / 2 / width)) {
            size_t row = (size_t)(*cell - table->cells.items) / width;
            kept += !is_kept[row];
            is_kept[row] = true;
        }
    }
    for (size_t row = 0; row < rows && kept < limit; row++) {
        kept += !is_kept[row];
        is_kept[row] = true;
    }
    free(order.items);
    return is_kept;
}

static json_t *table_json(const struct table *table, const struct survey *survey,
                          struct json_style style)
{
    bool *is_kept = choose_rows(table, style.row_limit);
    json_t *rows = must(json_array());
    for (size_t row = 0; row < row_count(table); row++)
        if (is_kept[row])
            json_array_append_new(rows, row_json(table, table_row(table, row), survey, style));
    free(is_kept);
    return JSON_OF(
        {"title", json_text(table->title)}, {"note", json_text(table->note)},
        {"columns",
         JSON_EACH(column, table->columns,
                   JSON_OF({"key", json_text(column->key)}, {"label", json_text(column->label)},
                           {"unit", json_text(unit_name(column->unit))},
                           {"is_sum", flag_json(column->traits, IS_SUM)},
                           {"is_leading", flag_json(column->traits, IS_LEADING)}))},
        {"rows", rows},
        {"left_out",
         json_figure((double)(table->left_out + row_count(table) - json_array_size(rows)))});
}

json_t *result_json(const struct result *result, const struct survey *survey,
                    struct json_style style)
{
    json_t *tables = must(json_object());
    FOR_EACH (table, result->tables)
        if ((*table)->use != ONLY_IN_TEXT)
            JSON_ADD(tables, {(*table)->key, table_json(*table, survey, style)});
    return JSON_OF({"lead", json_text(result->lead)}, {"figures", named_figures_json(result)},
                   {"tables", tables}, {"note", json_text(result->note)});
}
