/* libdw's own searches walk a whole unit for each address, and need a table that clang leaves out.
   So units and routines are indexed here, each unit when it is first needed. */
#include "analysis/symbols/debug_info.h"

#include <dwarf.h>

#include "analysis/support/text.h"
#include "analysis/symbols/cxx_names.h"
#include "analysis/symbols/demangle.h"
#include "analysis/symbols/package.h"
#include "analysis/symbols/ranges.h"
#include "runtime/format/search.h"

enum {
    DEEPEST_SCOPE = 200
};

struct unit {
    Dwarf_Die die;
    Dwarf_Die
        skeleton;    /* the part in the binary, which has the lines; without -gsplit-dwarf, all */
    Dwarf_Addr base; /* to add to ranges for which libdw knows none */
    bool lacks_split_part; /* libdw has not found it */
    bool is_indexed, is_fortran, is_julia;
    range_list routine_ranges; /* values index `routines` */
    LIST_OF(Dwarf_Die) routines;
};

struct debug_info {
    struct package *package;
    range_list unit_ranges; /* values index `units` */
    LIST_OF(struct unit) units;
    struct index scope_of_routine; /* from a DIE's place in memory to one of `scopes` */
    LIST_OF(Dwarf_Die) scopes;
    struct index indexed_units; /* those whose scopes a declaration has asked for */
    struct index text_by_content;
    LIST_OF(char *) texts;
};

/* Takes over the text, and returns the one lasting copy of it. */
static const char *keep(struct debug_info *info, char *text)
{
    uint32_t at = index_add(&info->text_by_content, hash_text(1, text), info->texts.count);
    if (at == info->texts.count)
        APPEND(info->texts, text);
    else
        free(text);
    return info->texts.items[at];
}

/* Like dwarf_ranges. `unit` is NULL for a unit's own ranges. */
static ptrdiff_t next_range(const struct unit *unit, Dwarf_Die *die, ptrdiff_t at, Dwarf_Addr *base,
                            struct range *range)
{
    at = dwarf_ranges(die, at, base, &range->start, &range->end);
    if (at > 0 && unit && unit->base && dwarf_hasattr(die, DW_AT_ranges) && !*base) {
        range->start += unit->base;
        range->end += unit->base;
    }
    return at;
}

static bool add_ranges(range_list *ranges, const struct unit *unit, Dwarf_Die *die, uint64_t value)
{
    size_t before = ranges->count;
    Dwarf_Addr base = 0;
    struct range range = {.value = value};
    for (ptrdiff_t at = 0; (at = next_range(unit, die, at, &base, &range)) > 0;)
        if (range.start && range.start < range.end) /* the linker moves what it discards to 0 */
            APPEND(*ranges, range);
    return ranges->count > before;
}

static bool holds_address(const struct unit *unit, Dwarf_Die *die, uint64_t address)
{
    Dwarf_Addr base = 0;
    struct range range;
    for (ptrdiff_t at = 0; (at = next_range(unit, die, at, &base, &range)) > 0;)
        if (range.start <= address && address < range.end)
            return true;
    return false;
}

struct debug_info *debug_info_new(Dwarf *dwarf, const char *binary_path)
{
    struct debug_info *info = NEW_ARRAY(struct debug_info, 1);
    info->package = package_open(binary_path);
    Dwarf_Die die, split;
    uint8_t type;
    for (Dwarf_CU *at = NULL; !dwarf_get_units(dwarf, at, &at, NULL, &type, &die, &split);) {
        bool is_split = type == DW_UT_skeleton;
        if (add_ranges(&info->unit_ranges, NULL, &die, info->units.count))
            APPEND(info->units, (struct unit){.die = is_split && split.addr ? split : die,
                                              .skeleton = die,
                                              .lacks_split_part = is_split && !split.addr});
    }
    ranges_sort(&info->unit_ranges);
    return info;
}

static void index_scope(struct debug_info *info, struct unit *unit, Dwarf_Die *scope, int depth)
{
    Dwarf_Die die;
    size_t scope_number = SIZE_MAX;
    if (depth > DEEPEST_SCOPE || dwarf_child(scope, &die))
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag != DW_TAG_subprogram && tag != DW_TAG_namespace && tag != DW_TAG_module &&
            tag != DW_TAG_class_type && tag != DW_TAG_structure_type && tag != DW_TAG_union_type &&
            tag != DW_TAG_lexical_block)
            continue;
        if (scope_number == SIZE_MAX) {
            scope_number = info->scopes.count;
            APPEND(info->scopes, *scope);
        }
        index_add(&info->scope_of_routine, hash_number(1, (uintptr_t)die.addr), scope_number);
        if (unit && tag == DW_TAG_subprogram &&
            add_ranges(&unit->routine_ranges, unit, &die, unit->routines.count))
            APPEND(unit->routines, die);
        index_scope(info, unit, &die, depth + 1);
    } while (!dwarf_siblingof(&die, &die));
}

static void index_unit(struct debug_info *info, struct unit *unit)
{
    Dwarf_Die packaged;
    if (unit->lacks_split_part && info->package &&
        package_find_unit(info->package, &unit->skeleton, &packaged)) {
        unit->die = packaged;
        dwarf_lowpc(&unit->skeleton, &unit->base);
    }
    int language = dwarf_srclang(&unit->die);
    unit->is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                       language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                       language == DW_LANG_Fortran08;
    unit->is_julia = language == DW_LANG_Julia;
    index_scope(info, unit, &unit->die, 0);
    ranges_sort(&unit->routine_ranges);
    unit->is_indexed = true;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return (uint32_t)number;
}

static const char *full_path(struct debug_info *info, struct unit *unit, const char *file)
{
    const char *directory = text_attribute(&unit->skeleton, DW_AT_comp_dir);
    if (!file || *file == '/' || !directory)
        return file ? file : "";
    return keep(info, format_text("%s/%s", directory, file + 2 * starts_with(file, "./")));
}

/* The attribute may be inherited from another unit, whose table of files it then refers to. */
static const char *file_attribute(struct debug_info *info, struct unit *unit, Dwarf_Die *die,
                                  unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die owner;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ||
        !dwarf_cu_die(attribute.cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(attribute.cu == unit->die.cu ? &unit->skeleton : &owner, &files, NULL))
        return "";
    return full_path(info, unit, dwarf_filesrc(files, number, NULL, NULL));
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int hops = 0; hops < 4 && (dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                                    dwarf_attr(&die, DW_AT_specification, &link));
         hops++)
        dwarf_formref_die(&link, &die);
    return die;
}

/* Replaces an entry with the one in which it was declared. False at the top of a unit. */
static bool climb(struct debug_info *info, Dwarf_Die *die)
{
    Dwarf_Die declaration = declaration_of(*die), top;
    uint64_t key = hash_number(1, (uintptr_t)declaration.addr);
    /* After link-time optimisation, declarations lie in units that have no code. */
    size_t known = info->indexed_units.count;
    if (index_find(&info->scope_of_routine, key) == NONE &&
        dwarf_diecu(&declaration, &top, NULL, NULL) &&
        index_add(&info->indexed_units, hash_number(1, (uintptr_t)top.addr), known) == known)
        index_scope(info, NULL, &top, 0);
    uint32_t scope = index_find(&info->scope_of_routine, key);
    if (scope != NONE)
        *die = info->scopes.items[scope];
    return scope != NONE && dwarf_tag(die) != DW_TAG_compile_unit &&
           dwarf_tag(die) != DW_TAG_partial_unit;
}

/* For a routine with no linker name: its own, after those of its module, namespaces and classes.
   A lambda's scopes are those of its probe: also routines, and with no template arguments. */
static char *qualified_name(struct debug_info *info, Dwarf_Die die, char *name, bool is_lambda)
{
    for (int depth = 0; depth < DEEPEST_SCOPE && climb(info, &die); depth++) {
        const char *scope = dwarf_diename(&die);
        if (!is_lambda && dwarf_tag(&die) == DW_TAG_subprogram)
            break;
        if (!scope || *scope == '<' ||
            (starts_with(scope, "operator") && !is_name_character(scope[strlen("operator")])))
            continue;
        char *longer =
            format_text("%.*s::%s", (int)strcspn(scope, is_lambda ? "<" : ""), scope, name);
        free(name);
        name = longer;
    }
    return name;
}

/* The line of the lambda whose body it is: the call operator of a class with no name. Else 0. */
static uint32_t lambda_line(struct debug_info *info, Dwarf_Die die, Dwarf_Die *class)
{
    const char *name = dwarf_diename(&die);
    if (name && strstr(name, "._omp_fn.") && climb(info, &die))
        name = dwarf_diename(&die);
    if (!after(name, "operator()") || !climb(info, &die))
        return 0;
    *class = die;
    name = dwarf_diename(class);
    return name && *name != '<' ? 0 : number_attribute(class, DW_AT_decl_line);
}

static const char *routine_name(struct debug_info *info, struct unit *unit, Dwarf_Die *die,
                                const char *symbol)
{
    const char *name = text_attribute(die, DW_AT_name);
    if (unit->is_julia && name) /* an inlined one's ends with a semicolon */
        return keep(info, must(strndup(name, strcspn(name, ";"))));
    const char *linker_name = text_attribute(die, DW_AT_linkage_name);
    if (!linker_name)
        linker_name = text_attribute(die, DW_AT_MIPS_linkage_name);
    if (symbol && !(unit->is_fortran && name && !strchr(name, '.') && !strstr(symbol, "_MOD_")))
        return keep(info, demangle(symbol, unit->is_fortran));
    if (linker_name && (!name || starts_with(linker_name, "_Z")))
        return keep(info, demangle(linker_name, unit->is_fortran));
    return name ? keep(info, qualified_name(info, *die, copy_text(name), false)) : "(unnamed)";
}

/* gcc may give it no linker name, and clang no routine around it. */
static const char *lambda_name(struct debug_info *info, Dwarf_Die class, const char *known,
                               uint32_t line)
{
    const char *part = lambda_part(known);
    char *name = format_text("%.*s" LAMBDA_STEM "@%u", part ? (int)(part - known) : 0, known, line);
    return keep(info, part ? name : qualified_name(info, class, name, true));
}

static void add_frame(struct debug_info *info, struct unit *unit, Dwarf_Die *die,
                      const char *symbol, frame_list *frames)
{
    Dwarf_Die class;
    uint32_t line = lambda_line(info, *die, &class);
    Dwarf_Die *declared = line ? &class : die;
    const char *name = routine_name(info, unit, die, symbol);
    APPEND(*frames, (struct code_frame){
                        .routine = line ? lambda_name(info, class, name, line) : name,
                        .routine_file = file_attribute(info, unit, declared, DW_AT_decl_file),
                        .routine_line = number_attribute(declared, DW_AT_decl_line),
                        .file = "",
                    });
}

/* Replaces a scope with the block or the inlined call within it that holds the address. */
static bool descend(const struct unit *unit, Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die die;
    for (int ended = dwarf_child(scope, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            holds_address(unit, &die, address)) {
            *scope = die;
            return true;
        }
    }
    return false;
}

/* gcc declares no line for a body that it outlines from an OpenMP directive. That is the first of
   the lines at its entry. */
static void declare_by_entry(struct debug_info *info, struct unit *unit, uint64_t entry,
                             struct code_frame *frame)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(&unit->skeleton, &lines, &count))
        return;
    Dwarf_Addr address;
    size_t low = COUNT_WHILE(
        i, count, !dwarf_lineaddr(dwarf_onesrcline(lines, i), &address) && address < entry);
    for (; low < count && !frame->routine_line; low++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, low);
        bool is_end;
        int number;
        if (dwarf_lineaddr(line, &address) || address != entry)
            return;
        if (!dwarf_lineendsequence(line, &is_end) && !is_end && !dwarf_lineno(line, &number)) {
            frame->routine_file = full_path(info, unit, dwarf_linesrc(line, NULL, NULL));
            frame->routine_line = (uint32_t)number;
        }
    }
}

/* Gives the innermost frame its line. `first` is where this address's frames begin. */
static void add_line(struct debug_info *info, struct unit *unit, uint64_t address,
                     frame_list *frames, size_t first)
{
    Dwarf_Line *line = dwarf_getsrc_die(&unit->skeleton, address);
    int number;
    if (!line || dwarf_lineno(line, &number))
        return;
    if (frames->count == first)
        APPEND(*frames, (struct code_frame){.routine_file = ""});
    struct code_frame *innermost = &frames->items[frames->count - 1];
    innermost->file = full_path(info, unit, dwarf_linesrc(line, NULL, NULL));
    innermost->line = (uint32_t)number;
}

/* gcc splits a routine after an early return, and says that its first line calls the rest. */
static bool is_part_of_caller(const struct code_frame *frame)
{
    const struct code_frame *caller = frame - 1;
    return frame->routine && caller->routine && caller->line == frame->routine_line &&
           caller->routine_line == frame->routine_line && !strcmp(caller->routine, frame->routine);
}

void debug_info_frames(struct debug_info *info, uint64_t address, const char *symbol,
                       frame_list *frames)
{
    const struct range *range = ranges_find(&info->unit_ranges, address);
    if (!range)
        return;
    struct unit *unit = &info->units.items[range->value];
    if (!unit->is_indexed)
        index_unit(info, unit);
    size_t first = frames->count;
    if (!(range = ranges_find(&unit->routine_ranges, address))) {
        add_line(info, unit, address, frames, first);
        return;
    }
    Dwarf_Die scope = unit->routines.items[range->value];
    add_frame(info, unit, &scope, symbol, frames);
    if (address == range->start && !frames->items[frames->count - 1].routine_line)
        declare_by_entry(info, unit, address, &frames->items[frames->count - 1]);
    for (int depth = 0; depth < DEEPEST_SCOPE && descend(unit, &scope, address); depth++) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        struct code_frame *caller = &frames->items[frames->count - 1];
        caller->file = file_attribute(info, unit, &scope, DW_AT_call_file);
        caller->line = number_attribute(&scope, DW_AT_call_line);
        add_frame(info, unit, &scope, NULL, frames);
        frames->count -= is_part_of_caller(&frames->items[frames->count - 1]);
    }
    add_line(info, unit, address, frames, first);
}

const char *debug_info_producer(struct debug_info *info, const char *file)
{
    FOR_EACH (unit, info->units) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_diename(&unit->die);
        if (name && !strcmp(basename(name), basename(file)))
            return dwarf_formstring(dwarf_attr(&unit->die, DW_AT_producer, &attribute));
    }
    return NULL;
}
