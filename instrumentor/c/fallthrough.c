#include "instrumentor/c/fallthrough.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"

/* The original of the file being read, with a position that only moves forward within it. */
struct original {
    char *path, *text;
    const char *line;
    unsigned number;
};

static const char *original_line(struct original *original, const struct source_line *wanted)
{
    if (!original->path || strcmp(original->path, wanted->file) != 0) {
        free(original->path);
        free(original->text);
        original->path = must(strdup(wanted->file));
        original->text = read_file(wanted->file, NULL);
        original->line = NULL;
    }
    if (!original->line || original->number > wanted->number) {
        original->line = original->text;
        original->number = 1;
    }
    for (; original->line && original->number < wanted->number; original->number++) {
        original->line = strchr(original->line, '\n');
        original->line += !!original->line;
    }
    return original->line;
}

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
    struct original original = {0};
    FOR_EACH (line, unit->map.lines) {
        if (line->is_system || line->is_directive)
            continue;
        size_t start = line->offset + strspn(unit->code + line->offset, " \t");
        struct span first = next_token(unit, start);
        if (first.start != start || !token_is_name(unit, first) ||
            !(token_is(unit, first, "case") ||
              (unit->code[first.end] == ':' && unit->code[first.end + 1] != ':')))
            continue;
        const char *source = original_line(&original, line);
        char *comment = source ? comment_before(original.text, source) : NULL;
        if (comment)
            edit_insert(&unit->edits, start, comment);
    }
    free(original.path);
    free(original.text);
}
