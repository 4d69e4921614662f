#include "analysis/support/text.h"

#include <math.h>
#include <string.h>

#include "instrumentor/support/memory.h"

enum {
    PAGE_WIDTH = 100,
    NAME_START = 36,
    NAME_END = 48
};

struct figure with_commas(double whole)
{
    struct figure figure = {""};
    char digits[32];
    if (!(fabs(whole) < 1e20)) {
        snprintf(figure.text, sizeof figure.text, "%.3g", whole);
        return figure;
    }
    int length = snprintf(digits, sizeof digits, "%.0f", whole);
    char *out = figure.text;
    for (int i = 0; i < length; i++) {
        *out++ = digits[i];
        if (digits[i] != '-' && i + 1 < length && (length - i) % 3 == 1)
            *out++ = ',';
    }
    return figure;
}

/* Three significant digits, in the largest unit, each 1000 times the last, that leaves at least 1.
 */
static struct figure scaled(double value, const char *const *units)
{
    const char *const *unit = units;
    for (; fabs(value) >= 999.5 && unit[1]; unit++)
        value /= 1000;
    int decimals = fabs(value) >= 99.95 || (unit == units && value == floor(value)) ? 0
                   : fabs(value) >= 9.995                                           ? 1
                                                                                    : 2;
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, *unit);
    return figure;
}

struct figure as_duration(double seconds)
{
    return scaled(seconds * 1e9, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct figure as_bytes(double bytes)
{
    return scaled(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", "PB", NULL});
}

struct figure as_rate(double bytes_per_second)
{
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.30s/s", as_bytes(bytes_per_second).text);
    return figure;
}

struct figure as_percentage(double fraction)
{
    struct figure figure = {"-"};
    if (isfinite(fraction))
        snprintf(figure.text, sizeof figure.text, "%.1f%%", 100 * fraction);
    return figure;
}

struct figure as_local_time(time_t moment)
{
    struct figure figure = {""};
    struct tm parts;
    if (localtime_r(&moment, &parts))
        strftime(figure.text, sizeof figure.text, "%Y-%m-%d %H:%M", &parts);
    return figure;
}

void print_paragraph(FILE *out, const char *lead, const char *text)
{
    size_t indent = strlen(lead), column = indent;
    fputs(lead, out);
    char *words = copy_text(text), *rest = words;
    for (const char *word; (word = strsep(&rest, " ")); column += strlen(word)) {
        if (column > indent && column + 1 + strlen(word) > PAGE_WIDTH)
            fprintf(out, "\n%*s", (int)(column = indent), "");
        else if (column > indent)
            column += (size_t)fprintf(out, " ");
        print_name(out, word);
    }
    fputc('\n', out);
    free(words);
}

char *short_name(const char *name)
{
    size_t length = strlen(name);
    if (length <= NAME_START + NAME_END + strlen("..."))
        return copy_text(name);
    /* Neither cut may fall within a character of UTF-8. */
    int start = NAME_START;
    const char *end = name + length - NAME_END;
    while (start && (name[start] & 0xC0) == 0x80)
        start--;
    while ((*end & 0xC0) == 0x80)
        end++;
    return format_text("%.*s...%s", start, name, end);
}

void print_short_name(FILE *out, const char *name)
{
    char *text = short_name(name);
    print_name(out, text);
    free(text);
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}
