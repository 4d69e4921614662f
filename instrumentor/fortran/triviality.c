#include "instrumentor/fortran/triviality.h"

#include <string.h>

#include "instrumentor/fortran/intrinsics.h"
#include "instrumentor/fortran/jumps.h"
#include "instrumentor/fortran/loop_forms.h"
#include "instrumentor/fortran/names.h"
#include "instrumentor/trivial.h"

enum {
    NOT_TRIVIAL = MOST_TRIVIAL_OPERATIONS + 1
};

/* What the names in an expression cost. */
enum context {
    PASSED,   /* nothing: only an address is taken */
    COMPUTED, /* an array costs its elements; a name of unknown shape conforms to the rest */
    DECISIVE, /* the same, but a name of unknown shape may be a large array */
};

struct weighing {
    const struct source *source;
    struct scope *routine;
    unsigned operations, elements; /* of the statement in hand */
};

static unsigned weigh(const struct source *source, struct scope *routine);
static void weigh_expression(struct weighing *weighing, const char *at, const char *end,
                             enum context context);

static unsigned weigh_callee(const struct weighing *weighing, struct word name)
{
    struct scope *body = look_up_body(weighing->routine, name);
    return body ? weigh(weighing->source, body) : NOT_TRIVIAL;
}

/* Adds the cost of a function's own work, and returns the context of its arguments. */
static enum context weigh_function(struct weighing *weighing, struct meaning function,
                                   enum context context)
{
    bool is_users = function.kind == NAME_PROCEDURE || function.is_dummy;
    if (function.kind == NAME_STATEMENT_FUNCTION || function.kind == NAME_TYPE ||
        (!is_users && is_cheap_elemental(function.name)))
        return context == PASSED ? COMPUTED : context;
    if (!is_users && is_reduction(function.name))
        return DECISIVE;
    if (is_users || !is_inquiry(function.name))
        weighing->operations += weigh_callee(weighing, function.name);
    return PASSED;
}

static void weigh_shape(struct weighing *weighing, struct meaning meaning, enum context context)
{
    unsigned elements = meaning.kind == NAME_ARRAY                            ? meaning.elements
                        : meaning.kind == NAME_UNKNOWN && context == DECISIVE ? MANY_ELEMENTS
                                                                              : 1;
    if (context != PASSED && elements > weighing->elements)
        weighing->elements = elements;
}

/* reference := name [group]. Returns its end. */
static const char *weigh_reference(struct weighing *weighing, struct word name, bool is_component,
                                   enum context context)
{
    struct meaning meaning =
        is_component ? look_up_component(weighing->source, name) : look_up(weighing->routine, name);
    const char *group = word_end(name), *end = skip_group(group);
    if (*group != '(') {
        if (*group != '%' || meaning.kind == NAME_ARRAY)
            weigh_shape(weighing, meaning, context);
        return group;
    }
    weighing->operations++;
    bool has_range = *find_outside_groups(group + 1, ":") == ':';
    enum context inner = COMPUTED;
    if (has_range)
        weigh_shape(weighing, meaning, context == PASSED ? PASSED : DECISIVE);
    else if (meaning.kind != NAME_ARRAY && is_component)
        weighing->operations += NOT_TRIVIAL;
    else if (meaning.kind != NAME_ARRAY)
        inner = weigh_function(weighing, meaning, context);
    weigh_expression(weighing, group + 1, end, inner);
    return end;
}

static void weigh_expression(struct weighing *weighing, const char *at, const char *end,
                             enum context context)
{
    while (at < end && weighing->operations < NOT_TRIVIAL) {
        struct word name = next_name(at, end);
        bool is_component = name.start > at && name.start[-1] == '%';
        for (; at < name.start; at++) {
            bool is_dotted =
                *at == '.' && after_any(at, ".and. .or. .not. .eq .ne .lt .le .gt .ge");
            weighing->operations += is_dotted || (strchr("+-*/<>", *at) && at[1] != '*');
            weighing->operations += opens_implied_loop(at) ? NOT_TRIVIAL : 0;
        }
        if (name.length)
            at = weigh_reference(weighing, name, is_component, context);
    }
}

static bool is_subscript_in(const struct statement *loop, struct word index)
{
    for (const struct statement *at = loop->next; at != loop->closing; at = at->next) {
        const char *text = at->action, *end = strchr(text, '\0');
        for (struct word name; (name = next_name(text, end)).length; text = word_end(name))
            if (name.length == index.length && !memcmp(name.start, index.start, name.length) &&
                name.start > at->action && strchr("(,", name.start[-1]) &&
                assignment_sign(at->action))
                return true;
    }
    return false;
}

/* The trips of DO i = 1, N over a few parts of arrays, in a function or a pure subroutine; else 0.
 */
static unsigned unrolled_trips(const struct statement *loop)
{
    struct loop_index index = {0};
    if (!loop->scope->is_like_function || !next_loop_index(loop, &index) || index.step ||
        *index.end || small_value(loop->scope, index.first, index.last - 1) != 1)
        return 0;
    unsigned trips = small_value(loop->scope, index.last, index.end);
    return trips && trips <= MOST_UNROLLED_TRIPS && is_subscript_in(loop, index.name) ? trips : 0;
}

static void weigh_action(struct weighing *weighing, const struct statement *statement)
{
    const char *text = statement->action, *end = text + strlen(text), *rest;
    const char *sign = assignment_sign(text);
    if (sign) {
        bool is_pointer = sign[1] == '>';
        weighing->operations++;
        weigh_expression(weighing, text, sign, is_pointer ? PASSED : DECISIVE);
        weigh_expression(weighing, sign + 1, end, is_pointer ? PASSED : COMPUTED);
    } else if ((rest = after(text, "call"))) {
        bool is_bound = *find_outside_groups(rest, "%") == '%';
        weighing->operations += is_bound ? NOT_TRIVIAL : 1 + weigh_callee(weighing, name_at(rest));
        weigh_expression(weighing, skip_name(rest), end, PASSED);
    } else if ((rest = after_any(text, "if( elseif( selectcase( associate( case( goto("))) {
        weighing->operations += *text == 'c';
        weigh_expression(weighing, rest, skip_group(rest - 1), *text == 'a' ? PASSED : COMPUTED);
    } else if (statement->is_loop) {
        weighing->operations += unrolled_trips(statement) ? 1 : NOT_TRIVIAL;
    } else if (after(text, "endfile") ||
               !after_any(text, "return continue goto exit stop errorstop nullify( else end case "
                                "block selecttype selectrank typeis class rank")) {
        weighing->operations += NOT_TRIVIAL;
    }
}

static unsigned weigh_statement(const struct source *source, const struct statement *statement)
{
    struct weighing weighing = {source, statement->scope, 0, 1};
    /* A directive may make a routine wait for other threads. */
    if (statement->kind == STATEMENT_DIRECTIVE)
        return after(statement->text, "!dir:") ? 0 : NOT_TRIVIAL;
    if (statement->action != statement->body)
        weigh_expression(&weighing, after(statement->body, "if"), statement->action, COMPUTED);
    if (is_executable(statement) || assignment_sign(statement->text))
        weigh_action(&weighing, statement);
    for (const struct statement *at = statement->outer;
         at && weighing.operations && weighing.operations < NOT_TRIVIAL; at = at->outer)
        weighing.operations *= at->is_loop ? unrolled_trips(at) : 1;
    return weighing.operations < NOT_TRIVIAL ? weighing.operations * weighing.elements
                                             : NOT_TRIVIAL;
}

static unsigned weigh(const struct source *source, struct scope *routine)
{
    static unsigned depth;
    if (routine->weight || depth >= NOT_TRIVIAL || !routine->end)
        return routine->weight ? routine->weight : NOT_TRIVIAL;
    /* While it is being weighed, a recursive call finds it too heavy. */
    routine->weight = NOT_TRIVIAL;
    unsigned weight = 1;
    depth++;
    for (const struct statement *statement = routine->declarations_go_before;
         statement != routine->body_ends && weight < NOT_TRIVIAL; statement = statement->next)
        weight += statement->scope == routine ? weigh_statement(source, statement) : 0;
    depth--;
    if (weight < NOT_TRIVIAL && !jumps_backward(routine))
        routine->weight = weight;
    return routine->weight;
}

bool is_trivial(const struct source *source, struct scope *routine)
{
    return routine->kind == SCOPE_PROCEDURE && weigh(source, routine) < NOT_TRIVIAL;
}
