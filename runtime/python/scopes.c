#include "runtime/python/scopes.h"

#include <stdbool.h>
#include <string.h>

#include "runtime/format/scan.h"
#include "runtime/system/text.h"

enum {
    DEEPEST_SCOPE = 100, /* Python's own limit on indentation */
    TAB = 8
};

struct place {
    const char *at;
    uint32_t line;
};

static void advance(struct place *place)
{
    place->line += *place->at == '\n' || (*place->at == '\r' && place->at[1] != '\n');
    place->at += *place->at != '\0';
}

/* Past a character, and what it escapes if it is a backslash. */
static void advance_escaped(struct place *place)
{
    if (*place->at == '\\')
        place->at += scan_has_prefix(place->at, "\\\r\n") ? 2 : 1;
    advance(place);
}

static void skip_string(struct place *place)
{
    const char *quote = place->at;
    size_t length = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    place->at += length;
    while (*place->at && (*place->at != *quote || strncmp(place->at, quote, length) != 0))
        advance_escaped(place);
    place->at += *place->at ? length : 0;
}

/* To the start of the next logical line. */
static void skip_statement(struct place *place)
{
    for (int depth = 0; *(place->at += strcspn(place->at, "\"'#()[]{}\\\r\n"));) {
        char found = *place->at;
        if (found == '"' || found == '\'') {
            skip_string(place);
        } else if (found == '#') {
            place->at += strcspn(place->at, "\r\n");
        } else {
            depth += (found == '(' || found == '[' || found == '{') -
                     (found == ')' || found == ']' || found == '}');
            uint32_t line = place->line;
            advance_escaped(place);
            if (depth <= 0 && place->line > line && found != '\\')
                return;
        }
    }
}

static size_t skip_indentation(struct place *place)
{
    size_t column = 0;
    for (; *place->at == ' ' || *place->at == '\t' || *place->at == '\f'; place->at++)
        column = *place->at == ' ' ? column + 1 : *place->at == '\t' ? (column / TAB + 1) * TAB : 0;
    return column;
}

/* What follows a keyword and its blanks; NULL if the text begins otherwise. */
static const char *after_keyword(const char *text, const char *keyword)
{
    size_t length = strlen(keyword), blanks = 0;
    if (scan_has_prefix(text, keyword))
        blanks = strspn(text + length, " \t");
    return blanks ? text + length + blanks : NULL;
}

void scopes_around(const char *source, uint32_t line, const char *name, char *prefix,
                   size_t capacity)
{
    struct {
        uint32_t column, outer_length;
    } scopes[DEEPEST_SCOPE];
    size_t depth = 0;
    bool is_expression = *name == '<'; /* a lambda or a comprehension */
    struct place place = {source + (scan_has_prefix(source, "\xEF\xBB\xBF") ? 3 : 0), 1};
    *prefix = '\0';
    while (*place.at && strcmp(name, "<module>") != 0) {
        size_t column = skip_indentation(&place);
        const char *statement = place.at;
        skip_statement(&place);
        if (strchr("#\r\n", *statement))
            continue;
        while (depth && scopes[depth - 1].column >= column)
            prefix[scopes[--depth].outer_length] = '\0';
        const char *function = after_keyword(after_keyword(statement, "async") ?: statement, "def");
        const char *defined = function ?: after_keyword(statement, "class");
        size_t length = defined ? strcspn(defined, " \t(:\\") : 0, outer = strlen(prefix);
        bool is_reached = place.line > line || !*place.at;
        if (is_reached && !is_expression && *statement != '@') {
            if (defined && !strncmp(defined, name, length) && !name[length])
                return;
            break;
        }
        if (defined && depth < DEEPEST_SCOPE) {
            scopes[depth].column = (uint32_t)column;
            scopes[depth++].outer_length = (uint32_t)outer;
            profrt_format(prefix + outer, capacity - outer, "%.*s.%s", (int)length, defined,
                          function ? "<locals>." : "");
        }
        if (is_reached && is_expression)
            return;
    }
    *prefix = '\0';
}
