#include "analysis/readers/timing_table.h"

#include <fnmatch.h>
#include <iconv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "analysis/readers/sheet.h"
#include "analysis/support/text.h"

#define NO_COLUMN SIZE_MAX
#define WORD(choices) "?(*[!a-z])@(" choices ")?([!a-z]*)"
#define TIME_NAMES \
    "@(*time*|*elapsed*|*wall*|*duration*|" WORD("t|s|ms|sec?(ond)?(s)|min?(ute)?(s)|hours") ")"
#define CORE_NAMES \
    "@(*core*|*proc*|*rank*|*thread*|*task*|*cpu*|*gpu*|*node*|" WORD("n|p|np|pes") ")"
#define OTHER_NAMES "*@(speed|effici|rate|flop|throughput|/s)*"
#define FOOTERS "@(total|sum|mean|average|avg|median|min|max)*"

enum {
    LONGEST_NAME = 80,
    MOST_COLUMNS = 256
};

struct layout {
    const struct sheet *sheet;
    size_t first_row;     /* of the figures */
    size_t cores, time;   /* columns */
    size_t heading_width; /* 0 without a heading that names both */
    double unit;          /* of the time, in seconds */
};

static bool matches(const char *text, const char *pattern)
{
    return strlen(text) <= LONGEST_NAME && !fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD);
}

/* In seconds; 0 if the text names none. */
static double unit_in(const char *text)
{
    return matches(text, WORD("ms|msec?(s)|millisecond?(s)"))                                ? 1e-3
           : matches(text, WORD("us|usec?(s)|microsecond?(s)")) || strstr(text, "\xC2\xB5s") ? 1e-6
           : matches(text, WORD("s|sec?(ond)?(s)"))                                          ? 1
           : matches(text, WORD("min?(ute)?(s)"))                                            ? 60
           : matches(text, WORD("h|hr?(s)|hour?(s)"))                                        ? 3600
                                                                                             : 0;
}

static bool column_has_number(const struct sheet *sheet, size_t row, size_t column)
{
    return looks_like_number(sheet_cell(sheet, row, column));
}

/* Takes the columns that a row above the figures names. */
static char *read_heading(struct layout *layout, size_t row)
{
    const struct sheet *sheet = layout->sheet;
    for (size_t column = 0; column < sheet->rows.items[row].cell_count; column++) {
        const char *name = sheet_cell(sheet, row, column);
        if (!column_has_number(sheet, layout->first_row, column) || matches(name, OTHER_NAMES))
            continue;
        if (matches(name, TIME_NAMES)) {
            if (layout->time != NO_COLUMN && layout->time != column)
                return format_text("line %zu names two columns of times; keep one",
                                   sheet->rows.items[row].line);
            layout->time = column;
            layout->unit = layout->unit ? layout->unit : unit_in(name);
        } else if (matches(name, CORE_NAMES) &&
                   (layout->cores == NO_COLUMN || matches(name, "?(total?)core?(s)"))) {
            layout->cores = column;
        }
    }
    if (layout->cores != NO_COLUMN && layout->time != NO_COLUMN)
        layout->heading_width = sheet->rows.items[row].cell_count;
    return NULL;
}

static bool has_fractions(const struct layout *layout, size_t column)
{
    for (size_t row = layout->first_row; row < layout->sheet->rows.count; row++) {
        const char *cell = sheet_cell(layout->sheet, row, column), *unit;
        char mark = (char)(looks_like_number(cell) ? decimal_mark_of(cell) : 0);
        if (mark && mark != '?' && fmod(cell_number(cell, mark, &unit), 1) > 0)
            return true;
    }
    return false;
}

/* Of two columns of numbers, one that is not named is the other. */
static char *choose_unnamed_columns(struct layout *layout)
{
    const struct sheet *sheet = layout->sheet;
    size_t row = layout->first_row, columns[2] = {0}, count = 0;
    if (sheet_numbers_in_row(sheet, row) != 2)
        return format_text("line %zu has more than two numbers; put a heading such as "
                           "'cores,seconds' above the columns to use",
                           sheet->rows.items[row].line);
    for (size_t column = 0; count < 2; column++)
        if (column_has_number(sheet, row, column))
            columns[count++] = column;
    bool is_swapped = layout->time == columns[0] || layout->cores == columns[1] ||
                      (layout->time == layout->cores && has_fractions(layout, columns[0]));
    layout->cores = columns[is_swapped];
    layout->time = columns[!is_swapped];
    const char *name = row ? sheet_cell(sheet, row - 1, layout->time) : "";
    return matches(name, OTHER_NAMES) ? format_text("the column '%s' does not hold times", name)
                                      : NULL;
}

/* A title may hold numbers too, but not in the same columns as the next row, or only numbers. */
static bool begins_figures(const struct sheet *sheet, size_t row)
{
    size_t numbers = sheet_numbers_in_row(sheet, row), filled = 0, shared = 0;
    for (size_t column = 0; column < sheet->rows.items[row].cell_count; column++) {
        filled += *sheet_cell(sheet, row, column) != '\0';
        shared += row + 1 < sheet->rows.count && column_has_number(sheet, row, column) &&
                  column_has_number(sheet, row + 1, column);
    }
    return numbers >= 2 && (shared >= 2 || numbers == filled);
}

/* A row of figures with a mistake in it, or a gap, must not pass for a title. */
static bool is_flawed_row(const struct sheet *sheet, size_t row, size_t sound_row)
{
    size_t width = sheet->rows.items[row].cell_count, shared = 0;
    for (size_t column = 0; column < width; column++)
        shared +=
            column_has_number(sheet, row, column) && column_has_number(sheet, sound_row, column);
    return shared && width <= sheet->rows.items[sound_row].cell_count &&
           (sheet->separator != ' ' || column_has_number(sheet, row, 0) ||
            (row && sheet->rows.items[row - 1].cell_count == width));
}

static char *find_layout(struct layout *layout)
{
    const struct sheet *sheet = layout->sheet;
    while (layout->first_row < sheet->rows.count && !begins_figures(sheet, layout->first_row))
        layout->first_row++;
    if (layout->first_row == sheet->rows.count)
        return copy_text("it is not a run, and no line of it has both cores and seconds");
    if (sheet->rows.items[layout->first_row].cell_count > MOST_COLUMNS)
        return format_text("it has more than %d columns", MOST_COLUMNS);
    size_t above = layout->first_row;
    while (above && is_flawed_row(sheet, above - 1, layout->first_row))
        above--;
    /* A row of units may lie between the names and the figures. */
    char *problem = NULL;
    for (size_t up = 1; up <= 2 && up <= above && !problem && !layout->heading_width; up++) {
        bool has_only_units = layout->cores == NO_COLUMN && sheet->separator != ' ';
        /* Blanks split "Time (s)" too, so then only a heading as wide as the figures is used. */
        if ((up == 1 || has_only_units) &&
            (sheet->separator != ' ' || sheet->rows.items[above - up].cell_count ==
                                            sheet->rows.items[layout->first_row].cell_count) &&
            (up == 1 || sheet->rows.items[above - up].cell_count > 1))
            problem = read_heading(layout, above - up);
    }
    for (size_t column = 0; above && sheet->separator == ' ' && !layout->unit &&
                            column < sheet->rows.items[above - 1].cell_count;
         column++)
        layout->unit = unit_in(sheet_cell(sheet, above - 1, column));
    if (!problem && !layout->heading_width)
        problem = choose_unnamed_columns(layout);
    layout->first_row = above;
    return problem;
}

/* The decimal mark of the times. One like 1,024 needs another cell, or the separator, to tell. */
static char *find_decimal_mark(const struct layout *layout, char *decimal)
{
    const struct sheet *sheet = layout->sheet;
    size_t doubtful = NO_COLUMN;
    bool has_whole = false;
    for (size_t row = layout->first_row; row < sheet->rows.count && !*decimal; row++) {
        if (!column_has_number(sheet, row, layout->time))
            continue;
        char mark = decimal_mark_of(sheet_cell(sheet, row, layout->time));
        has_whole |= !mark;
        if (mark != '?')
            *decimal = mark;
        else if (doubtful == NO_COLUMN)
            doubtful = row;
    }
    if (*decimal)
        return NULL;
    *decimal = '.';
    const char *cell = doubtful == NO_COLUMN ? "" : sheet_cell(sheet, doubtful, layout->time);
    if (!*cell ||
        (strchr(cell, '.') && (sheet->separator == ',' || (sheet->separator != ';' && !has_whole))))
        return NULL;
    return format_text("line %zu: the mark in '%s' could be a decimal mark or group thousands; "
                       "give --decimal . or --decimal ,",
                       sheet->rows.items[doubtful].line, cell);
}

/* Cores are whole, so 1,024 and 1.024 are thousands, unless the column reads 8.000, 16.000. */
static double read_cores(const char *cell, bool has_only_zero_decimals)
{
    const char *unit;
    char mark = decimal_mark_of(cell);
    if (mark == '?')
        mark = (strchr(cell, '.') != NULL) == has_only_zero_decimals ? '.' : ',';
    double cores = cell_number(cell, mark, &unit);
    return !*unit || matches(unit, CORE_NAMES) ? cores : NAN;
}

static double read_time(const char *cell, char decimal, double usual_unit)
{
    const char *unit;
    double time = cell_number(cell, decimal, &unit);
    return time * (*unit ? unit_in(unit) : usual_unit ? usual_unit : 1);
}

static char *read_timings(const struct layout *layout, char decimal, timing_list *timings)
{
    const struct sheet *sheet = layout->sheet;
    bool has_only_zero_decimals = true;
    for (size_t row = layout->first_row; row < sheet->rows.count; row++)
        has_only_zero_decimals &=
            !column_has_number(sheet, row, layout->cores) ||
            matches(sheet_cell(sheet, row, layout->cores), decimal == '.' ? "*.000" : "*,000");
    size_t most_numbers = layout->heading_width ? layout->heading_width : 2;
    for (size_t row = layout->first_row; row < sheet->rows.count; row++) {
        const char *cores = sheet_cell(sheet, row, layout->cores);
        const char *time = sheet_cell(sheet, row, layout->time);
        bool has_cores = looks_like_number(cores), has_time = looks_like_number(time);
        size_t line = sheet->rows.items[row].line;
        if (!has_cores &&
            (!has_time || matches(sheet_cell(sheet, row, 0), FOOTERS) || matches(cores, FOOTERS)))
            continue;
        if (sheet_numbers_in_row(sheet, row) > most_numbers)
            return format_text("line %zu has more numbers than the table has columns; put quotes "
                               "around a number that holds the separator",
                               line);
        struct timing timing = {has_cores ? read_cores(cores, has_only_zero_decimals) : NAN,
                                has_time ? read_time(time, decimal, layout->unit) : NAN};
        if (!(timing.cores >= 1 && timing.cores <= 1e9) || timing.cores != floor(timing.cores))
            return format_text("line %zu: '%.40s' is not a number of cores", line, cores);
        if (!(timing.seconds > 1e-12 && timing.seconds < 1e12))
            return format_text("line %zu: '%.40s' is not a time above zero", line, time);
        APPEND(*timings, timing);
    }
    return timings->count ? NULL : copy_text("no line of it has both cores and seconds");
}

/* Spreadsheets save "Unicode text" as UTF-16, with a byte-order mark. */
static char *as_utf8(const char *bytes, size_t size)
{
    if (!starts_with(bytes, "\xFF\xFE") && !starts_with(bytes, "\xFE\xFF"))
        return strlen(bytes) < size
                   ? NULL
                   : copy_text(bytes + (starts_with(bytes, "\xEF\xBB\xBF") ? 3 : 0));
    size_t room = 2 * size;
    char *text = NEW_ARRAY(char, room), *out = text, *in = (char *)bytes;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1 || iconv(converter, &in, &size, &out, &room) == (size_t)-1) {
        free(text);
        text = NULL;
    }
    if (converter != (iconv_t)-1)
        iconv_close(converter);
    return text;
}

/* A name at the start of a row of numbers means that the table runs across the page. */
static bool runs_across(const struct sheet *sheet)
{
    for (size_t row = 0; row < sheet->rows.count && sheet->rows.count <= MOST_COLUMNS; row++)
        if (sheet_numbers_in_row(sheet, row) >= 2 &&
            sheet_numbers_in_row(sheet, row) + 1 == sheet->rows.items[row].cell_count)
            return matches(sheet_cell(sheet, row, 0), CORE_NAMES) &&
                   !strpbrk(sheet_cell(sheet, row, 0), "0123456789") &&
                   row + 1 < sheet->rows.count &&
                   matches(sheet_cell(sheet, row + 1, 0), TIME_NAMES);
    return false;
}

char *parse_timing_table(const char *bytes, size_t size, char decimal, timing_list *timings)
{
    if (size > LARGEST_TABLE)
        return format_text("it is not a run, and a table may have at most %d MB",
                           LARGEST_TABLE >> 20);
    char *text = as_utf8(bytes, size);
    if (!text)
        return copy_text("it is neither a run nor text; save a spreadsheet as CSV");
    struct sheet sheet = sheet_parse(text);
    if (runs_across(&sheet))
        sheet_transpose(&sheet);
    struct layout layout = {.sheet = &sheet, .cores = NO_COLUMN, .time = NO_COLUMN};
    char *problem = find_layout(&layout);
    problem = problem ? problem : find_decimal_mark(&layout, &decimal);
    problem = problem ? problem : read_timings(&layout, decimal, timings);
    sheet_free(&sheet);
    free(text);
    return problem;
}
