/* The marks are PURE subroutines, so that any procedure may call them. wrappers/loops/hooks.c turns
   their names into the runtime's. */
#include "instrumentor/fortran/watches.h"

#include <inttypes.h>
#include <string.h>

#include "instrumentor/fortran/constructs.h"
#include "instrumentor/fortran/directives.h"
#include "instrumentor/fortran/intrinsics.h"
#include "instrumentor/fortran/loop_forms.h"
#include "instrumentor/fortran/mentions.h"
#include "instrumentor/fortran/names.h"
#include "instrumentor/fortran/regions.h"
#include "instrumentor/updates.h"

#define ANY_RANK ", dimension(..), intent(in), target, optional :: x\n"
#define TEXT "character(len=*), intent(in) :: text\n"
#define WANTS_NAMES "prof0names"

enum mark {
    WATCH,
    TRIP,
    UNWATCH,
    NAME,
    NAME_DERIVED,
    END_NAMES,
    READS,
    READS_DERIVED,
    WRITES,
    WRITES_DERIVED,
    UPDATE,
    UPDATE_SECTION
};

/* An argument of an assumed type may not have one with bound procedures, and a polymorphic one
   costs more. */
static const struct {
    const char *name, *interface;
} marks[] = {
    [WATCH] = {"prof0watch", "(serial, key, text)\ninteger(8), intent(out) :: serial\n"
                             "integer(8), value :: key\n" TEXT},
    [TRIP] = {"prof0trip",
              "(wants, serial)\ninteger(4), intent(out) :: wants\ninteger(8), value :: serial\n"},
    [UNWATCH] = {"prof0unwatch", "(serial)\ninteger(8), value :: serial\n"},
    [NAME] = {"prof0name", "(x, text)\ntype(*)" ANY_RANK TEXT},
    [NAME_DERIVED] = {"prof0namederived", "(x, text)\nclass(*)" ANY_RANK TEXT},
    [END_NAMES] = {"prof0endnames", "()\n"},
    [READS] = {"prof0reads", "(x)\ntype(*)" ANY_RANK},
    [READS_DERIVED] = {"prof0readsderived", "(x)\nclass(*)" ANY_RANK},
    [WRITES] = {"prof0writes", "(x)\ntype(*)" ANY_RANK},
    [WRITES_DERIVED] = {"prof0writesderived", "(x)\nclass(*)" ANY_RANK},
    [UPDATE] = {"prof0update", "(x, bytes, code)\ntype(*), intent(in), target :: x\n"
                               "integer(8), value :: bytes\ninteger(4), value :: code\n"},
    [UPDATE_SECTION] = {"prof0updatesection",
                        "(x, code)\ntype(*)" ANY_RANK "integer(4), value :: code\n"},
};

struct marking {
    struct plan *plan;
    struct outline outline;
    unsigned marks_used; /* a bit for each */
};

static const char *name_of(struct marking *marking, enum mark mark)
{
    marking->marks_used |= 1U << mark;
    return marks[mark].name;
}

/* do while (i < e) ... i = i + number; end do, where nothing skips the step. */
static void read_while(const struct marking *marking, struct outlined_loop *loop,
                       const struct statement *statement)
{
    const struct statement *last = statement->closing->previous;
    const char *test = after(loop_control(statement), "while(");
    loop->start = place_of(statement);
    loop->shape = SHAPE_OPEN_ENDED;
    if (!test || last->kind != STATEMENT_ACTION)
        return;
    char *name = word_copy(name_at(test));
    const char *bound = after_any(after(test, name), "< > .lt. .le. .gt. .ge.");
    const char *step = after_any(after(after(after(last->text, name), "="), name), "+ -");
    bool is_counted = bound && step && !*skip_digits(step) && !mentions_target(bound, name) &&
                      !strstr(bound, ".and.") && !strstr(bound, ".or.");
    for (const struct statement *at = statement->next; at != statement->closing; at = at->next)
        is_counted &= !at->is_target && !after_keyword(at->action, "cycle");
    if (is_counted && !statement->closing->is_target) {
        loop->shape = SHAPE_UNUSUAL;
        loop->index = variable_named(&marking->outline, name_at(test));
        loop->step = place_of(last);
    }
    free(name);
}

static void read_do(const struct marking *marking, struct outlined_loop *loop,
                    const struct statement *statement)
{
    struct loop_index index = {0};
    if (!next_loop_index(statement, &index)) {
        read_while(marking, loop, statement);
    } else if (after(loop_control(statement), "concurrent(")) {
        loop->shape = SHAPE_CONCURRENT;
    } else if (statement->is_target) {
        loop->shape = SHAPE_LABELLED;
    }
    if (index.name.length)
        loop->index = variable_named(&marking->outline, index.name);
    for (const struct statement *at = statement->next; at != statement->closing; at = at->next) {
        if (!loop->shape_line && at->kind == STATEMENT_ACTION &&
            leaves_loop(&marking->plan->labels, statement, at)) {
            loop->shape = SHAPE_EXITS;
            loop->shape_line = line_of(marking->plan->source, at)->number;
        }
    }
}

/* The language makes the elements independent, though it may take a temporary to do so. */
static enum loop_shape shape_of_array_statement(const struct statement *statement)
{
    const char *body = statement->body, *sign = assignment_sign(body);
    if (!sign)
        return SHAPE_UNREADABLE;
    if (!end_of_array_target(statement))
        return SHAPE_ARRAY_REDUCTION;
    size_t length = (size_t)(sign - body);
    char *target = must(strndup(body, length)), *value = copy_text(sign + 1);
    for (char *at = value; (at = strstr(at, target)); at += length)
        if (strchr("=+-*/(,", at == value ? '=' : at[-1]) && strchr("+-*/),", at[length]))
            memset(at, '0', length);
    bool overlaps = mentions_target(value, target), reduces = false;
    const char *end = strchr(sign, '\0');
    for (struct word name = {sign, 0}; (name = next_name(word_end(name), end)).length;)
        reduces |= *word_end(name) == '(' && !is_cheap_elemental(name) && !is_inquiry(name) &&
                   look_up(statement->scope, name).kind != NAME_ARRAY && name.start[-1] != '%';
    free(target);
    free(value);
    return overlaps || reduces ? SHAPE_UNREADABLE : SHAPE_ARRAY;
}

static void outline_loop(struct marking *marking, struct statement *statement, bool is_marked)
{
    const struct source *source = marking->plan->source;
    const struct line *line = line_of(source, statement);
    struct statement *last = last_of_loop(statement), *first = with_leading_directives(statement);
    size_t body = place_of(statement) + 2;
    struct outlined_loop loop = {body,
                                 body,
                                 place_of(last) + 1,
                                 NO_VARIABLE,
                                 SHAPE_COUNTED,
                                 line->path,
                                 line->number,
                                 .last_line = source->lines.items[last->last_line].number};
    if (statement->is_loop) {
        read_do(marking, &loop, statement);
    } else {
        loop.start = loop.body = place_of(statement);
        loop.shape = shape_of_array_statement(statement);
    }
    bool is_parallel = statement->is_shared;
    for (const struct statement *at = first; at != statement; at = at->next)
        is_parallel |= is_executable_directive(at->text);
    for (const struct statement *at = statement->outer; at; at = at->outer)
        is_parallel |= at->is_loop && is_executable_directive(at->previous->text) &&
                       is_loop_directive(at->previous->text);
    if (is_marked && !is_parallel && !region_obstacle(marking->plan, first, last))
        loop.statement = statement;
    APPEND(marking->outline.loops, loop);
}

static code trip_code(struct marking *marking, const struct outlined_loop *loop, const char *serial)
{
    code lines = format_text("if (%s < 0) then\ncall %s(" WANTS_NAMES ", %s)\nif (" WANTS_NAMES
                             " == 1) then\n",
                             serial, name_of(marking, TRIP), serial);
    FOR_EACH (named, loop->names) {
        const struct outlined_variable *variable =
            &marking->outline.variables.items[named->variable];
        char *text = naming_text(&marking->outline, *named);
        append_code(&lines, "call %s(%s, '%s')\n",
                    name_of(marking, variable->is_composite ? NAME_DERIVED : NAME), variable->name,
                    text);
        free(text);
    }
    append_code(&lines, "call %s()\nend if\nend if\n", name_of(marking, END_NAMES));
    return lines;
}

static void mark_loop(struct marking *marking, const struct outlined_loop *loop)
{
    struct plan *plan = marking->plan;
    struct statement *statement = loop->statement;
    struct region region = {with_leading_directives(statement), last_of_loop(statement),
                            .order = plan->regions.count};
    const char *serial = new_variable(plan, "integer(8)");
    region.opening = format_text("call %s(%s, %" PRIu64 "_8, '%s')\n", name_of(marking, WATCH),
                                 serial, loop->key, loop->plan);
    region.closing =
        format_text("if (%s /= 0) call %s(%s)\n", serial, name_of(marking, UNWATCH), serial);
    append_code(statement->is_loop ? &statement->changes.after : &region.opening, "%s",
                trip_code(marking, loop, serial));
    APPEND(plan->regions, region);
}

/* What one reference, which is all of the text, stands for. */
enum form {
    FORM_EXPRESSION,
    FORM_SCALAR,
    FORM_BLOCK, /* an array, a section, a string, or a value that may be of a derived type */
};

static bool has_only_subscripts(struct scope *routine, const char *at, const char *end)
{
    for (struct word name; (name = next_name(at, end)).length; at = word_end(name)) {
        enum name_kind kind = look_up(routine, name).kind;
        if (name.start[-1] != '%' &&
            (*word_end(name) == '(' ? kind != NAME_ARRAY && !is_simple_intrinsic(name)
                                    : kind == NAME_ARRAY))
            return false;
    }
    return true;
}

static bool is_in_association(const struct statement *statement)
{
    while (statement && !after_keyword(statement->body, "associate( selecttype( selectrank("))
        statement = statement->outer;
    return statement;
}

static enum form form_of(const struct plan *plan, const struct statement *statement,
                         const char *start, const char *end, bool *is_derived)
{
    struct word name = name_at(start);
    struct meaning meaning = look_up(plan->routine, name);
    const char *at = word_end(name);
    if (!name.length ||
        (*at == '(' && meaning.kind != NAME_ARRAY && *skip_group(at) != '%' &&
         *find_outside_groups(at + 1, ":") != ':') ||
        (meaning.typed_by && after(meaning.typed_by->text, "class") && *skip_group(at) != '%'))
        return FORM_EXPRESSION;
    bool is_block = meaning.kind == NAME_UNDECLARED && is_in_association(statement);
    for (*is_derived = may_be_derived(plan->routine, name);; at = skip_name(at + 1)) {
        is_block |=
            *at == '(' ? *find_outside_groups(at + 1, ":") == ':' : meaning.kind == NAME_ARRAY;
        while (*at == '(')
            at = skip_group(at);
        if (*at != '%')
            break;
        meaning = look_up_component(plan->source, name_at(at + 1));
        *is_derived = meaning.typed_by ? after_any(meaning.typed_by->text, "type class") != NULL
                                       : meaning.kind != NAME_SCALAR;
    }
    if (at != end || !has_only_subscripts(plan->routine, word_end(name), end))
        return FORM_EXPRESSION;
    is_block |= meaning.typed_by && after(meaning.typed_by->text, "character");
    return is_block || *is_derived ? FORM_BLOCK : FORM_SCALAR;
}

/* Returns the last statement of the update. */
static struct statement *mark_update(struct marking *marking, struct statement *statement,
                                     const struct statement *assignment, enum operation operation)
{
    const char *start = assignment->action, *end = assignment_sign(start);
    struct statement *last = statement->closing ?: statement;
    size_t variable = variable_named(&marking->outline, name_at(start));
    bool is_derived;
    enum form form = form_of(marking->plan, statement, start, end, &is_derived);
    if (!form || (is_derived && !memchr(start, '%', (size_t)(end - start))) ||
        (variable != NO_VARIABLE && !marking->outline.variables.items[variable].is_exposed))
        return last;
    const struct line *lines = marking->plan->source->lines.items;
    uint32_t how =
        update_code(operation, lines[statement->first_line].number, lines[last->last_line].number);
    char *target = must(strndup(start, (size_t)(end - start)));
    /* A logical IF's condition may be what makes the target exist, unless it reads it too. */
    bool is_of_action = statement->action != statement->body && mentions_target(end + 1, target);
    code *before = is_of_action ? &statement->changes.before_action : &statement->changes.before;
    if (form == FORM_SCALAR)
        append_code(before, "call %s(%s, storage_size(%s, 8) / 8, %u_4)\n",
                    name_of(marking, UPDATE), target, target, how);
    else
        append_code(before, "call %s(%s, %u_4)\n", name_of(marking, UPDATE_SECTION), target, how);
    prepend_code(is_of_action ? &last->changes.after_action : &last->changes.after,
                 "call %s(0, 0_8, 0_4)\n", name_of(marking, UPDATE));
    return last;
}

/* gfortran may make a copy or a fill of it, or have a function write the target. None has hooks. */
static void mark_copy(struct marking *marking, struct statement *statement, const char *sign)
{
    const char *start = statement->action, *end = strchr(sign, '\0');
    bool is_derived, is_source_derived = false;
    if (sign[1] == '>' || form_of(marking->plan, statement, start, sign, &is_derived) != FORM_BLOCK)
        return;
    bool is_copy =
        form_of(marking->plan, statement, sign + 1, end, &is_source_derived) == FORM_BLOCK;
    struct meaning target = look_up(marking->plan->routine, name_at(start));
    bool is_text = target.typed_by && after(target.typed_by->text, "character");
    if (!is_copy && !is_derived && !is_text && !after_any(sign + 1, "[ (/") &&
        *find_outside_groups(sign + 2, "+-*/"))
        return;
    if (is_copy)
        append_code(&statement->changes.before_action, "call %s(%s)\n",
                    name_of(marking, is_source_derived ? READS_DERIVED : READS),
                    spell(statement, sign + 1, end));
    append_code(&statement->changes.after_action, "call %s(%s)\n",
                name_of(marking, is_derived ? WRITES_DERIVED : WRITES),
                spell(statement, start, sign));
}

static void mark_assignments(struct marking *marking)
{
    FOR_EACH_STATEMENT (statement, marking->plan->routine) {
        const struct statement *assignment;
        if (!is_executable(statement) || statement->is_sealed || statement->is_shared)
            continue;
        enum operation operation = update_at(statement, &assignment);
        if (operation)
            statement = mark_update(marking, statement, assignment, operation);
        else if (statement->kind == STATEMENT_ACTION && assignment_sign(statement->action))
            mark_copy(marking, statement, assignment_sign(statement->action));
    }
}

static void declare_marks(const struct marking *marking)
{
    if (!marking->marks_used)
        return;
    code lines = format_text("integer(4) :: " WANTS_NAMES "\ninterface\n");
    for (unsigned i = 0; i < COUNT_OF(marks); i++)
        if (marking->marks_used & 1U << i)
            append_code(&lines, "pure subroutine %s%send subroutine\n", marks[i].name,
                        marks[i].interface);
    append_code(&lines, "end interface\n");
    APPEND(marking->plan->variables, lines);
    marking->plan->source->alters_modules = true;
}

void mark_watches(struct plan *plan, bool marks_loops)
{
    struct marking marking = {plan, .outline = outline_procedure(plan->source, plan->routine)};
    unsigned depth = 0;
    FOR_EACH_STATEMENT (statement, plan->routine) {
        depth -= statement->kind == STATEMENT_CLOSING && statement->outer->is_loop;
        if (statement->is_loop || (!depth && is_array_loop(statement)))
            outline_loop(&marking, statement, marks_loops);
        depth += statement->is_loop;
    }
    plan_watches(&marking.outline);
    FOR_EACH (loop, marking.outline.loops)
        if (loop->statement)
            mark_loop(&marking, loop);
    mark_assignments(&marking);
    declare_marks(&marking);
    outline_free(&marking.outline);
}
