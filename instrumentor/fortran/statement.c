#include "instrumentor/fortran/statement.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/columns.h"

__attribute__((format(printf, 3, 0))) static void add_code(code *lines, bool in_front,
                                                           const char *format, va_list values)
{
    char *added, *old = *lines;
    if (vasprintf(&added, format, values) < 0)
        must(NULL);
    const char *kept = old ? old : "";
    *lines = format_text("%s%s", in_front ? added : kept, in_front ? kept : added);
    free(added);
    free(old);
}

void append_code(code *lines, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_code(lines, false, format, values);
    va_end(values);
}

void prepend_code(code *lines, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_code(lines, true, format, values);
    va_end(values);
}

void substitute(struct statement *statement, const char *from, const char *to, const char *text)
{
    APPEND(statement->changes.substitutions, (struct substitution){from, to, text});
}

const struct substitution *substitution_at(const struct statement *statement, const char *at)
{
    const struct substitution *found = NULL;
    FOR_EACH (substitution, statement->changes.substitutions)
        if (substitution->from == at)
            found = substitution;
    return found;
}

char *spell(const struct statement *statement, const char *from, const char *to)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    while (from < to) {
        const struct substitution *substitution = substitution_at(statement, from);
        const struct place *place = statement->places + (from - statement->text);
        if (substitution)
            fputs(substitution->text, out);
        else
            fwrite(statement->spelling + place->spelling, 1, place[1].spelling - place->spelling,
                   out);
        from = substitution ? substitution->to : from + 1;
    }
    fclose(out);
    return must(text);
}

bool follows_blank(const struct statement *statement, const char *at)
{
    unsigned offset = statement->places[at - statement->text].spelling;
    return offset && is_blank(statement->spelling[offset - 1]);
}
