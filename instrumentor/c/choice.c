#include "instrumentor/c/choice.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/device.h"
#include "instrumentor/c/instances.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/manual_timers.h"
#include "instrumentor/c/merging.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/tail_calls.h"
#include "instrumentor/c/triviality.h"
#include "instrumentor/c/work.h"

#define BARRING_ATTRIBUTES \
    "naked __naked__ no_instrument_function __no_instrument_function__ interrupt __interrupt__"

/* An ifunc resolver runs before thread-local storage exists. */
static void bar_resolvers(struct unit *unit)
{
    for (const char *at = unit->code; (at = strstr(at, "ifunc")); at++) {
        struct span opening = next_token(unit, next_token(unit, (size_t)(at - unit->code)).end);
        struct span quoted = next_token(unit, opening.end);
        if (!token_is(unit, opening, "(") || unit->code[quoted.start] != '"' ||
            quoted.end < quoted.start + 3)
            continue;
        bar_with_callees(unit, (struct span){quoted.start + 1, quoted.end - 1});
    }
}

/* Before version 9, gcc cannot say whether code runs while it is compiled. Its headers tell. */
static bool can_probe_constexpr(const struct unit *unit)
{
    FOR_EACH (file, unit->map.files) {
        const char *version = after(strstr(*file, "/include/c++/"), "/include/c++/");
        if (version)
            return !unit->is_cautious && (*version == 'v' || strtoul(version, NULL, 10) >= 9);
    }
    return !unit->is_cautious;
}

static bool cannot_hold_a_probe(const struct unit *unit, const struct routine *routine)
{
    return has_attribute(unit, routine, BARRING_ATTRIBUTES) ||
           span_has_token(unit, routine->head, "__GIMPLE __RTL") || /* the body is not C */
           (unit->is_cxx &&
            (span_has_token(unit, routine->head, "consteval") ||
             (may_run_while_compiling(unit, routine) && !can_probe_constexpr(unit))));
}

/* A coroutine is left and resumed with no entry or exit; a musttail call allows no exit. */
static bool cannot_be_stopped(const struct unit *unit, const struct routine *routine)
{
    FOR_EACH_OWN_TOKEN (token, unit, inside_of(routine))
        if (token_is(unit, token, "musttail __musttail__") ||
            (unit->is_cxx && token_is(unit, token, "co_await co_yield co_return")))
            return true;
    return false;
}

/* A cleanup makes C++ end the program if a thread is cancelled where no exception was foreseen. */
static bool cancels_at_any_moment(const struct unit *unit)
{
    if (!unit->is_cxx || !strstr(unit->code, "pthread_setcanceltype"))
        return false;
    FOR_EACH (routine, unit->routines)
        if (span_has_token(unit, routine->body, "PTHREAD_CANCEL_ASYNCHRONOUS"))
            return true;
    return false;
}

static bool is_asked_for(const struct routine *routine)
{
    return routine->is_main || routine->choice.is_forced || routine->choice.names_loops ||
           (routine->choice.loop_depth &&
            (is_declared_inline(routine) ? routine->has_long_loop : routine->may_have_long_loop));
}

/* A compiler may drop a new and its delete, side effects and all, unless it has inlined them first.
   Even a count can make a tiny one too large for that. */
static bool is_tiny_new_or_delete(const struct unit *unit, const struct routine *routine)
{
    enum {
        MOST_TOKENS = 40
    };
    return unit->is_optimised && routine->size <= MOST_TOKENS &&
           (starts_with(routine->qualified_name, "operator new") ||
            starts_with(routine->qualified_name, "operator delete"));
}

/* The rule, as doc/building.md states it. */
static enum probe probe_for(const struct unit *unit, const struct routine *routine)
{
    if (!is_asked_for(routine) && sets_rounding(unit, routine))
        return PROBE_COUNT;
    if (is_asked_for(routine) || routine->is_never_inlined)
        return PROBE_START_AND_STOP;
    if (is_tiny_new_or_delete(unit, routine))
        return PROBE_LISTED;
    if (unit->is_cxx && is_inline_by_form(unit, routine) && is_trivial(unit, routine))
        return PROBE_LISTED;
    if (routine->work == WORK_NEVER || must_merge(unit, routine) || may_fuse_result(unit, routine))
        return PROBE_COUNT;
    return routine->work == WORK_SOMETIMES && may_merge_into_loop(unit, routine)
               ? PROBE_COUNT
               : PROBE_START_AND_STOP;
}

void choose_routines(struct unit *unit)
{
    bar_device_code(unit);
    bar_resolvers(unit);
    find_timer_effects(unit);
    find_mentions(unit);
    FOR_EACH (routine, unit->routines)
        routine_work(unit, routine);
    find_calls_in_loops(unit);
    bool allows_cleanups = !cancels_at_any_moment(unit);
    FOR_EACH (routine, unit->routines) {
        struct routine_identity identity = {
            .name = routine->qualified_name,
            .file = file_of(unit, routine),
            .result = routine->result,
            .parameters = routine->parameters,
        };
        routine->choice = selection_for_routine(&unit->selection, &identity);
        routine->is_barred = routine->is_barred || cannot_hold_a_probe(unit, routine);
        if (routine->is_barred || routine->choice.is_excluded ||
            (routine->timer_effect && !routine->is_main))
            continue;
        routine->allows_cleanups =
            (allows_cleanups || routine->is_main) && !cannot_be_stopped(unit, routine);
        routine->probe = probe_for(unit, routine);
        if (routine->probe == PROBE_COUNT && names_instances(unit, routine))
            routine->probe = PROBE_START_AND_STOP;
        if (routine->probe == PROBE_START_AND_STOP && !routine->allows_cleanups)
            routine->probe = PROBE_COUNT;
        if (routine->probe == PROBE_COUNT && unit->counts == COUNTS_NOWHERE)
            routine->probe = PROBE_LISTED;
    }
    find_tail_recursion(unit);
}

bool takes_inner_probes(const struct unit *unit, const struct routine *routine)
{
    return !unit->is_cautious && !routine->is_barred && !routine->choice.is_excluded &&
           (routine->allows_cleanups || routine->timer_effect) &&
           !(routine->is_constexpr && is_before_cxx14(unit));
}
