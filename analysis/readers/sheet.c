#include "analysis/readers/sheet.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "analysis/support/text.h"

#define DIGITS "0123456789"

enum {
    LONGEST_NUMBER = 60
};

/* The length of a space that may stand between groups of digits, or around a cell; or 0. */
static size_t space_length(const char *at)
{
    return *at == ' ' || *at == '\t'         ? 1
           : starts_with(at, "\xC2\xA0")     ? 2
           : starts_with(at, "\xE2\x80\xAF") ? 3
           : starts_with(at, "\xE2\x80\x89") ? 3
                                             : *at == '\xA0';
}

static char *trimmed(char *cell)
{
    while (space_length(cell))
        cell += space_length(cell);
    char *end = cell;
    for (char *at = cell; *at;) {
        size_t space = space_length(at);
        at += space ? space : 1;
        end = space ? end : at;
    }
    *end = '\0';
    return cell;
}

static bool separates(char separator, char character)
{
    return character == separator || (separator == ' ' && character == '\t');
}

/* Unquotes the cell in place and moves past it. Returns the character that ended it. */
static char read_cell(char **text, char separator, size_t *line)
{
    char *in = *text, *out = in;
    while (*in == ' ' || (separator == ' ' && *in == '\t'))
        in++;
    if (*in == '"' && strchr(in + 1, '"')) {
        for (in++; *in && (*in != '"' || *++in == '"'); in++)
            *line += (*out++ = *in) == '\n';
    }
    while (*in && *in != '\n' && *in != '\r' && !separates(separator, *in))
        *out++ = *in++;
    char end = *in;
    *text = in + (end != '\0') + (end == '\r' && in[1] == '\n');
    *out = '\0';
    return end;
}

static struct sheet split(const char *text, char separator)
{
    struct sheet sheet = {.separator = separator, .text = copy_text(text)};
    char *at = sheet.text;
    for (size_t line = 1; *at; line++) {
        struct sheet_row row = {line, sheet.cells.count, 0};
        /* A heading may be commented out, or begin "#cores". */
        bool is_comment = *at == '#';
        at += is_comment;
        for (char end = separator; separates(separator, end);) {
            char *cell = at;
            end = read_cell(&at, separator, &line);
            if (**APPEND(sheet.cells, trimmed(cell)))
                row.cell_count = sheet.cells.count - row.first_cell;
        }
        APPEND(sheet.rows, row);
        if (!row.cell_count || (is_comment && sheet_numbers_in_row(&sheet, sheet.rows.count - 1)))
            sheet.rows.count--;
    }
    return sheet;
}

struct sheet sheet_parse(const char *text)
{
    struct sheet best = {0};
    size_t most = 0;
    for (const char *separator = "\t;|, "; *separator; separator++) {
        struct sheet sheet = split(text, *separator);
        size_t count = 0;
        for (size_t row = 0; row < sheet.rows.count; row++)
            count += sheet_numbers_in_row(&sheet, row) >= 2;
        sheet_free(count > most ? &best : &sheet);
        if (count > most) {
            best = sheet;
            most = count;
        }
    }
    return best;
}

void sheet_transpose(struct sheet *sheet)
{
    struct sheet turned = {.separator = sheet->separator, .text = sheet->text};
    size_t width = 0, line = 0;
    FOR_EACH (row, sheet->rows) {
        line = row->cell_count > width ? row->line : line;
        width = row->cell_count > width ? row->cell_count : width;
    }
    for (size_t column = 0; column < width; column++) {
        struct sheet_row row = {line, turned.cells.count, 0};
        for (size_t r = 0; r < sheet->rows.count; r++)
            if (sheet->rows.items[r].cell_count > 2)
                APPEND(turned.cells, (char *)sheet_cell(sheet, r, column));
        row.cell_count = turned.cells.count - row.first_cell;
        APPEND(turned.rows, row);
    }
    sheet->text = NULL;
    sheet_free(sheet);
    *sheet = turned;
}

void sheet_free(struct sheet *sheet)
{
    free(sheet->rows.items);
    free(sheet->cells.items);
    free(sheet->text);
}

const char *sheet_cell(const struct sheet *sheet, size_t row, size_t column)
{
    const struct sheet_row *cells = &sheet->rows.items[row];
    return column < cells->cell_count ? sheet->cells.items[cells->first_cell + column] : "";
}

size_t sheet_numbers_in_row(const struct sheet *sheet, size_t row)
{
    size_t count = 0;
    for (size_t column = 0; column < sheet->rows.items[row].cell_count; column++)
        count += looks_like_number(sheet_cell(sheet, row, column));
    return count;
}

/* Copies the digits and the marks ".,:", without other kinds of grouping, and returns the rest. */
static const char *read_numeral(const char *cell, char numeral[static LONGEST_NUMBER + 1])
{
    size_t length = 0;
    cell += *cell == '\'' || *cell == '+'; /* spreadsheets mark text with an apostrophe */
    while (*cell && length < LONGEST_NUMBER) {
        size_t gap = *cell == '\'' || *cell == '_'       ? 1
                     : starts_with(cell, "\xE2\x80\x99") ? 3
                     : *cell == '\t'                     ? 0
                                                         : space_length(cell);
        if (gap && length && isdigit((unsigned char)cell[-1]) && strspn(cell + gap, DIGITS) == 3)
            cell += gap;
        else if (isdigit((unsigned char)*cell) ||
                 (strchr(".,:", *cell) && isdigit((unsigned char)cell[1])))
            numeral[length++] = *cell++;
        else
            break;
    }
    numeral[length] = '\0';
    return cell;
}

static const char *read_exponent(const char *at, long *exponent)
{
    char *end = (char *)at;
    bool has_one = (*at == 'e' || *at == 'E') &&
                   isdigit((unsigned char)at[1 + (at[1] == '+' || at[1] == '-')]);
    *exponent = has_one ? strtol(at + 1, &end, 10) : 0;
    return end + space_length(end);
}

bool looks_like_number(const char *cell)
{
    char numeral[LONGEST_NUMBER + 1];
    long exponent;
    const char *unit = read_exponent(read_numeral(cell, numeral), &exponent);
    while (isalpha((unsigned char)*unit))
        unit++;
    return *numeral && *numeral != ':' && !*unit;
}

char decimal_mark_of(const char *cell)
{
    char numeral[LONGEST_NUMBER + 1];
    const char *rest = read_numeral(cell, numeral), *first = strpbrk(numeral, ".,"), *last = first;
    if (!first)
        return 0;
    for (const char *next; (next = strpbrk(last + 1, ".,"));)
        last = next;
    if (first != last)
        return (char)(*first != *last ? *last : *last == '.' ? ',' : '.');
    bool could_group = strlen(last + 1) == 3 && last > numeral && last - numeral <= 3 &&
                       *numeral != '0' && *rest != 'e' && *rest != 'E';
    return (char)(could_group ? '?' : *last);
}

double cell_number(const char *cell, char decimal, const char **unit)
{
    char numeral[LONGEST_NUMBER + 1], plain[LONGEST_NUMBER + 1], *out = plain;
    long exponent;
    *unit = read_exponent(read_numeral(cell, numeral), &exponent);
    bool is_fraction = false;
    for (const char *at = numeral; *at; at++) {
        if (isdigit((unsigned char)*at)) {
            *out++ = *at;
        } else if (is_fraction || (*at != decimal && *at != ':' && strspn(at + 1, DIGITS) != 3)) {
            return NAN;
        } else if (*at == decimal || *at == ':') {
            is_fraction = *at == decimal;
            *out++ = is_fraction ? '.' : ':';
        }
    }
    *out = '\0';
    double value = strtod(plain, &out);
    while (*out == ':') {
        value = 60 * value + strtod(out + 1, &out);
        *unit = "s";
    }
    return value * pow(10, (double)exponent);
}
