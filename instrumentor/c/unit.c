#include "instrumentor/c/unit.h"

#include <string.h>

CXCursor cursor_at(const struct unit *unit, size_t offset)
{
    CXFile file = clang_getFile(unit->parsed, unit->parsed_path);
    return clang_getCursor(unit->parsed,
                           clang_getLocationForOffset(unit->parsed, file, (unsigned)offset));
}

const struct source_line *line_at(const struct unit *unit, size_t offset)
{
    return line_map_find(&unit->map, offset);
}

bool unit_is_system(const struct unit *unit, size_t offset)
{
    return line_at(unit, offset)->is_system;
}

bool unit_has_error_in(const struct unit *unit, struct span span)
{
    size_t earlier = COUNT_WHILE(i, unit->errors.count, unit->errors.items[i] < span.start);
    return earlier < unit->errors.count && unit->errors.items[earlier] < span.end;
}

bool unit_standard_is(const struct unit *unit, const char *years)
{
    return unit->standard && is_one_of(strchr(unit->standard, '\0') - 2, 2, years);
}

bool is_before_cxx14(const struct unit *unit)
{
    return unit_standard_is(unit, "98 03 0x 11");
}

const char *pragma_on(const struct unit *unit, const struct source_line *line)
{
    if (!line->is_directive || line->is_marker)
        return NULL;
    const char *at = unit->text + line->offset;
    at += strspn(at, "# \t");
    return starts_with(at, "pragma") ? at + 6 + strspn(at + 6, " \t") : NULL;
}

bool pragma_has(const char *pragma, const char *words)
{
    for (int depth = 0; *pragma && *pragma != '\n';) {
        size_t length = name_length(pragma);
        if (length && !depth && is_one_of(pragma, length, words))
            return true;
        depth += (*pragma == '(') - (*pragma == ')');
        pragma += length ? length : 1;
    }
    return false;
}
