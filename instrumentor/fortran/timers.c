#include "instrumentor/fortran/timers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/names.h"

/* What some code does to the timers that are running. */
enum effect {
    STARTS = 1,
    STOPS = 2,
    KNOWN = 4
};

enum {
    MOST_CALL_DEPTH = 64
};

struct timer {
    const char *arguments;
    const struct statement *started_at; /* NULL once it has stopped */
};

typedef LIST_OF(struct timer) timer_list;

static unsigned effect_of_statements(const struct statement *first, const struct statement *end,
                                     unsigned depth);

/* The user's own wrappers of the API count too, where this source has them. */
static unsigned effect_of_call(struct scope *caller, struct word name, unsigned depth)
{
    struct scope *callee = look_up_body(caller, name);
    if (callee && !callee->timer_effect && depth < MOST_CALL_DEPTH) {
        callee->timer_effect = KNOWN;
        callee->timer_effect |=
            effect_of_statements(callee->body_starts, callee->body_ends, depth + 1);
    }
    if (callee)
        return callee->timer_effect & ~(unsigned)KNOWN;
    if (!after_any(name.start, "prof_ tau_") || name.length < strlen("tau_stop"))
        return 0;
    return after(word_end(name) - strlen("_start"), "_start") ? STARTS
           : after(word_end(name) - strlen("_stop"), "_stop") ? STOPS
                                                              : 0;
}

static char *in_one_spelling(char *text)
{
    for (char *at = without_blanks(text); *at; at++)
        *at = (char)(*at == '"' ? '\'' : tolower((unsigned char)*at));
    return text;
}

static struct timer *find_timer(const timer_list *timers, const char *arguments)
{
    FOR_EACH (timer, *timers)
        if (!strcmp(timer->arguments, arguments))
            return timer;
    return NULL;
}

/* A start and a stop in two branches of one construct are never both executed. */
static bool in_other_branch(const struct statement *start, const struct statement *stop)
{
    for (const struct statement *at = start; start->outer && at != stop; at = at->next)
        if (at->kind == STATEMENT_DIVIDING && at->outer == start->outer)
            return stop->index < start->outer->closing->index;
    return false;
}

static unsigned effect_of_statements(const struct statement *first, const struct statement *end,
                                     unsigned depth)
{
    timer_list timers = {0};
    unsigned total = 0;
    for (const struct statement *at = first; at != end; at = at->next) {
        const char *callee = is_executable(at) ? after_keyword(at->action, "call") : NULL;
        unsigned effect = callee ? effect_of_call(at->scope, name_at(callee), depth) : 0;
        if (!effect)
            continue;
        const char *arguments = in_one_spelling(spell(at, skip_name(callee), strchr(callee, '\0')));
        struct timer *timer = find_timer(&timers, arguments);
        if (effect == (STARTS | STOPS) || (effect == STOPS && !timer))
            total |= effect;
        else if (effect == STOPS && timer->started_at && in_other_branch(timer->started_at, at))
            total |= STARTS | STOPS;
        else if (timer)
            timer->started_at = effect == STARTS ? at : NULL;
        else
            APPEND(timers, (struct timer){arguments, at});
    }
    FOR_EACH (timer, timers)
        total |= timer->started_at ? STARTS : 0;
    free(timers.items);
    return total;
}

bool balances_timers(const struct statement *first, const struct statement *end)
{
    return !effect_of_statements(first, end, 0);
}
