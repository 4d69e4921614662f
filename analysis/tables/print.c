#include "analysis/tables/print.h"

#include <math.h>

#include "analysis/model/path_text.h"
#include "analysis/views/view.h"

enum {
    LABEL_WIDTH = 26,
    NARROWEST_COLUMN = 7
};

typedef LIST_OF(const struct cell *) row_list;

void print_named_figures(FILE *out, const struct result *result)
{
    FOR_EACH (figure, result->figures) {
        if (figure->traits & NOT_IN_TEXT)
            continue;
        fprintf(out, "  %-*s%12s%s", LABEL_WIDTH, figure->label,
                figure_text(figure->unit, figure->value).text, figure->detail ? "  " : "");
        print_name(out, figure->detail ? figure->detail : "");
        fputc('\n', out);
    }
}

/* What was not measured is blank. */
static struct figure cell_text(const struct column *column, const struct cell *cell)
{
    return isfinite(cell->value)
               ? figure_text(column->traits & IS_EXACT ? UNIT_COUNT : column->unit, cell->value)
               : (struct figure){""};
}

/* Names come last and may be of any length, so those columns are not aligned. */
static size_t count_aligned(const struct table *table)
{
    size_t count = table->columns.count;
    while (count && (table->columns.items[count - 1].unit >= UNIT_TEXT ||
                     table->columns.items[count - 1].traits & NOT_IN_TEXT))
        count--;
    return count;
}

/* Negative for a column that is aligned on the left. */
static int column_width(const struct table *table, size_t position, const row_list *rows)
{
    const struct column *column = &table->columns.items[position];
    size_t width = column->unit == UNIT_TEXT ? 0 : NARROWEST_COLUMN;
    for (size_t row = 0; row <= rows->count; row++) {
        const struct cell *cell = row < rows->count ? &rows->items[row][position] : NULL;
        size_t length = !cell        ? strlen(column->label)
                        : cell->text ? strlen(cell->text)
                                     : strlen(cell_text(column, cell).text);
        width = length > width ? length : width;
    }
    return column->unit == UNIT_TEXT ? -(int)width : (int)width;
}

static void print_named(const struct survey *survey, struct text_style style,
                        const struct column *column, const struct cell *cell, const char *lead)
{
    const struct run *run = survey->run;
    if (column->unit == UNIT_TEXT ? !cell->text : cell->value == NONE)
        return;
    uint32_t number = (uint32_t)cell->value;
    if (column->traits & IS_CALLER &&
        (cell->text ? !*cell->text : run->regions.items[number].kind == KIND_ROOT))
        return;
    fputs(column->traits & IS_CALLER ? " in " : lead, stdout);
    if (column->unit == UNIT_TEXT) {
        print_name(stdout, cell->text);
    } else if (column->unit == UNIT_REGION) {
        print_region(run, number, style.shows_locations || column->traits & IS_PLACED);
    } else {
        char *path = path_text(run, &survey->merged, number);
        const struct region *last = &run->regions.items[survey->merged.nodes.items[number].region];
        print_call_path(path, style.row_limit);
        free(path);
        if (column->traits & IS_PLACED && *last->file) {
            fputs("  ", stdout);
            print_location(run, last->file, last->line);
        }
    }
}

/* `cells` is NULL for the headings. */
static void print_row(const struct table *table, const struct cell *cells, const int *widths,
                      const struct survey *survey, struct text_style style)
{
    size_t aligned = count_aligned(table);
    unsigned marks = 0;
    const char *lead = "";
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (column->traits & NOT_IN_TEXT || (!cells && column->traits & IS_CALLER))
            continue;
        if (!cells)
            printf("%s%*s", lead, i < aligned ? widths[i] : 0, column->label);
        else if (i >= aligned)
            print_named(survey, style, column, &cells[i], lead);
        else
            printf("%s%*s", lead, widths[i], cells[i].text ?: cell_text(column, &cells[i]).text);
        marks |= cells ? cells[i].marks : 0;
        lead = "  ";
    }
    /* A table's note speaks for all its rows. */
    puts(table->note ? "" : marks & MARK_LOWER_BOUND ? " [folded]" : marks ? " [estimated]" : "");
}

static void print_title(const struct table *table, const struct survey *survey)
{
    for (const char *letter = table->title; *letter; letter++)
        putchar(toupper((unsigned char)*letter));
    bool has_sums = false;
    FOR_EACH (column, table->columns)
        has_sums |= column->traits & IS_SUM && !(column->traits & NOT_IN_TEXT);
    if (has_sums && survey->threads.count > 1)
        printf(", summed over %s",
               survey->run->ranks > 1 && survey->threads.count == survey->process_count
                   ? "ranks"
                   : "threads");
}

static int by_second_column(const void *left, const void *right)
{
    return COMPARE((*(const struct cell *const *)right)[1].value,
                   (*(const struct cell *const *)left)[1].value);
}

static row_list rows_to_show(const struct table *table, size_t limit)
{
    row_list rows = {0};
    for (size_t row = 0; row < row_count(table); row++)
        APPEND(rows, table_row(table, row));
    if (table->is_whole || rows.count <= limit)
        return rows;
    if (table->shows_extremes) {
        SORT(rows, by_second_column);
        memmove(rows.items + limit - limit / 2, rows.items + rows.count - limit / 2,
                limit / 2 * sizeof *rows.items);
    }
    rows.count = limit;
    return rows;
}

static void print_table(const struct table *table, const struct survey *survey,
                        struct text_style style)
{
    row_list rows = rows_to_show(table, style.row_limit);
    int *widths = NEW_ARRAY(int, table->columns.count);
    for (size_t i = 0; i < count_aligned(table); i++)
        widths[i] = column_width(table, i, &rows);
    print_title(table, survey);
    if (table->shows_extremes && rows.count < row_count(table))
        printf(", at both ends of '%s'", table->columns.items[1].label);
    puts(":");
    print_row(table, NULL, widths, survey, style);
    FOR_EACH (row, rows)
        print_row(table, *row, widths, survey, style);
    print_left_out(rows.count, row_count(table) + table->left_out);
    if (table->note)
        print_paragraph(stdout, "", table->note);
    free(widths);
    free(rows.items);
}

void print_result(const struct result *result, const struct survey *survey, struct text_style style)
{
    if (result->lead)
        print_paragraph(stdout, "", result->lead);
    print_named_figures(stdout, result);
    const char *gap = result->lead || result->figures.count ? "\n" : "";
    FOR_EACH (table, result->tables) {
        if ((*table)->use == ONLY_AS_DATA || !row_count(*table))
            continue;
        fputs(gap, stdout);
        print_table(*table, survey, style);
        gap = "\n";
    }
    if (result->note) {
        fputs(gap, stdout);
        print_paragraph(stdout, "", result->note);
    }
}
