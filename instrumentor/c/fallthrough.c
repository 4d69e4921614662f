#include "instrumentor/c/fallthrough.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/original.h"

/* The text of the comment that ends just before `at`, as a block comment on one line; or NULL. */
static char *comment_before(const char *text, const char *at)
{
    while (at > text && isspace((unsigned char)at[-1]))
        at--;
    const char *start = NULL;
    if (at - text >= 4 && starts_with(at - 2, "*/")) {
        at -= 2;
        for (start = at - 2; start > text && !starts_with(start, "/*");)
            start--;
    } else {
        for (const char *back = at; back > text && back[-1] != '\n'; back--)
            if (starts_with(back - 1, "//"))
                start = back - 1;
    }
    if (!start || start + 2 > at || memmem(start + 2, (size_t)(at - start - 2), "*/", 2) ||
        memmem(start + 2, (size_t)(at - start - 2), "/*", 2))
        return NULL;
    char *comment = format_text("/*%.*s*/", (int)(at - start - 2), start + 2);
    for (char *end = comment; (end = strpbrk(end, "\r\n"));)
        *end = ' ';
    return comment;
}

void restore_fallthrough_comments(struct unit *unit)
{
    FOR_EACH (line, unit->map.lines) {
        if (line->is_system || line->is_directive)
            continue;
        size_t start = line->offset + strspn(unit->code + line->offset, " \t");
        struct span first = next_token(unit, start);
        if (first.start != start || !token_is_name(unit, first) ||
            !(token_is(unit, first, "case") ||
              (unit->code[first.end] == ':' && unit->code[first.end + 1] != ':')))
            continue;
        struct original_line original = original_of(line);
        char *comment = original.start ? comment_before(original.file_text, original.start) : NULL;
        if (comment)
            edit_insert(&unit->edits, start, comment);
    }
}
