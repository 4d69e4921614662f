#include "instrumentor/c/probes.h"

#include <stdlib.h>

#include "instrumentor/c/constructors.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/tail_calls.h"
#include "prelude_text.h"

#define RESUMING_CALLS "setjmp _setjmp sigsetjmp __sigsetjmp swapcontext getcontext vfork"

static struct span extent_of(const struct routine *routine)
{
    return (struct span){routine->name_offset,
                         routine->try_block.end ? routine->try_block.end : routine->body.end};
}

/* A count must not pass for that of all the instances. */
static const char *name_for(const struct routine *routine, const char *instances)
{
    return routine->spares_small ? format_text("%s%s", routine->name, instances) : routine->name;
}

/* Wraps the calls that may return from another call path. Returns whether there are any. */
static bool wrap_resumptions(struct unit *unit, const struct routine *routine, unsigned number)
{
    bool found = false;
    struct span previous = {0};
    FOR_EACH_OWN_TOKEN (token, unit, inside_of(routine)) {
        struct span opening =
            token_is(unit, token, RESUMING_CALLS) && !token_is(unit, previous, ". > : int")
                ? next_token(unit, token.end)
                : token;
        if (opening.start > token.start && token_is(unit, opening, "(")) {
            edit_wrap(&unit->edits, token.start, skip_brackets(unit, opening.start),
                      format_text("__prof_resume("), format_text(", __prof_node%u)", number));
            found = true;
        }
        previous = token;
    }
    return found;
}

/* __label__ and the standard pragmas must come first in their block. */
static bool needs_inner_block(const struct unit *unit, size_t after_brace)
{
    struct span first = next_token(unit, after_brace);
    return token_is(unit, first, "__label__") ||
           memmem(unit->text + after_brace, first.start - after_brace, "pragma", 6);
}

/* In C++11 a constexpr routine is one return statement, so its probe is part of the expression. */
static void probe_return_value(struct unit *unit, const struct routine *routine,
                               const struct site *site)
{
    FOR_EACH_OWN_TOKEN (token, unit, inside_of(routine)) {
        struct span value = next_token(unit, token.end);
        /* Neither a list nor a null pointer may follow a comma. */
        bool is_null = token_is(unit, value, "0 __null") &&
                       clang_getCanonicalType(clang_getCursorResultType(routine->cursor)).kind ==
                           CXType_Pointer;
        if (token_is(unit, token, "return") && !token_is(unit, value, "{ ;") && !is_null)
            edit_insert(&unit->edits, token.end,
                        format_text(" (void)(__builtin_is_constant_evaluated() ? 0 : "
                                    "((void)__prof_guard(__prof_enter(%s)), 0)),",
                                    site->arguments));
    }
}

static void insert_probe(struct unit *unit, const struct routine *routine, const char *compiler)
{
    struct site site = make_site(unit, routine->choice.kind, name_for(routine, SITE_OF_LARGE),
                                 extent_of(routine), compiler);
    if (routine->is_constexpr && is_before_cxx14(unit)) {
        probe_return_value(unit, routine, &site);
        return;
    }
    bool is_counted = probe_initialisers(unit, routine, &site);
    const char *entry = is_counted                   ? "__prof_reenter"
                        : routine->choice.is_dynamic ? "__prof_enter_dynamic"
                        : routine->takes_over        ? "__prof_take_over"
                        : unit->calls_out            ? "__prof_enter"
                                                     : "__prof_enter_inline";
    bool may_be_left =
        routine->may_leave_early || routine->spares_small || may_run_while_compiling(unit, routine);
    const char *variant = wrap_tail_calls(unit, routine, site.number) ? "_tail"
                          : may_be_left                               ? "_open"
                                                                      : "";
    char *cleanup = format_text("__prof_cleanup%s%s", variant, unit->calls_out ? "" : "_inline");
    char *frame = frame_text(&site, cleanup, entry_text(unit, routine, entry, &site));
    char *node = wrap_resumptions(unit, routine, site.number)
                     ? format_text("struct __prof_node *volatile __prof_node%u = __prof_current;",
                                   site.number)
                     : format_text("%s", "");

    if (routine->try_block.end && !probe_handlers(unit, routine, &site)) {
        edit_wrap(&unit->edits, routine->try_block.start, routine->try_block.end,
                  format_text("{%s%s", frame, node), format_text("}"));
    } else {
        size_t brace_length = unit->code[routine->body.start] == '{' ? 1 : 2; /* or the digraph */
        size_t start = routine->body.start + brace_length;
        bool nested = needs_inner_block(unit, start);
        edit_insert(&unit->edits, start, format_text("%s%s%s", frame, node, nested ? "{" : ""));
        if (nested)
            edit_insert(&unit->edits, routine->body.end - brace_length, format_text("}"));
    }
    free(site.arguments);
    free(cleanup);
    free(frame);
    free(node);
}

void insert_probes(struct unit *unit)
{
    bool compiler_named = false;
    find_tail_recursion(unit);
    FOR_EACH (routine, unit->routines) {
        if (routine->is_probed)
            insert_probe(unit, routine,
                         routine->is_main || !compiler_named ? unit->compiler : NULL);
        compiler_named |= routine->is_probed;
    }
}

/* The first markers name the file and the directory for the debugger, and must stay first. */
static const struct source_line *line_after_opening(const struct unit *unit)
{
    const struct source_line *line = unit->map.lines.items;
    if (line->is_marker)
        line++;
    if (line->is_marker && ends_with(line[1].file, "//"))
        line++;
    return line;
}

/* Assembly that lists the trivial routines, for the report. */
static char *list_unprobed(const struct unit *unit)
{
    char *text;
    size_t size, count = 0;
    FILE *out = must(open_memstream(&text, &size));
    FOR_EACH (routine, unit->routines) {
        if ((routine->is_probed && !routine->spares_small) || routine->is_barred ||
            routine->choice.is_excluded || routine->timer_effect)
            continue;
        if (!count++)
            fputs("__asm__(\".pushsection " SITE_UNPROBED_SECTION ",\\\"MS\\\",%progbits,1\\n",
                  out);
        char *descriptor = escape_for_c(escape_for_c(describe_span(
            unit, SITE_ROUTINE, name_for(routine, SITE_OF_SMALL), extent_of(routine), NULL)));
        fprintf(out, ".string \\\"%s\\\"\\n", descriptor);
        free(descriptor);
    }
    fputs(count ? ".popsection\");" : "", out);
    fclose(out);
    return text;
}

static const char *prelude_for(const struct unit *unit)
{
    if (!unit->is_cxx)
        return unit->is_portable ? PRELUDE_0_1 : PRELUDE_0_0;
    if (is_before_cxx14(unit) || unit->is_cautious)
        return unit->is_portable ? PRELUDE_98_1 : PRELUDE_98_0;
    return unit->is_portable ? PRELUDE_14_1 : PRELUDE_14_0;
}

/* All on line 0, which leaves the line table as it was, and as a system header, which is silent. A
   module takes it in its global fragment, where only included text may stand. */
void insert_prelude(struct unit *unit)
{
    char *unprobed = list_unprobed(unit);
    const struct source_line *fragment = unit->module.fragment;
    const struct source_line *position =
        fragment ? fragment : unit->map.lines.items + unit->map.lines.items->is_marker;
    char *file = escape_for_c(must(strdup(position->file)));
    const char *prelude = unit->site_count ? prelude_for(unit) : "";
    bool in_module = unit->module.exists;
    if (*prelude || *unprobed)
        edit_insert(&unit->edits, (fragment ? fragment : line_after_opening(unit))->offset,
                    format_text("%s# 0 \"%s\"%s 3\n%s%s\n# %u \"%s\"%s\n",
                                in_module && !fragment ? "module;\n" : "", file,
                                in_module ? " 1" : "", prelude, unprobed, position->number, file,
                                in_module ? " 2" : ""));
    free(unprobed);
    free(file);
}
