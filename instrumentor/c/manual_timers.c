#include "instrumentor/c/manual_timers.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"

struct timer_call {
    int effect;
    struct span subject; /* its first argument; empty if that says nothing of the timer */
};

static struct timer_call read_call(const struct unit *unit, struct span name, size_t opening)
{
    struct timer_call call = {0};
    struct routine_matches named = routines_named(unit, name);
    FOR_EACH (routine, named)
        call.effect = (*routine)->timer_effect ? (*routine)->timer_effect : call.effect;
    if (named.count || !starts_with(unit->code + name.start, "prof_"))
        return call;
    size_t length = name.end - name.start;
    call.effect = (length > 6 && starts_with(unit->code + name.end - 6, "_start")) -
                  starts_with(unit->code + name.end - 5, "_stop");
    /* Only a literal is sure to mean the same timer in two places, and no other. */
    struct span argument = next_token(unit, opening + 1);
    if (unit->code[argument.start] == '"')
        call.subject = argument;
    return call;
}

static bool may_pair(const struct unit *unit, struct timer_call a, struct timer_call b)
{
    size_t length = a.subject.end - a.subject.start;
    return a.effect != b.effect &&
           (!length || b.subject.end == b.subject.start ||
            !strncmp(unit->code + a.subject.start, unit->code + b.subject.start, length));
}

int timer_effect_of(const struct unit *unit, struct span code)
{
    LIST_OF(struct timer_call) calls = {0};
    bool follows_else = false, is_toggle = false;
    FOR_EACH_OWN_TOKEN (token, unit, code) {
        struct span next = next_token(unit, token.end);
        struct timer_call call = {0};
        if (token_is(unit, next, "(") && token_is_name(unit, token))
            call = read_call(unit, token, next.start);
        if (call.effect) {
            /* if (on) start(); else stop(); */
            is_toggle |= follows_else && calls.count == 1 && calls.items->effect != call.effect;
            APPEND(calls, call);
        }
        follows_else =
            token_is(unit, token, "else") || (follows_else && token_is(unit, token, "{"));
    }
    int effect = is_toggle && calls.count == 2;
    FOR_EACH (call, calls) {
        bool is_paired = false;
        for (const struct timer_call *other = call; !is_paired;) {
            if (other == (call->effect > 0 ? calls.items + calls.count - 1 : calls.items))
                break;
            other += call->effect;
            is_paired = may_pair(unit, *call, *other);
        }
        effect = is_paired || effect > 0 ? effect : call->effect;
    }
    free(calls.items);
    return effect;
}

void find_timer_effects(struct unit *unit)
{
    if (!strstr(unit->code, "prof_"))
        return;
    /* Callers see the effects of their callees, which may be defined further down. */
    bool has_changed = true;
    for (int round = 0; has_changed && round < 8; round++) {
        has_changed = false;
        FOR_EACH (routine, unit->routines) {
            int effect = timer_effect_of(unit, inside_of(routine));
            has_changed |= effect != routine->timer_effect;
            routine->timer_effect = effect;
        }
    }
}
