#include "instrumentor/fortran/choice.h"

#include <string.h>

#include "instrumentor/fortran/jumps.h"
#include "instrumentor/fortran/names.h"

enum {
    CHARACTERS_PER_TOKEN = 3,
    LONGEST_TAIL_CYCLE = 4
};

static bool is_small_enough_to_merge(const struct scope *routine)
{
    size_t size = 0;
    FOR_EACH_STATEMENT (statement, routine)
        size += strlen(statement->text);
    return size / CHARACTERS_PER_TOKEN <= LARGEST_MERGED && !routine->is_recursive;
}

static bool is_declared_simd(const struct scope *routine)
{
    for (const struct statement *at = routine->heading; at != routine->body_starts; at = at->next)
        if (after(at->text, "!omp:declaresimd"))
            return true;
    return false;
}

/* Does nothing but the ends of constructs lie between the statement and the routine's return? */
static bool is_last(const struct scope *routine, const struct statement *statement)
{
    for (const struct statement *at = statement->next; at != routine->body_ends; at = at->next) {
        if (at->kind == STATEMENT_DIVIDING && at->outer)
            at = at->outer->closing;
        else if (at->kind != STATEMENT_CLOSING || (at->outer && at->outer->is_loop))
            return is_return(at) && at->action == at->body;
    }
    return true;
}

/* The caller's addition may be fused with it; see may_fuse_result in instrumentor/c/merging.h. */
static bool ends_in_product(const struct scope *routine)
{
    FOR_EACH_STATEMENT (statement, routine) {
        const char *sign = assignment_sign(statement->action);
        if (sign && sign[1] && is_last(routine, statement) && *find_outside_groups(sign, "*") &&
            !*find_outside_groups(sign + 2, "+-"))
            return true;
    }
    return false;
}

/* See sets_rounding in instrumentor/c/merging.h. */
static bool sets_rounding(const struct scope *routine)
{
    FOR_EACH_STATEMENT (statement, routine)
        if (after(statement->action, "callieee_set_rounding_mode("))
            return true;
    return false;
}

static bool takes_values(const struct scope *routine)
{
    for (const struct statement *at = routine->heading; at != routine->body_starts; at = at->next)
        if (after(at->text, "value") || strstr(at->text, ",value"))
            return true;
    return false;
}

/* An argument that is computed lives in the caller's frame, unless it is passed by value. */
static struct scope *tail_callee(struct scope *routine, const struct statement *statement)
{
    const char *sign = assignment_sign(statement->action);
    struct word name = name_at(sign ? sign + 1 : after(statement->action, "call") ?: "");
    const char *end = skip_group(word_end(name));
    struct scope *callee =
        name.length && !*end && is_last(routine, statement) ? look_up_body(routine, name) : NULL;
    return callee && (takes_values(callee) || !strpbrk(word_end(name), "+-*/")) ? callee : NULL;
}

static bool reaches_by_tail_calls(struct scope *from, const struct scope *goal, unsigned steps)
{
    FOR_EACH_STATEMENT (statement, from) {
        struct scope *callee = tail_callee(from, statement);
        if (callee == goal ||
            (callee && steps > 1 && reaches_by_tail_calls(callee, goal, steps - 1)))
            return true;
    }
    return false;
}

bool needs_start_and_stop(const struct source *source, struct scope *routine,
                          struct routine_choice choice)
{
    const struct dialect *dialect = &source->dialect;
    /* The compiler makes a loop of it, and a stop after the call would prevent that. */
    if (dialect->makes_tail_calls && strstr(routine->heading->text, "recursive") &&
        reaches_by_tail_calls(routine, routine, LONGEST_TAIL_CYCLE))
        return false;
    if (routine->kind != SCOPE_PROCEDURE || choice.is_forced || choice.names_loops ||
        (choice.loop_depth && routine->has_long_loop))
        return true;
    bool may_merge = is_small_enough_to_merge(routine);
    if (routine->work == WORK_NEVER || is_declared_simd(routine) ||
        (may_merge && sets_rounding(routine)) ||
        (may_merge && dialect->has_fma && routine->is_like_function && ends_in_product(routine)))
        return false;
    return routine->work == WORK_ALWAYS || !may_merge ||
           !(routine->is_like_function || routine->is_in_light_loop);
}
