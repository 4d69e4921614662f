#include "instrumentor/fortran/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/columns.h"
#include "instrumentor/line_map.h"
#include "instrumentor/support/files.h"

enum {
    MOST_NESTED_INCLUDES = 100,
    MOST_INCLUDES = 100000,
    MOST_BYTES = 1 << 30,
};

struct reading {
    const struct dialect *dialect;
    line_list lines;
    size_t bytes;
    unsigned depth, includes;
};

/* include-line := "include" quoted-name [comment]. Returns the name, or NULL. */
static char *included_name(const struct line *line, const struct dialect *dialect)
{
    struct fields fields = split_line(line, dialect);
    if (fields.kind != LINE_CODE)
        return NULL;
    const char *at = fields.start, *end = fields.end;
    for (const char *wanted = "include"; *wanted; wanted++, at++) {
        at = skip_blanks(at, end);
        if (at == end || tolower((unsigned char)*at) != *wanted)
            return NULL;
    }
    at = skip_blanks(at, end);
    const char *closing = at < end && (*at == '\'' || *at == '"')
                              ? memchr(at + 1, *at, (size_t)(end - at - 1))
                              : NULL;
    if (!closing)
        return NULL;
    const char *rest = skip_blanks(closing + 1, end);
    return rest == end || *rest == '!' ? must(strndup(at + 1, (size_t)(closing - at - 1))) : NULL;
}

static void add_text(struct reading *reading, char *text, size_t size, const char *name,
                     const char *path);

static bool add_file(struct reading *reading, const char *name, char *path)
{
    size_t size;
    char *text = read_regular_file(path, &size);
    if (!text) {
        free(path);
        return false;
    }
    if (++reading->depth > MOST_NESTED_INCLUDES || ++reading->includes > MOST_INCLUDES)
        fail("INCLUDE lines nest more than %d deep, or number more than %d", MOST_NESTED_INCLUDES,
             MOST_INCLUDES);
    add_text(reading, text, size, reading->dialect->is_gnu ? name : path, path);
    reading->depth--;
    return true;
}

static bool add_included(struct reading *reading, const struct line *line)
{
    const struct dialect *dialect = reading->dialect;
    const char *name = included_name(line, dialect);
    if (!name)
        return false;
    if (*name == '/')
        return add_file(reading, name, must(strdup(name)));
    /* gfortran looks beside the source, and the others first beside the includer. */
    if (!dialect->is_gnu &&
        add_file(reading, name, format_text("%s%s", directory_part(line->path), name)))
        return true;
    FOR_EACH (directory, dialect->include_directories)
        if (add_file(reading, name, format_text("%s/%s", *directory, name)))
            return true;
    return false;
}

/* In column 6, a # marks a continuation, as any other character would. */
static void replace_hash_continuations(char *text, size_t size)
{
    for (char *at = text; (at = memmem(at, (size_t)(text + size - at), "\n     #", 7)); at++)
        at[6] = '+';
}

static void add_text(struct reading *reading, char *text, size_t size, const char *name,
                     const char *path)
{
    if ((reading->bytes += size) > MOST_BYTES)
        fail("it is larger than %d MiB", MOST_BYTES >> 20);
    if (memchr(text, '\0', size))
        fail("%s holds a zero byte", path);
    if (starts_with(text, "\xEF\xBB\xBF"))
        text += 3, size -= 3;
    if (reading->dialect->is_fixed_form)
        replace_hash_continuations(text, size);
    struct line_map map = line_map_read(text, size);
    FOR_EACH (mapped, map.lines) {
        if (mapped->is_marker || mapped->offset == size)
            continue;
        struct line line = {.text = text + mapped->offset,
                            .number = mapped->number,
                            .file = *mapped->file ? mapped->file : name,
                            .path = *mapped->file ? mapped->file : path};
        line.length = (unsigned)strcspn(line.text, "\n");
        while (line.length && line.text[line.length - 1] == '\r')
            line.length--;
        if (!add_included(reading, &line))
            APPEND(reading->lines, line);
    }
    free(map.lines.items);
}

line_list read_lines(char *text, size_t size, const char *name, const struct dialect *dialect)
{
    struct reading reading = {.dialect = dialect};
    add_text(&reading, text, size, name, name);
    return reading.lines;
}
