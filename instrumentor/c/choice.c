#include "instrumentor/c/choice.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/device.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/manual_timers.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/triviality.h"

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
        struct routine_matches named =
            routines_named(unit, (struct span){quoted.start + 1, quoted.end - 1});
        FOR_EACH (routine, named)
            (*routine)->is_barred = true;
    }
}

static bool has_barring_attribute(const struct unit *unit, struct span head)
{
    FOR_EACH_TOKEN (token, unit, head) {
        struct span list = {token.end, token.end};
        if (token_is(unit, token, "__attribute__ __attribute"))
            list.end = skip_brackets(unit, token.end);
        else if (starts_with(unit->code + token.start, "[["))
            list.end = skip_brackets(unit, token.start);
        if (span_has_token(unit, list, BARRING_ATTRIBUTES))
            return true;
    }
    return false;
}

static bool cannot_hold_a_probe(const struct unit *unit, const struct routine *routine)
{
    if (has_barring_attribute(unit, routine->head) ||
        (!routine->is_lambda && !clang_Cursor_isNull(routine->cursor) &&
         has_barring_attribute(unit, span_of(clang_getCanonicalCursor(routine->cursor)))))
        return true;
    if (unit->is_cxx && (span_has_token(unit, routine->head, "consteval") ||
                         (unit->is_cautious && may_run_while_compiling(unit, routine))))
        return true;
    /* A coroutine is left and resumed with no entry or exit; a musttail call allows no exit. */
    FOR_EACH_OWN_TOKEN (token, unit, inside_of(routine))
        if (token_is(unit, token, "musttail __musttail__") ||
            (unit->is_cxx && token_is(unit, token, "co_await co_yield co_return")))
            return true;
    return false;
}

/* May a selection file have asked for loops or lines in it? */
static bool is_selected_within(const struct unit *unit, const struct routine *routine)
{
    return routine->choice.names_loops ||
           selection_ranges(&unit->selection, file_of(unit, routine)).count;
}

void choose_routines(struct unit *unit)
{
    bar_device_code(unit);
    bar_resolvers(unit);
    find_timer_effects(unit);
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
        bool is_spared =
            !routine->is_main && !routine->choice.is_forced && is_trivial(unit, routine);
        routine->is_probed = !is_spared || routine->small_when;
        routine->spares_small =
            is_spared && routine->small_when && !is_selected_within(unit, routine);
    }
}

bool takes_inner_probes(const struct unit *unit, const struct routine *routine)
{
    return !unit->is_cautious && !routine->is_barred && !routine->choice.is_excluded &&
           !(routine->is_constexpr && is_before_cxx14(unit));
}
