#include "instrumentor/fortran/columns.h"

#include <ctype.h>
#include <string.h>

enum {
    SENTINEL_LENGTH = 5 /* as in !$omp */
};

/* `at` is the comment character. */
static const char *directive_family(const char *at, const char *end, const struct dialect *dialect)
{
    if (end - at < SENTINEL_LENGTH)
        return NULL;
    if (at[1] != '$')
        return at[4] == '$' && isalpha((unsigned char)at[1]) && isalpha((unsigned char)at[3])
                   ? "dir"
                   : NULL;
    return dialect->has_openmp && !strncasecmp(at + 2, "omp", 3)    ? "omp"
           : dialect->has_openacc && !strncasecmp(at + 2, "acc", 3) ? "acc"
                                                                    : NULL;
}

static struct fields split_free_form(const char *at, const char *end, const struct dialect *dialect)
{
    struct fields fields = {LINE_COMMENT, .end = end};
    at = skip_blanks(at, end);
    if (at < end && *at == '!') {
        if ((fields.family = directive_family(at, end, dialect))) {
            fields.kind = LINE_DIRECTIVE;
            fields.body = at + SENTINEL_LENGTH;
            return fields;
        }
        if (!dialect->has_openmp || end - at < 3 || at[1] != '$' ||
            !(is_blank(at[2]) || at[2] == '&'))
            return fields;
        at = skip_blanks(at + 2, end);
    }
    if (at < end && *at != '!')
        fields.kind = LINE_CODE;
    fields.start = fields.body = at;
    return fields;
}

/* conditional-line := ("c$" | "*$" | "!$") then only blanks and digits up to column 5 */
static bool is_conditional(const char *text, const char *end, const struct dialect *dialect)
{
    if (!dialect->has_openmp || end - text < 2 || text[1] != '$')
        return false;
    for (const char *at = text + 2; at < end && at < text + LABEL_COLUMNS && *at != '\t'; at++)
        if (*at != ' ' && !isdigit((unsigned char)*at))
            return false;
    return true;
}

/* A tab in the margin skips to column 7, or to column 6 if a digit other than 0 follows it. */
static void split_margin(struct fields *fields, const char *text)
{
    const char *end = fields->end;
    size_t width = end - text < MARGIN_COLUMNS ? (size_t)(end - text) : MARGIN_COLUMNS;
    const char *tab = memchr(text, '\t', width);
    bool continues;
    if (*text == '&') {
        continues = true;
        fields->body = text + 1;
    } else if (tab) {
        continues = tab + 1 < end && tab[1] >= '1' && tab[1] <= '9';
        fields->body = tab + 1 + continues;
    } else {
        continues = width == MARGIN_COLUMNS && !strchr(" 0", text[LABEL_COLUMNS]);
        fields->body = text + width;
    }
    fields->kind = continues ? LINE_CONTINUATION : LINE_CODE;
}

static struct fields split_fixed_form(const char *text, const char *end,
                                      const struct dialect *dialect)
{
    struct fields fields = {LINE_COMMENT, .start = text, .end = end};
    if (strchr("cC*!", *text)) {
        fields.family = directive_family(text, end, dialect);
        if (!fields.family && !is_conditional(text, end, dialect))
            return fields;
        fields.start += 2;
    } else if (*text == 'd' || *text == 'D') {
        if (!dialect->compiles_d_lines)
            return fields;
        fields.start++;
    }
    split_margin(&fields, text);
    if (dialect->line_length) {
        size_t room = dialect->line_length - MARGIN_COLUMNS, used = (size_t)(end - fields.body);
        fields.end = used > room ? fields.body + room : end;
        fields.padding = used > room || dialect->keeps_short_lines ? 0 : (unsigned)(room - used);
    }
    const char *first = skip_blanks(fields.start, fields.end);
    if (fields.family)
        fields.kind = fields.kind == LINE_CODE ? LINE_DIRECTIVE : LINE_DIRECTIVE_CONTINUATION;
    else if (first == fields.end || (*first == '!' && first != text + LABEL_COLUMNS) ||
             (*first == '!' && fields.kind == LINE_CODE))
        fields.kind = LINE_COMMENT;
    return fields;
}

struct fields split_line(const struct line *line, const struct dialect *dialect)
{
    const char *text = line->text, *end = text + line->length;
    if (text == end || *text == '#')
        return (struct fields){.kind = LINE_COMMENT};
    if (dialect->is_fixed_form)
        return split_fixed_form(text, end, dialect);
    if (dialect->line_length && line->length > dialect->line_length)
        end = text + dialect->line_length;
    return split_free_form(text, end, dialect);
}
