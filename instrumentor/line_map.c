#include "instrumentor/line_map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    struct line_map map;
    struct source_line next;
    LIST_OF(bool) includers_are_system;
    size_t prefix_depth; /* while in CMake's precompiled header, how deep that is; else 0 */
};

/* Reads a quoted name, leaving `at` after it. */
static char *read_file_name(const char **at, const char *end)
{
    char *name = must(malloc((size_t)(end - *at) + 1)), *out = name;
    const char *in = *at + 1;
    while (in < end && *in != '"') {
        if (*in != '\\' || ++in == end) {
            *out++ = in < end ? *in++ : '\\';
        } else if (*in < '0' || *in > '7') {
            *out++ = (char)(*in == 'n' ? '\n' : *in == 't' ? '\t' : *in);
            in++;
        } else {
            int code = 0;
            for (int i = 0; i < 3 && in < end && *in >= '0' && *in <= '7'; i++)
                code = 8 * code + *in++ - '0';
            *out++ = (char)code;
        }
    }
    *out = '\0';
    *at = in + (in < end);
    return name;
}

/* CMake's precompiled header calls itself a system header, and with it all that it includes. */
static bool enters_system_header(struct reading *reading, bool is_flagged)
{
    const char *file = reading->next.file;
    if (!reading->prefix_depth && starts_with(basename(file), "cmake_pch."))
        reading->prefix_depth = reading->includers_are_system.count;
    if (!reading->prefix_depth || !is_flagged || reading->next.is_system)
        return is_flagged;
    return (starts_with(file, "/usr/") && strstr(file, "/include/")) ||
           strstr(file, "/include/c++/") || strstr(file, "/lib/gcc/") ||
           strstr(file, "/lib/clang/");
}

/* marker := "#" ["line"] number [quoted-name flag...], where 1 enters a file, 2 returns to one and
   3 says system header. gcc also gives 3 to a system macro's tokens in the user's own file. */
static bool read_marker(struct reading *reading, const char *at, const char *end)
{
    at += strspn(at, "# \t");
    if (starts_with(at, "line"))
        at += 4 + strspn(at + 4, " \t");
    if (!isdigit((unsigned char)*at))
        return false;
    char *after;
    reading->next.number = (unsigned)strtoul(at, &after, 10);
    at = after + strspn(after, " \t");
    if (*at != '"')
        return true;
    char *file = read_file_name(&at, end);
    if (strcmp(file, reading->next.file) != 0)
        reading->next.file = *APPEND(reading->map.files, file);
    else
        free(file);

    size_t flags_length = (size_t)(end - at);
    if (memchr(at, '1', flags_length)) {
        APPEND(reading->includers_are_system, reading->next.is_system);
        reading->next.is_system = enters_system_header(reading, memchr(at, '3', flags_length));
    } else if (memchr(at, '2', flags_length) && reading->includers_are_system.count) {
        if (reading->prefix_depth == reading->includers_are_system.count)
            reading->prefix_depth = 0;
        reading->next.is_system =
            reading->includers_are_system.items[--reading->includers_are_system.count];
    }
    return true;
}

/* Where a raw string that begins on this line ends; else `end`. Its lines are not directives. */
static const char *end_of_raw_strings(const char *at, const char *end, const char *text_end)
{
    for (const char *quote = at; (quote = memchr(quote, '"', (size_t)(end - quote))); quote++) {
        size_t length = strcspn(quote + 1, "()\\ \t\n\"");
        if (quote == at || quote[-1] != 'R' || quote[1 + length] != '(' || length > 16)
            continue;
        char *closing = format_text(")%.*s\"", (int)length, quote + 1);
        const char *found = memmem(quote, (size_t)(text_end - quote), closing, length + 2);
        free(closing);
        if (found && found > end)
            return found;
    }
    return end;
}

struct line_map line_map_read(const char *text, size_t size)
{
    struct reading reading = {.next = {.file = "", .number = 1}};
    const char *raw_until = text;
    for (const char *at = text, *end; at <= text + size; at = end + 1) {
        end = memchr(at, '\n', (size_t)(text + size - at));
        end = end ? end : text + size;
        struct source_line line = reading.next;
        line.offset = (size_t)(at - text);
        /* Some compilers' markers have no flags. */
        line.is_system |=
            starts_with(line.file, "/usr/include/") && !reading.includers_are_system.count;
        line.is_directive = at >= raw_until && at[strspn(at, " \t")] == '#';
        line.is_marker = line.is_directive && read_marker(&reading, at, end);
        reading.next.number += !line.is_marker;
        if (!line.is_directive && !line.is_system && end > raw_until)
            raw_until = end_of_raw_strings(at > raw_until ? at : raw_until, end, text + size);
        APPEND(reading.map.lines, line);
    }
    free(reading.includers_are_system.items);
    return reading.map;
}

const struct source_line *line_map_find(const struct line_map *map, size_t offset)
{
    const struct source_line *lines = map->lines.items;
    return &lines[COUNT_WHILE(i, map->lines.count, lines[i].offset <= offset) - 1];
}
