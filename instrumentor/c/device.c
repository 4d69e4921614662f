#include "instrumentor/c/device.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/statements.h"

typedef LIST_OF(struct span) span_list;

static void bar(struct routine *routine, span_list *pending)
{
    if (!routine->is_barred && !routine->is_main)
        APPEND(*pending, (struct span){routine->name_offset, routine->body.end});
    routine->is_barred |= !routine->is_main;
}

/* `view` is the unit, or one whose code has the pragmas in it. */
static void bar_named(const struct unit *view, struct span span, span_list *pending)
{
    FOR_EACH_TOKEN (token, view, span) {
        struct routine *nested = token_is(view, token, "{") ? routine_at(view, token.start) : NULL;
        if (nested)
            bar(nested, pending);
        struct routine_matches named = routines_named(view, token);
        FOR_EACH (routine, named)
            bar(*routine, pending);
    }
}

static bool has_device_attribute(const struct unit *unit, const struct routine *routine)
{
    FOR_EACH_TOKEN (token, unit, routine->head)
        if (token_is(unit, token, "__device__ __global__") ||
            (token_is(unit, token, "__attribute__") &&
             span_has_token(unit, (struct span){token.end, skip_brackets(unit, token.end)},
                            "device global")))
            return true;
    return false;
}

/* nvcc turns a kernel template into two host routines, one calling the other, that launch it. */
static bool is_launch_stub(const struct unit *unit, const struct routine *routine)
{
    const char *prefix = "__wrapper__device_stub_";
    return starts_with(routine->short_name, prefix) ||
           starts_with(unit->code + next_token(unit, routine->body.start + 1).start, prefix);
}

static bool opens_device_region(const char *pragma)
{
    return starts_with(pragma, "omp")
               ? pragma_has(pragma, "target") && !pragma_has(pragma, "data update declare")
               : starts_with(pragma, "acc") && pragma_has(pragma, "parallel kernels serial");
}

/* Adds the code that a directive marks. `declared_from` is where an open declare target began. */
static void read_directive(struct unit *unit, const struct source_line *line, const char *pragma,
                           size_t *declared_from, span_list *pending)
{
    struct unit with_pragmas = *unit;
    with_pragmas.code = unit->text;
    size_t start = (size_t)(pragma - unit->text), end = start + strcspn(pragma, "\n");
    const char *list = memchr(pragma, '(', end - start);
    bool declares =
        starts_with(pragma, "omp") && pragma_has(pragma, "declare") && pragma_has(pragma, "target");
    if (declares && pragma_has(pragma, "end")) {
        APPEND(*pending, (struct span){*declared_from ? *declared_from : start, start});
    } else if (declares && (!list || pragma_has(pragma, "begin"))) {
        *declared_from = *declared_from && pragma_has(pragma, "begin") ? *declared_from : end;
    } else if (declares || (starts_with(pragma, "acc") && pragma_has(pragma, "routine"))) {
        if (list)
            bar_named(&with_pragmas, (struct span){(size_t)(list - unit->text), end}, pending);
        const char *word = strstr(pragma, "routine");
        if (!declares && word[7 + strspn(word + 7, " \t")] != '(')
            APPEND(*pending, (struct span){end, end + strcspn(unit->code + end, ";{")});
    } else if (opens_device_region(pragma)) {
        statement_list statements = parse_statement(unit, end);
        APPEND(unit->device_regions, (struct span){line->offset, statements.items->span.end});
        APPEND(*pending, statements.items->span);
        free(statements.items);
    }
    if (declares && pragma_has(pragma, "end"))
        *declared_from = 0;
}

void bar_with_callees(const struct unit *unit, struct span names)
{
    span_list pending = {0};
    APPEND(pending, names);
    for (size_t i = 0; i < pending.count; i++)
        bar_named(unit, pending.items[i], &pending);
    free(pending.items);
}

void bar_device_code(struct unit *unit)
{
    span_list pending = {0};
    size_t declared_from = 0;
    FOR_EACH (line, unit->map.lines) {
        const char *pragma = pragma_on(unit, line);
        if (pragma)
            read_directive(unit, line, pragma, &declared_from, &pending);
    }
    /* A region can call these without naming them. */
    FOR_EACH (routine, unit->routines)
        if (unit->device_regions.count && unit->is_cxx &&
            (routine->is_lambda || starts_with(routine->short_name, "operator") ||
             *routine->short_name == '~'))
            bar(routine, &pending);
    for (size_t i = 0; i < pending.count; i++)
        bar_named(unit, pending.items[i], &pending);
    free(pending.items);
    FOR_EACH (routine, unit->routines)
        routine->is_barred |= has_device_attribute(unit, routine) || is_launch_stub(unit, routine);
}

bool is_in_device_region(const struct unit *unit, size_t offset)
{
    FOR_EACH (region, unit->device_regions)
        if (span_holds(*region, offset))
            return true;
    return false;
}
