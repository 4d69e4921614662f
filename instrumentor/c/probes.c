#include "instrumentor/c/probes.h"

#include <stdlib.h>

#include "instrumentor/c/constructors.h"
#include "instrumentor/c/counts.h"
#include "instrumentor/c/instances.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/merging.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/tail_calls.h"
#include "instrumentor/c/watches.h"
#include "prelude_text.h"

#define RESUMING_CALLS "setjmp _setjmp sigsetjmp __sigsetjmp swapcontext getcontext vfork"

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

/* An exception runs no exit in the C and Fortran routines that it passes through. */
static void probe_catches(struct unit *unit, const struct routine *routine)
{
    struct span all = {routine->body.start + 1,
                       routine->try_block.end ? routine->try_block.end : routine->body.end};
    FOR_EACH_OWN_TOKEN (token, unit, all) {
        if (!token_is(unit, token, "catch"))
            continue;
        struct span brace = next_token(unit, skip_brackets(unit, token.end));
        if (token_is(unit, brace, "{"))
            edit_insert(
                &unit->edits, brace.end,
                format_text("%s__prof_caught();", may_run_while_compiling(unit, routine)
                                                      ? "if (!__builtin_is_constant_evaluated()) "
                                                      : ""));
    }
}

/* __label__ and the standard pragmas must come first in their block. */
static bool needs_inner_block(const struct unit *unit, size_t after_brace)
{
    struct span first = next_token(unit, after_brace);
    return token_is(unit, first, "__label__") ||
           memmem(unit->text + after_brace, first.start - after_brace, "pragma", 6);
}

static void insert_at_start(struct unit *unit, const struct routine *routine, const char *text)
{
    size_t brace_length = unit->code[routine->body.start] == '{' ? 1 : 2; /* or the digraph */
    size_t start = routine->body.start + brace_length;
    bool nested = needs_inner_block(unit, start);
    edit_insert(&unit->edits, start, format_text("%s%s", text, nested ? "{" : ""));
    if (nested)
        edit_insert(&unit->edits, routine->body.end - brace_length, format_text("}"));
}

/* In C++11 a constexpr routine is one return statement, so its probe is part of the expression. */
static void probe_return_value(struct unit *unit, const struct routine *routine, const char *probe)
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
                                    "((void)%s, 0)),",
                                    probe));
    }
}

/* Old C wants its declarations first, so there the probe is one. */
static void insert_count(struct unit *unit, struct routine *routine)
{
    char *count = format_text("++%s", count_of(unit, routine));
    char *text = !unit->is_cxx
                     ? format_text("int __prof_counted%u __attribute__((__unused__)) = (%s, 0);",
                                   unit->site_count++, count)
                 : may_run_while_compiling(unit, routine)
                     ? format_text("if (!__builtin_is_constant_evaluated()) {%s;}", count)
                     : format_text("%s;", count);
    if (routine->is_constexpr && is_before_cxx14(unit))
        probe_return_value(unit, routine, count);
    else
        insert_at_start(unit, routine, text);
    free(count);
    free(text);
}

static char *start_text(struct unit *unit, struct routine *routine, const struct site *site,
                        bool may_branch)
{
    bool has_count = unit->counts != COUNTS_NOWHERE && !wants_every_instance(unit, routine);
    if (routine->takes_over && !has_count)
        return format_text("__prof_take_over(0, %s)", site->arguments);
    if (routine->choice.is_dynamic || !has_count)
        return format_text("__prof_enter%s(%s)", routine->choice.is_dynamic ? "_dynamic" : "",
                           site->arguments);
    const char *count = count_of(unit, routine);
    if (may_branch)
        return format_text("__prof_hide(__builtin_expect(--%s < 0%s, 0) ? __prof_%s(&%s, %s) : 0)",
                           count, routine->takes_over ? " || __prof_giver" : "",
                           routine->takes_over ? "take_over" : "start", count, site->arguments);
    return routine->takes_over
               ? format_text("(--%s, __prof_take_over(&%s, %s))", count, count, site->arguments)
               : format_text("__prof_count_and_start(&%s, %s)", count, site->arguments);
}

static void insert_start_and_stop(struct unit *unit, struct routine *routine, const char *compiler)
{
    struct site site = site_of_descriptor(unit, routine_descriptor(unit, routine, compiler));
    tell_instances_apart(unit, routine, &site);
    bool may_branch = may_run_while_compiling(unit, routine) ||
                      !(unit->avoids_branches || may_fuse_argument(unit, routine));
    char *start = start_text(unit, routine, &site, may_branch);
    if (routine->is_constexpr && is_before_cxx14(unit)) {
        probe_return_value(unit, routine, format_text("__prof_guard(%s)", start));
        return;
    }
    char *restart = format_text("%s%s__prof_reenter(%s)", routine->count ?: "",
                                routine->count ? " > 0 ? 0 : " : "", site.arguments);
    const char *entry = probe_initialisers(unit, routine, start, restart) ? restart : start;
    const char *cleanup = wrap_tail_calls(unit, routine, site.number) ? "__prof_leave_tail"
                          : may_branch                                ? "__prof_leave"
                                                                      : "__prof_stop";
    char *frame = frame_text(&site, cleanup, entry_at_run_time(unit, routine, must(strdup(entry))));
    char *text = wrap_resumptions(unit, routine, site.number)
                     ? format_text("%svolatile unsigned long __prof_node%u = __prof_here();", frame,
                                   site.number)
                     : must(strdup(frame));
    if (routine->try_block.end && !probe_handlers(unit, routine, &site))
        edit_wrap(&unit->edits, routine->try_block.start, routine->try_block.end,
                  format_text("{%s", text), format_text("}"));
    else
        insert_at_start(unit, routine, text);
    free(site.arguments);
    free(start);
    free(restart);
    free(frame);
    free(text);
}

void insert_probes(struct unit *unit)
{
    bool compiler_named = false;
    FOR_EACH (routine, unit->routines) {
        if (unit->is_cxx && routine->probe != PROBE_NONE && !unit->is_cautious)
            probe_catches(unit, routine);
        if (routine->probe == PROBE_COUNT)
            insert_count(unit, routine);
        if (routine->probe != PROBE_START_AND_STOP)
            continue;
        insert_start_and_stop(unit, routine,
                              routine->is_main || !compiler_named ? unit->compiler : NULL);
        compiler_named = true;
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
    char *counts;
    size_t size;
    FILE *out = must(open_memstream(&counts, &size));
    write_counts(unit, out);
    declare_watch_marks(unit, out);
    fclose(out);
    const struct source_line *fragment = unit->module.fragment;
    const struct source_line *position =
        fragment ? fragment : unit->map.lines.items + unit->map.lines.items->is_marker;
    char *file = escape_for_c(must(strdup(position->file)));
    const char *prelude = unit->edits.count ? prelude_for(unit) : "";
    bool in_module = unit->module.exists;
    if (*prelude || *counts)
        edit_insert(&unit->edits, (fragment ? fragment : line_after_opening(unit))->offset,
                    format_text("%s# 0 \"%s\"%s 3\n%s%s\n# %u \"%s\"%s\n",
                                in_module && !fragment ? "module;\n" : "", file,
                                in_module ? " 1" : "", prelude, counts, position->number, file,
                                in_module ? " 2" : ""));
    free(counts);
    free(file);
}
