#include "instrumentor/c/parser.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "instrumentor/c/modules.h"
#include "instrumentor/descriptor.h"

/* Its kernels are measured by their labels, wherever it is installed. */
static bool is_header_of_kokkos(const char *file)
{
    return (after_any(basename(file), "Kokkos_ KokkosExp_") && ends_with(file, ".hpp")) ||
           strstr(file, "/desul/atomics") || strstr(file, "/experimental/__p");
}

/* nvcc's own headers come through -I, and the stubs that it writes end in .stub.c. */
static void mark_vendor_lines(struct unit *unit)
{
    const char *file = NULL;
    bool is_vendors = false;
    FOR_EACH (line, unit->map.lines) {
        if (line->file != file && !line->is_system) {
            file = line->file;
            is_vendors = is_header_of_kokkos(file) ||
                         (unit->vendor_directory &&
                          (starts_with(absolute_path(file), unit->vendor_directory) ||
                           strstr(file, "tmpxft_") || strstr(file, ".cudafe1.")));
        }
        line->is_system |= is_vendors;
    }
}

/* libclang must not act on pragmas, nor expand again the macros that -g3 leaves defined. With
   `for_parser`, markers say where system headers begin and end, and no more. */
static void blank_directives(struct unit *unit, bool for_parser)
{
    bool in_system = false;
    FOR_EACH (line, unit->map.lines) {
        if (!line->is_directive)
            continue;
        size_t length = strcspn(unit->code + line->offset, "\n");
        memset(unit->code + line->offset, ' ', length);
        bool is_last = line + 1 == unit->map.lines.items + unit->map.lines.count;
        if (!for_parser || !line->is_marker || is_last || line[1].is_system == in_system)
            continue;
        const char *marker = in_system ? "#1\"u\"" : "#1\"s\"3";
        if (length >= strlen(marker)) {
            memcpy(unit->code + line->offset, marker, strlen(marker));
            in_system = !in_system;
        }
    }
}

/* libstdc++ builds its index sequences, and so its tuples, on a built-in that only gcc has. */
static void replace_integer_pack(struct unit *unit)
{
    static const char for_gcc[] = "integer_sequence<_Tp, __integer_pack(_Num)...>";
    static const char for_clang[] = "__make_integer_seq<integer_sequence,_Tp,_Num> ";
    char *found = memmem(unit->code, unit->size, for_gcc, sizeof for_gcc - 1);
    if (found)
        memcpy(found, for_clang, sizeof for_clang - 1);
}

/* libclang can take for ever to round a constant of thousands of digits, whose value is of no use
 * here. */
static void shorten_fractions(struct unit *unit)
{
    enum {
        MOST_DIGITS = 40
    };
    for (char *at = unit->code; (at = strchr(at, '.'));) {
        size_t digits = strspn(++at, "0123456789");
        if (digits > MOST_DIGITS)
            memset(at + MOST_DIGITS, '0', digits - MOST_DIGITS);
    }
}

static int by_offset(const void *left, const void *right)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return COMPARE(a, b);
}

static void find_errors(struct unit *unit)
{
    CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit->parsed);
    for (unsigned i = 0, count = clang_getNumDiagnosticsInSet(diagnostics); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
        size_t offset = offset_of(clang_getDiagnosticLocation(diagnostic));
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error ||
            unit_is_system(unit, offset))
            continue;
        APPEND(unit->errors, offset);
        if (unit->options.verbose && unit->errors.count <= 10)
            fprintf(stderr, "prof: %s:%u: read by tokens alone, since libclang says: %s\n",
                    line_at(unit, offset)->file, line_at(unit, offset)->number,
                    take_string(clang_getDiagnosticSpelling(diagnostic)));
    }
    if (unit->errors.count)
        qsort(unit->errors.items, unit->errors.count, sizeof *unit->errors.items, by_offset);
}

/* The indexer frees an "unsaved file" that the unit goes on using, so it gets real ones. */
static char *path_for_parser(const char *text, size_t size)
{
    int file = memfd_create("unit", 0);
    FILE *out = file < 0 ? NULL : fdopen(file, "w");
    if (!out || fwrite(text, 1, size, out) != size || fflush(out))
        fail("cannot hold the text for libclang: %s", strerror(errno));
    return format_text("/proc/self/fd/%d", file);
}

/* A flag for libclang, which has no effect unless the text uses gcc's own traits. */
static const char *traits_flag(const struct unit *unit)
{
    static const char traits[] =
#include "gcc_traits_text.h"
        ;
    return unit->is_cxx && strstr(unit->code, "= __remove_reference(")
               ? format_text("-include%s", path_for_parser(traits, sizeof traits - 1))
               : "-w";
}

/* The indexer is the one parser of libclang's that skips bodies in system headers alone, and an
   "incomplete" unit instantiates no templates at its end. Together they halve the time for C++. */
static void parse(struct unit *unit, const char *standard)
{
    const char *const flags[] = {
        unit->is_cxx ? "-xc++" : "-xc",
        standard,
        "-w",
        "-undef",
        "-nostdinc",
        "-ferror-limit=0",
        "-fno-spell-checking",
        "-fbracket-depth=2048",
        traits_flag(unit),
        "--sysroot=/nonexistent", /* spares the search for installations of gcc and CUDA */
        "-D__malloc__(...)=__malloc__",
        /* Types of gcc and of newer compilers, as the nearest that every libclang has. */
        "-D_Float32=float",
        "-D_Float64=double",
        "-D_Float32x=double",
        "-D_Float64x=long double",
        "-D_Float128=long double",
        "-D__float80=long double",
        "-D_Float16=float",
        "-D__bf16=float",
        "-D_Decimal32=float",
        "-D_Decimal64=double",
        "-D_Decimal128=long double",
    };
    unit->parsed_path = path_for_parser(unit->code, unit->size);
    IndexerCallbacks none = {0};
    clang_indexSourceFile(clang_IndexAction_create(clang_createIndex(0, 0)), NULL, &none,
                          sizeof none, CXIndexOpt_SkipParsedBodiesInSession, unit->parsed_path,
                          flags, COUNT_OF(flags), NULL, 0, &unit->parsed,
                          CXTranslationUnit_Incomplete | CXTranslationUnit_KeepGoing);
}

/* One that every libclang knows, and that is no older than the one asked for. */
static const char *standard_for_parser(const struct unit *unit)
{
    if (!unit->is_cxx)
        return unit_standard_is(unit, "89 90")      ? "-std=gnu89"
               : unit_standard_is(unit, "2x 23 2y") ? "-std=gnu2x"
                                                    : "-std=gnu17";
    return unit_standard_is(unit, "98 03")         ? "-std=gnu++98"
           : unit_standard_is(unit, "0x 11 1y 14") ? "-std=gnu++14"
           : unit_standard_is(unit, "2a 20")       ? "-std=gnu++20"
           : unit_standard_is(unit, "2b 23 2c 26") ? "-std=gnu++2b"
                                                   : "-std=gnu++17";
}

void unit_parse(struct unit *unit)
{
    mark_vendor_lines(unit);
    unit->code = memcpy(must(malloc(unit->size + 1)), unit->text, unit->size + 1);
    blank_directives(unit, true);
    shorten_fractions(unit);
    if (unit->is_cxx) {
        replace_integer_pack(unit);
        hide_module_syntax(unit);
    }
    parse(unit, standard_for_parser(unit));
    if (!unit->parsed)
        fail("libclang could not parse it");
    blank_directives(unit, false);
    find_errors(unit);
}
