#include "instrumentor/c/original.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/support/files.h"

static struct {
    char *path, *text;
    LIST_OF(const char *) lines;
} last;

static void load(const char *path)
{
    free(last.path);
    free(last.text);
    last.path = must(strdup(path));
    last.lines.count = 0;
    /* A #line directive may name anything. */
    last.text = read_regular_file(path, NULL);
    for (const char *at = last.text; at; at = strchr(at, '\n'), at = at ? at + 1 : NULL)
        APPEND(last.lines, at);
}

struct original_line original_of(const struct source_line *line)
{
    if (!last.path || strcmp(last.path, line->file) != 0)
        load(line->file);
    bool exists = line->number && line->number <= last.lines.count;
    return (struct original_line){last.text, exists ? last.lines.items[line->number - 1] : NULL};
}
