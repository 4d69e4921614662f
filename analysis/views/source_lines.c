#include "analysis/views/source_lines.h"

#include <string.h>

#include "analysis/support/text.h"
#include "instrumentor/support/files.h"

enum {
    WIDEST_SOURCE = 160
};

source_lines read_source(const char *file)
{
    source_lines lines = {0};
    size_t size;
    for (char *rest = read_regular_file(file, &size), *line; (line = strsep(&rest, "\n"));) {
        line[strcspn(line, "\r")] = '\0';
        if (*line || rest || !lines.count)
            APPEND(lines, line);
    }
    return lines;
}

void source_lines_free(source_lines *lines)
{
    free(lines->count ? lines->items[0] : NULL); /* they are all one text */
    free(lines->items);
}

bool is_source_changed(const struct run *run, const char *file)
{
    struct stat status;
    return !stat(file, &status) && modified_time(&status) > run->processes.items->start;
}

void print_source_line(const char *text)
{
    char expanded[WIDEST_SOURCE + 8];
    size_t length = 0;
    for (; *text && (length < WIDEST_SOURCE || (*text & 0xC0) == 0x80) &&
           length < sizeof expanded - 5;
         text++)
        do
            expanded[length++] = (char)(*text == '\t' ? ' ' : *text);
        while (*text == '\t' && length % 4);
    expanded[length] = '\0';
    print_name(stdout, expanded);
}
