#include "analysis/tables/table.h"

#include <assert.h>
#include <math.h>

struct named_figure *add_figure(struct result *result, const char *key, const char *label,
                                enum unit unit, double value, char *detail)
{
    return APPEND(result->figures, (struct named_figure){key, label, unit, value, detail, 0});
}

struct table *add_table(struct result *result, const char *key, const char *title,
                        const struct column *columns, size_t count)
{
    struct table *table = *APPEND(result->tables, NEW_ARRAY(struct table, 1));
    *table = (struct table){.key = key, .title = title};
    for (size_t i = 0; i < count; i++)
        APPEND(table->columns, columns[i]);
    return table;
}

void add_cells(struct table *table, const struct cell *cells, size_t count)
{
    assert(count == table->columns.count);
    for (size_t i = 0; i < count; i++)
        APPEND(table->cells, cells[i])->text = cells[i].text ? copy_text(cells[i].text) : NULL;
}

size_t row_count(const struct table *table)
{
    return table->cells.count / table->columns.count;
}

const struct cell *table_row(const struct table *table, size_t row)
{
    return table->cells.items + row * table->columns.count;
}

static int by_column(const void *left, const void *right, void *column)
{
    return COMPARE(((const struct cell *)right)[*(size_t *)column].value,
                   ((const struct cell *)left)[*(size_t *)column].value);
}

void sort_table(struct table *table)
{
    for (size_t i = 0; i < table->columns.count && table->cells.count; i++)
        if (table->columns.items[i].traits & IS_LEADING)
            qsort_r(table->cells.items, row_count(table),
                    table->columns.count * sizeof(struct cell), by_column, &i);
}

void result_free(struct result *result)
{
    FOR_EACH (figure, result->figures)
        free(figure->detail);
    FOR_EACH (table, result->tables) {
        FOR_EACH (cell, (*table)->cells)
            free((char *)cell->text);
        free((*table)->cells.items);
        free((*table)->columns.items);
        free(*table);
    }
    free(result->figures.items);
    free(result->tables.items);
    free(result->lead);
    free(result->note);
}

unsigned marks_of(uint32_t flags, bool is_inclusive)
{
    if (is_inclusive && flags & INCLUSIVE_PARTIAL)
        return MARK_LOWER_BOUND;
    return flags & (is_inclusive ? INCLUSIVE_ESTIMATED : EXCLUSIVE_ESTIMATED) ? MARK_ESTIMATE : 0;
}

enum unit metric_unit(const struct run *run, size_t metric)
{
    return run->metrics.items[metric].is_time ? UNIT_SECONDS : UNIT_COUNT;
}

const char *unit_name(enum unit unit)
{
#define X(constant, name) name,
    return (const char *[]){UNITS(X)}[unit];
#undef X
}

struct figure figure_text(enum unit unit, double value)
{
    struct figure figure = {"not measured"};
    if (!isfinite(value))
        return figure;
    switch (unit) {
    case UNIT_SECONDS:
        return as_duration(value);
    case UNIT_BYTES:
        return as_bytes(value < 1000 ? round(value) : value);
    case UNIT_COUNT:
        return with_commas(value);
    case UNIT_BYTES_PER_SECOND:
        return as_rate(value);
    case UNIT_FRACTION:
        return as_percentage(value);
    default:
        snprintf(figure.text, sizeof figure.text,
                 unit == UNIT_RATIO  ? "%.2f"
                 : unit == UNIT_RANK ? "%.0f"
                                     : "%.4G",
                 value);
        return figure;
    }
}
