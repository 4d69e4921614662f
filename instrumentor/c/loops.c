#include "instrumentor/c/loops.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "instrumentor/c/device.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/loop_notes.h"
#include "instrumentor/c/manual_timers.h"
#include "instrumentor/c/sites.h"

static unsigned nest_of(const char *pragma)
{
    unsigned nest = 1;
    const char *const clauses[] = {"collapse", "ordered"};
    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        const char *at = memmem(pragma, strcspn(pragma, "\n"), clauses[i], strlen(clauses[i]));
        at = at ? at + strlen(clauses[i]) : "";
        at += strspn(at, " \t");
        if (*at != '(')
            continue;
        char *end;
        unsigned long count = strtoul(at + 1, &end, 10);
        if (!count || end[strspn(end, " \t")] != ')')
            return UINT_MAX; /* an expression */
        nest = count > nest ? (unsigned)count : nest;
    }
    return pragma_has(pragma, "tile") ? UINT_MAX : nest;
}

struct binding read_pragmas(const struct unit *unit, size_t loop_start)
{
    struct binding binding = {.nest = 1, .is_countable = true};
    const struct source_line *before = line_at(unit, end_of_previous_token(unit, loop_start) - 1);
    for (const struct source_line *line = line_at(unit, loop_start); line > before; line--) {
        const char *pragma = pragma_on(unit, line);
        if (!pragma)
            continue;
        if (!starts_with(pragma, "omp") && !starts_with(pragma, "acc")) {
            binding.first = line;
            continue;
        }
        /* The others apply to any statement, and so to the probe's block. */
        if (!pragma_has(pragma, "for simd loop taskloop distribute unroll tile kernels"))
            break;
        binding.first = line;
        binding.nest = nest_of(pragma) > binding.nest ? nest_of(pragma) : binding.nest;
        binding.is_simd |= pragma_has(pragma, "simd");
        binding.is_parallel = true;
        /* In a bare `omp for` each thread has a counter of its own, which no clause may name. */
        bool shares_counter = pragma_has(pragma, "parallel") || !pragma_has(pragma, "for");
        binding.reduction = shares_counter ? line : NULL;
        binding.is_countable &=
            starts_with(pragma, "omp") && (shares_counter || !binding.is_simd) &&
            !pragma_has(pragma, "loop taskloop distribute target unroll tile") &&
            !memmem(pragma, strcspn(pragma, "\n"), "inscan", 6);
    }
    return binding;
}

struct span body_of_nest(const statement_list *statements, size_t loop, unsigned nest)
{
    const struct statement *all = statements->items;
    for (; nest > 1; nest--) {
        do
            loop++;
        while (loop < statements->count && all[loop].kind == STATEMENT_BLOCK);
        if (loop >= statements->count || all[loop].kind != STATEMENT_LOOP)
            return (struct span){0};
    }
    struct span body = {0};
    for (size_t part = loop + 1; part < all[loop].after; part = all[part].after)
        body = (struct span){body.start ? body.start : all[part].span.start, all[part].span.end};
    return body;
}

void wrap_loop(struct unit *unit, struct span span, struct binding binding, char *opening)
{
    if (binding.first) {
        char *file = escape_for_c(must(strdup(binding.first->file))), *code = opening;
        opening = format_text("%s\n# %u \"%s\"\n", code, binding.first->number, file);
        free(file);
        free(code);
    }
    edit_wrap(&unit->edits, binding.first ? binding.first->offset : span.start, span.end, opening,
              format_text("}"));
}

static void probe_loop(struct unit *unit, const struct routine *routine,
                       const statement_list *statements, size_t index, struct binding binding)
{
    note_loop_nest(unit, statements, index);
    struct span span = statements->items[index].span;
    char *name = loop_name(routine->name, line_at(unit, span.start)->number);
    struct site site = make_site(unit, SITE_LOOP, name, span, NULL);
    struct span body = body_of_nest(statements, index, binding.nest);
    bool counts = binding.is_countable && body.end;
    char *entry = entry_text(unit, routine, "__prof_enter", &site);
    char *opening = format_text(
        "{long __prof_trips%u = %d; struct __prof_loop __prof_loop%u __attribute__((__cleanup__("
        "__prof_cleanup_loop), __unused__)) = __extension__(struct __prof_loop){%s, 0x%" PRIx64
        "UL, &__prof_trips%u};",
        site.number, counts ? 0 : -1, site.number, entry, site.key, site.number);
    wrap_loop(unit, span, binding, opening);
    /* From the token before the body, so that the body keeps its own pragmas. */
    if (counts)
        edit_wrap(&unit->edits, end_of_previous_token(unit, body.start), body.end,
                  format_text("{__prof_trips%u++;", site.number), format_text("}"));
    if (counts && binding.reduction)
        edit_insert(&unit->edits,
                    binding.reduction->offset +
                        strcspn(unit->text + binding.reduction->offset, "\n"),
                    format_text(" reduction(+:__prof_trips%u)", site.number));
    free(site.arguments);
    free(entry);
    free(name);
}

void probe_loops(struct unit *unit, const struct routine *routine, const statement_list *statements)
{
    /* The loops of a routine that is only counted are unrolled into its caller's. */
    if (routine->probe != PROBE_START_AND_STOP && !routine->timer_effect)
        return;
    /* For each statement, how many more levels of loops within it are timed. */
    unsigned *levels = must(calloc(statements->count, sizeof *levels));
    levels[0] = routine->choice.loop_depth;
    for (size_t i = 1; i < statements->count; i++) {
        const struct statement *statement = &statements->items[i];
        levels[i] = levels[statement->parent];
        if (!levels[i] || !is_loop(unit, statement))
            continue;
        levels[i]--;
        struct binding binding = read_pragmas(unit, statement->span.start);
        bool is_offloaded = is_in_device_region(unit, statement->span.start);
        if (binding.nest > 1 || binding.is_simd || is_offloaded)
            levels[i] = 0;
        binding.is_countable &= !is_offloaded;
        const char *obstacle =
            (binding.first ? is_in_device_region(unit, binding.first->offset - 1) : is_offloaded)
                ? "it may run on a device"
            : has_side_doors(unit, statements, i, statement->after)
                ? "a jump enters it, or a computed jump leaves it"
            : timer_effect_of(unit, statement->span) ? "it starts or stops a manual timer"
                                                     : NULL;
        const struct source_line *line = line_at(unit, statement->span.start);
        if (obstacle)
            report_untimed(line->file, line->number, "this loop", obstacle);
        else
            probe_loop(unit, routine, statements, i, binding);
    }
    free(levels);
}
