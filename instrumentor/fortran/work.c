#include "instrumentor/fortran/work.h"

#include <string.h>

#include "instrumentor/fortran/intrinsics.h"
#include "instrumentor/fortran/jumps.h"
#include "instrumentor/fortran/loop_forms.h"
#include "instrumentor/fortran/names.h"

/* What an array's name in an expression means. */
enum context {
    PASSED,   /* nothing: only an address is taken */
    COMPUTED, /* a loop over it; a name of unknown shape conforms to the rest */
    DECISIVE, /* the same, but a name of unknown shape may be a large array */
};

struct reading {
    const struct source *source;
    struct scope *routine;
    bool marks_callees; /* as being in a light loop */
    enum work work;
};

static enum work routine_work(const struct source *source, struct scope *routine);
static enum work range_work(const struct reading *reading, const struct statement *first,
                            const struct statement *end);
static void read_expression(struct reading *reading, const char *at, const char *end,
                            enum context context);

static void add(struct reading *reading, enum work work)
{
    reading->work = more_work(reading->work, work);
}

static void read_call(struct reading *reading, struct word name)
{
    struct scope *callee = look_up_body(reading->routine, name);
    reading->routine->is_recursive |= callee && callee->is_being_read;
    add(reading, callee ? routine_work(reading->source, callee) : WORK_ALWAYS);
    if (callee && reading->marks_callees && !callee->is_in_light_loop) {
        callee->is_in_light_loop = true;
        range_work(&(struct reading){reading->source, callee, true, WORK_NEVER},
                   callee->body_starts, callee->body_ends);
    }
}

/* Returns the context of its arguments. */
static enum context read_function(struct reading *reading, struct meaning function,
                                  enum context context)
{
    bool is_users = function.kind == NAME_PROCEDURE || function.is_dummy;
    if (function.kind == NAME_STATEMENT_FUNCTION || function.kind == NAME_TYPE ||
        (!is_users && is_cheap_elemental(function.name)))
        return context == PASSED ? COMPUTED : context;
    if (!is_users && is_reduction(function.name))
        return DECISIVE;
    if (!is_users && function.kind == NAME_UNKNOWN && !is_inquiry(function.name))
        add(reading, WORK_SOMETIMES); /* it may be an array */
    else if (is_users || !is_inquiry(function.name))
        read_call(reading, function.name);
    return PASSED;
}

static void read_shape(struct reading *reading, struct meaning meaning, enum context context)
{
    if (context != PASSED && meaning.kind == NAME_ARRAY && meaning.elements > MOST_SHORT_TRIPS)
        add(reading, WORK_ALWAYS);
    else if (context == DECISIVE && meaning.kind == NAME_UNKNOWN)
        add(reading, WORK_SOMETIMES);
}

/* reference := name [group]. Returns its end. */
static const char *read_reference(struct reading *reading, struct word name, bool is_component,
                                  enum context context)
{
    struct meaning meaning =
        is_component ? look_up_component(reading->source, name) : look_up(reading->routine, name);
    const char *group = word_end(name), *end = skip_group(group);
    if (*group != '(') {
        if (*group != '%' || meaning.kind == NAME_ARRAY)
            read_shape(reading, meaning, context);
        return group;
    }
    enum context inner = COMPUTED;
    if (*find_outside_groups(group + 1, ":") == ':')
        read_shape(reading, meaning, context == PASSED ? PASSED : DECISIVE);
    else if (meaning.kind != NAME_ARRAY && is_component)
        add(reading, WORK_SOMETIMES); /* it may be a bound procedure */
    else if (meaning.kind != NAME_ARRAY)
        inner = read_function(reading, meaning, context);
    read_expression(reading, group + 1, end, inner);
    return end;
}

static void read_expression(struct reading *reading, const char *at, const char *end,
                            enum context context)
{
    while (at < end && reading->work < WORK_ALWAYS) {
        struct word name = next_name(at, end);
        bool is_component = name.start > at && name.start[-1] == '%';
        for (; at < name.start; at++)
            add(reading, opens_implied_loop(at) ? WORK_SOMETIMES : WORK_NEVER);
        if (name.length)
            at = read_reference(reading, name, is_component, context);
    }
}

static enum work work_of_trips(const struct statement *loop)
{
    struct loop_index index = {0};
    if (!next_loop_index(loop, &index) || *index.end)
        return WORK_ALWAYS;
    const char *end = index.step ? index.step - 1 : index.end;
    bool counts_down = index.step && *index.step == '-';
    const char *bound = counts_down ? index.first : index.last;
    end = counts_down ? index.last - 1 : end;
    unsigned trips = small_value(loop->scope, bound, end);
    if (trips && trips <= MOST_SHORT_TRIPS)
        return WORK_NEVER;
    struct word name = name_at(bound);
    return name.length && loop->scope->gets_small_number && look_up(loop->scope, name).is_dummy
               ? WORK_SOMETIMES
               : WORK_ALWAYS;
}

static void read_action(struct reading *reading, const struct statement *statement)
{
    const char *text = statement->action, *end = text + strlen(text), *rest;
    const char *sign = assignment_sign(text);
    if (sign) {
        bool is_pointer = sign[1] == '>';
        read_expression(reading, text, sign, is_pointer ? PASSED : DECISIVE);
        read_expression(reading, sign + 1, end, is_pointer ? PASSED : COMPUTED);
    } else if ((rest = after(text, "call"))) {
        if (*find_outside_groups(rest, "%") == '%')
            add(reading, WORK_ALWAYS);
        else
            read_call(reading, name_at(rest));
        read_expression(reading, skip_name(rest), end, PASSED);
    } else if ((rest = after_any(text, "if( elseif( selectcase( associate( case( goto("))) {
        read_expression(reading, rest, skip_group(rest - 1), *text == 'a' ? PASSED : COMPUTED);
    } else if (statement->is_loop) {
        add(reading, more_work(WORK_SOMETIMES, work_of_trips(statement)));
        reading->routine->has_long_loop |= reading->work == WORK_ALWAYS;
    } else if (after(text, "endfile") ||
               !after_any(text, "return continue goto exit cycle stop errorstop nullify( else end "
                                "case block selecttype selectrank typeis class rank")) {
        add(reading, WORK_ALWAYS);
    }
}

/* Of the statement itself, and not of a construct that it opens. */
static enum work statement_work(const struct reading *outer, const struct statement *statement)
{
    struct reading reading = {outer->source, outer->routine, outer->marks_callees, WORK_NEVER};
    /* A directive may make a routine wait for other threads. */
    if (statement->kind == STATEMENT_DIRECTIVE)
        return after_any(statement->text, "!dir: !omp:simd !omp:endsimd !omp:declare !omp:atomic")
                   ? WORK_NEVER
                   : WORK_ALWAYS;
    if (is_executable(statement) || assignment_sign(statement->text))
        read_action(&reading, statement);
    if (statement->action != statement->body) {
        reading.work = in_branch(reading.work);
        read_expression(&reading, after(statement->body, "if"), statement->action, COMPUTED);
    }
    return reading.work;
}

/* It is certain if two of its branches are. Sets `is_fast_path` if one computes and returns. */
static enum work choice_work(const struct reading *reading, const struct statement *opening,
                             bool *is_fast_path)
{
    enum work some = WORK_NEVER;
    unsigned certain = 0;
    const struct statement *first = opening->next;
    for (const struct statement *at = first; at != opening->closing->next; at = at->next) {
        if (at != opening->closing && (at->kind != STATEMENT_DIVIDING || at->outer != opening))
            continue;
        enum work its = range_work(reading, first, at);
        some = more_work(some, its);
        certain += its == WORK_ALWAYS;
        *is_fast_path |=
            its < WORK_ALWAYS && at != first && at->previous != first && is_return(at->previous);
        first = at;
    }
    return certain >= 2 ? some : in_branch(some);
}

static enum work range_work(const struct reading *reading, const struct statement *first,
                            const struct statement *end)
{
    enum work work = WORK_NEVER;
    bool may_have_returned = false;
    for (const struct statement *at = first; at != end; at = at->next) {
        if (at->scope != reading->routine)
            continue;
        bool was_after_return = may_have_returned;
        enum work its = statement_work(reading, at);
        if (at->kind == STATEMENT_OPENING && at->closing && after_any(at->body, "if( select")) {
            its = more_work(its, choice_work(reading, at, &may_have_returned));
            at = at->closing;
        }
        work = more_work(work, was_after_return ? in_branch(its) : its);
    }
    return work;
}

static enum work routine_work(const struct source *source, struct scope *routine)
{
    static unsigned depth;
    if (routine->knows_work || routine->is_being_read || depth >= DEEPEST_CALL || !routine->end)
        return routine->knows_work ? routine->work : WORK_ALWAYS;
    routine->is_being_read = true;
    depth++;
    enum work work = range_work(&(struct reading){source, routine, false, WORK_NEVER},
                                routine->declarations_go_before, routine->body_ends);
    depth--;
    routine->is_being_read = false;
    routine->knows_work = true;
    return routine->work = jumps_backward(routine) ? WORK_ALWAYS : work;
}

static void find_small_arguments(struct scope *routine, const char *at)
{
    for (struct word name; (name = next_name(at, strchr(at, '\0'))).length; at = word_end(name)) {
        struct scope *callee = *word_end(name) == '(' ? look_up_body(routine, name) : NULL;
        for (const char *argument = word_end(name);
             callee && strchr("(,", *argument) && *argument;) {
            const char *end = find_outside_groups(++argument, ",");
            unsigned value = small_value(routine, argument, end);
            callee->gets_small_number |= value && value <= MOST_SHORT_TRIPS;
            argument = end;
        }
    }
}

void find_work(struct source *source)
{
    FOR_EACH (routine, source->routines)
        FOR_EACH_STATEMENT (statement, *routine)
            find_small_arguments(*routine,
                                 after_keyword(statement->action, "call") ?: statement->action);
    FOR_EACH (routine, source->routines)
        routine_work(source, *routine);
    FOR_EACH (routine, source->routines) {
        FOR_EACH_STATEMENT (statement, *routine) {
            struct reading reading = {source, *routine, false, WORK_NEVER};
            if (!statement->is_loop || !statement->closing ||
                work_of_trips(statement) == WORK_NEVER ||
                range_work(&reading, statement->next, statement->closing) == WORK_ALWAYS)
                continue;
            reading.marks_callees = true;
            range_work(&reading, statement->next, statement->closing);
        }
    }
}
