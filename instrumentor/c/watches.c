#include "instrumentor/c/watches.h"

#include <inttypes.h>
#include <string.h>

#include "instrumentor/c/containers.h"
#include "instrumentor/c/device.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/loop_shapes.h"
#include "instrumentor/c/loops.h"
#include "instrumentor/c/sites.h"

#define ADDRESS "const volatile void *"
#define BUILTIN_PREFIX "__prof"

/* None is a leaf, so the compiler keeps no variable in a register across one. */
static const char *const marks[] = {
    "long __prof_watch(unsigned long, const char *)",
    "int __prof_trip(long)",
    "void __prof_name(" ADDRESS ", unsigned long, const char *)",
    "void __prof_end_names(void *)",
    "void __prof_unwatch(long)",
    "int __prof_update(" ADDRESS ", unsigned long, unsigned)",
    "int __prof_barrier(void)",
    "int __prof_reads(" ADDRESS ", unsigned long)",
    "int __prof_writes(" ADDRESS ", unsigned long)",
};

static const struct {
    const char *name, *parameters, *symbol;
} builtins[] = {
    {"__builtin_memcpy", "const void *, unsigned long", "memcpy"},
    {"__builtin_memmove", "const void *, unsigned long", "memmove"},
    {"__builtin_memset", "int, unsigned long", "memset"},
    {"__builtin___memcpy_chk", "const void *, unsigned long, unsigned long", "__memcpy_chk"},
    {"__builtin___memmove_chk", "const void *, unsigned long, unsigned long", "__memmove_chk"},
    {"__builtin___memset_chk", "int, unsigned long, unsigned long", "__memset_chk"},
};

void declare_watch_marks(const struct unit *unit, FILE *out)
{
    if (!unit->is_watched)
        return;
    const char *linkage = unit->is_cxx ? "extern \"C\"" : "extern";
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        fprintf(out, "%s %s __attribute__((__nothrow__));", linkage, marks[i]);
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        fprintf(out,
                "%s void *" BUILTIN_PREFIX
                "%s(void *, %s) __asm__(\"%s\") __attribute__((__nothrow__));",
                linkage, builtins[i].name, builtins[i].parameters, builtins[i].symbol);
    fprintf(out,
            "extern __inline__ __attribute__((__gnu_inline__, __always_inline__, __artificial__)) "
            "%s void __prof_end_watch(const long *__serial) {if (*__serial) "
            "__prof_unwatch(*__serial);}",
            unit->is_cxx && !is_before_cxx14(unit) ? "constexpr" : "");
}

void expose_builtins(struct unit *unit)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        size_t length = strlen(builtins[i].name);
        for (const char *at = unit->code; (at = strstr(at, builtins[i].name)); at += length)
            if (at[length + strspn(at + length, " ")] == '(' && !is_name_character(at[-1]))
                edit_insert(&unit->edits, (size_t)(at - unit->code), format_text(BUILTIN_PREFIX));
    }
}

/* On one line, so that it may stand anywhere. */
static char *line_of_text(const struct unit *unit, struct span span)
{
    char *text = span_text(unit, span);
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
    return text;
}

static const char *address_of(const struct unit *unit)
{
    return unit->is_cxx ? "__builtin_addressof" : "&";
}

static void put_name(FILE *out, struct routine_outline *outlined, struct named_variable named)
{
    struct unit *unit = outlined->unit;
    const char *name = outlined->outline.variables.items[named.variable].name;
    struct declared *declared = &outlined->declarations.items[named.variable];
    char *text = naming_text(&outlined->outline, named);
    if (named.flags & NAMED_POINTEE && is_vector(declared->type))
        fprintf(out, "__prof_name(%s.data(), %s.capacity() * sizeof *%s.data(), \"%s\");", name,
                name, name, text);
    else if (named.flags & NAMED_POINTEE)
        fprintf(out, "__prof_name(%s, 0, \"%s\");", name, text);
    else if (clang_Type_getSizeOf(declared->type) != CXTypeLayoutError_Incomplete)
        fprintf(out, "__prof_name(%s(%s), sizeof(%s), \"%s\");", address_of(unit), name, name,
                text);
    free(text);
    struct span keyword = declared->keyword;
    if (!keyword.end || named.flags & NAMED_POINTEE)
        return;
    edit_wrap(&unit->edits, keyword.start, keyword.end, format_text("/*"), format_text("*/"));
    FOR_EACH (other, outlined->declarations)
        other->keyword = other->keyword.start == keyword.start ? (struct span){0} : other->keyword;
}

/* The alloca is never reached. It keeps the routine from being inlined, so that its frame holds
   none of its callers' variables. */
static char *trip_text(struct routine_outline *outlined, const struct outlined_loop *loop,
                       const char *serial)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fprintf(out, "{if (__builtin_expect(%s < 0, 0) && __prof_trip(%s)) {", serial, serial);
    FOR_EACH (named, loop->names)
        put_name(out, outlined, *named);
    fprintf(out, "__prof_end_names(-%s >> 60 ? __builtin_alloca(-%s >> 60) : 0);}", serial, serial);
    fclose(out);
    return text;
}

static void mark_loop(struct routine_outline *outlined, const struct outlined_loop *loop)
{
    struct unit *unit = outlined->unit;
    const struct statement *statement = loop->statement;
    char *serial = format_text("__prof_serial%u", unit->site_count++);
    char *plan = escape_for_c(copy_text(loop->plan));
    char *entry =
        entry_at_run_time(unit, outlined->routine,
                          format_text("__prof_watch(0x%" PRIx64 "UL, \"%s\")", loop->key, plan));
    wrap_loop(unit, statement->span, read_pragmas(unit, statement->span.start),
              format_text("{long %s __attribute__((__cleanup__(__prof_end_watch))) = %s;", serial,
                          entry));
    struct span body =
        body_of_nest(&outlined->statements, (size_t)(statement - outlined->statements.items), 1);
    edit_wrap(&unit->edits, end_of_previous_token(unit, body.start), body.end,
              trip_text(outlined, loop, serial), format_text("}"));
    free(serial);
    free(plan);
    free(entry);
}

static bool follows_pragma(const struct unit *unit, size_t offset)
{
    const struct source_line *before = line_at(unit, end_of_previous_token(unit, offset) - 1);
    for (const struct source_line *line = line_at(unit, offset); line > before; line--)
        if (pragma_on(unit, line))
            return true;
    return false;
}

/* The target's address is taken once, unless the statement itself evaluates it twice. */
static void mark_write(struct routine_outline *outlined, const struct special_write *write)
{
    struct unit *unit = outlined->unit;
    struct span statement = write->statement;
    char *target = line_of_text(unit, write->target);
    uint32_t code = update_code(write->operation, line_at(unit, statement.start)->number,
                                line_at(unit, statement.end - 1)->number);
    char *opening = entry_at_run_time(
        unit, outlined->routine,
        write->operation
            ? format_text("__prof_update(__prof_target, sizeof *__prof_target, %u)", code)
            : format_text("0"));
    char *closing = entry_at_run_time(
        unit, outlined->routine,
        format_text(write->operation ? "__prof_update(0, 0, 0)"
                                     : "__prof_writes(__prof_target, sizeof *__prof_target)"));
    bool is_apart = write->operation && write->reads_target_apart;
    edit_wrap(&unit->edits, statement.start, statement.end,
              is_apart ? format_text("{__typeof__(&(%s)) __prof_target = &(%s); %s;", target,
                                     target, opening)
                       : format_text("{__typeof__(&(%s)) __prof_target = 0;", target),
              format_text("%s;}", closing));
    if (!is_apart)
        edit_wrap(&unit->edits, write->target.start, write->target.end,
                  format_text("(*(__prof_target = &("),
                  format_text("), %s, __prof_target))", opening));
    free(target);
    free(opening);
    free(closing);
}

/* gcc gives no hook to a structure that a call takes or returns by value. */
static void mark_argument(struct routine_outline *outlined, struct span argument)
{
    struct unit *unit = outlined->unit;
    char *text = line_of_text(unit, argument);
    char *mark = entry_at_run_time(
        unit, outlined->routine, format_text("__prof_reads(__prof_source, sizeof *__prof_source)"));
    edit_wrap(&unit->edits, argument.start, argument.end,
              format_text("(*__extension__({__typeof__(&(%s)) __prof_source = &(", text),
              format_text("); %s; __prof_source;}))", mark));
    free(text);
    free(mark);
}

/* Once it is inlined, it must still make its own accesses to what it shares with its caller. */
static void mark_entry(struct routine_outline *outlined)
{
    bool shares = false;
    FOR_EACH (variable, outlined->outline.variables)
        shares |= !variable->is_own && !variable->is_constant &&
                  variable->scope_start < outlined->routine->head.start;
    if (!shares || outlined->routine->probe == PROBE_START_AND_STOP)
        return;
    char *call =
        entry_at_run_time(outlined->unit, outlined->routine, format_text("__prof_barrier()"));
    edit_insert(&outlined->unit->edits, outlined->routine->body.start + 1,
                format_text("int __prof_entered __attribute__((__unused__)) = %s;", call));
    free(call);
}

void mark_watches(struct unit *unit, const struct routine *routine)
{
    if (clang_Cursor_isNull(routine->cursor) || unit_is_system(unit, routine->body.start))
        return;
    struct routine_outline outlined = outline_routine(unit, routine);
    outline_loops(&outlined);
    plan_watches(&outlined.outline);
    mark_entry(&outlined);
    FOR_EACH (loop, outlined.outline.loops)
        if (loop->statement)
            mark_loop(&outlined, loop);
    FOR_EACH (write, outlined.writes)
        if ((write->variable == NO_VARIABLE ||
             outlined.outline.variables.items[write->variable].is_exposed) &&
            !follows_pragma(unit, write->statement.start) &&
            !is_in_device_region(unit, write->statement.start))
            mark_write(&outlined, write);
    FOR_EACH (argument, outlined.copied_arguments)
        if (!is_in_device_region(unit, argument->start))
            mark_argument(&outlined, *argument);
    routine_outline_free(&outlined);
}
