#include "instrumentor/c/unit.h"

#include <stdlib.h>
#include <string.h>

size_t offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

struct span span_of(CXCursor cursor)
{
    CXSourceRange range = clang_getCursorExtent(cursor);
    return (struct span){offset_of(clang_getRangeStart(range)),
                         offset_of(clang_getRangeEnd(range))};
}

char *take_string(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = must(strdup(text ? text : ""));
    clang_disposeString(string);
    return copy;
}

bool unit_is_system(const struct unit *unit, size_t offset)
{
    return line_map_find(&unit->map, offset)->is_system;
}

bool unit_has_error_in(const struct unit *unit, struct span span)
{
    FOR_EACH (error, unit->errors)
        if (*error >= span.start && *error < span.end)
            return true;
    return false;
}

/* libclang must not act on pragmas, nor expand again the macros that -g3 leaves defined. */
static char *blank_directives(const struct unit *unit)
{
    char *code = memcpy(must(malloc(unit->size + 1)), unit->text, unit->size + 1);
    FOR_EACH (line, unit->map.lines)
        if (line->is_directive)
            memset(code + line->offset, ' ', strcspn(code + line->offset, "\n"));
    return code;
}

static void find_errors(struct unit *unit)
{
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit->parsed);
    for (unsigned i = 0, count = clang_getNumDiagnosticsInSet(diagnostics); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
        if (severity == CXDiagnostic_Fatal)
            fail("libclang stopped: %s", take_string(clang_getDiagnosticSpelling(diagnostic)));
        size_t offset = offset_of(clang_getDiagnosticLocation(diagnostic));
        if (severity == CXDiagnostic_Error && !unit_is_system(unit, offset))
            APPEND(unit->errors, offset);
    }
}

void unit_parse(struct unit *unit)
{
    /* gcc's own types, as the nearest that clang has. */
    static const char *const c_flags[] = {
        "-D_Float32=float",        "-D_Float64=double",       "-D_Float32x=double",
        "-D_Float64x=long double", "-D_Float128=long double", "-D_Float16=float",
        "-D_Decimal32=float",      "-D_Decimal64=double",     "-D_Decimal128=long double",
    };
    static const char *const common_flags[] = {
        "-w",
        "-undef",
        "-nostdinc",
        "-ferror-limit=0",
        "-fno-spell-checking",
        "-fbracket-depth=2048",
        "-D__malloc__(...)=__malloc__",
    };
    LIST_OF(const char *) flags = {0};
    for (size_t i = 0; i < COUNT_OF(common_flags); i++)
        APPEND(flags, common_flags[i]);
    for (size_t i = 0; !unit->is_cxx && i < COUNT_OF(c_flags); i++)
        APPEND(flags, c_flags[i]);
    APPEND(flags, unit->is_cxx ? "-std=gnu++17" : "-std=gnu17");
    APPEND(flags, unit->standard);

    unit->map = line_map_read(unit->text, unit->size);
    unit->code = blank_directives(unit);
    struct CXUnsavedFile file = {unit->is_cxx ? "unit.cpp" : "unit.c", unit->code, unit->size};
    CXIndex index = clang_createIndex(0, 0);
    /* A standard newer than libclang is refused; the default then finds the bodies well enough. */
    for (int count = (int)flags.count - !unit->standard; !unit->parsed; count--) {
        if (count < (int)flags.count - 1)
            fail("libclang could not parse it");
        clang_parseTranslationUnit2(index, file.Filename, flags.items, count, &file, 1,
                                    CXTranslationUnit_None, &unit->parsed);
    }
    free(flags.items);
    find_errors(unit);
}
