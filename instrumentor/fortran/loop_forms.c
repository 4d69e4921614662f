#include "instrumentor/fortran/loop_forms.h"

#include <string.h>

#include "instrumentor/fortran/constructs.h"
#include "instrumentor/fortran/intrinsics.h"
#include "instrumentor/fortran/names.h"

/* Has the list of subscripts a range whose end is not a small number? */
static bool has_long_range(const char *at)
{
    for (; *at == '(' || *at == ','; at = find_outside_groups(at + 1, ",")) {
        const char *upper = after(find_outside_groups(at + 1, ":,"), ":");
        const char *end = upper ? skip_digits(upper) : NULL;
        if (upper && (end == upper || end - upper > 2 || !strchr(",:)", *end)))
            return true;
    }
    return false;
}

/* The end of the reference at `name` if it may have many elements; else NULL. One range of a name
   that is not known to be an array's may be a substring. */
static const char *end_of_large_array(const struct statement *statement, struct word name)
{
    struct meaning meaning = look_up(statement->scope, name);
    const char *group = word_end(name);
    for (; *skip_group(group) == '%'; group = skip_name(skip_group(group) + 1))
        meaning.kind = NAME_UNKNOWN;
    bool is_array = meaning.kind == NAME_ARRAY;
    if (is_array ? meaning.elements < MANY_ELEMENTS : meaning.kind != NAME_UNKNOWN)
        return NULL;
    if (*group != '(')
        return is_array ? group : NULL;
    return has_long_range(group) && (is_array || *find_outside_groups(group + 1, ",") == ',')
               ? skip_group(group)
               : NULL;
}

const char *end_of_array_target(const struct statement *statement)
{
    const char *sign = assignment_sign(statement->body);
    return sign && sign[1] != '>' && end_of_large_array(statement, name_at(statement->body)) == sign
               ? sign
               : NULL;
}

static bool reduces_large_array(const struct statement *statement, const char *at)
{
    const char *end = strchr(at, '\0'), *reduced_until = at;
    for (struct word name; (name = next_name(at, end)).length; at = word_end(name)) {
        if (name.start[-1] == '%')
            continue;
        bool is_function =
            *word_end(name) == '(' && look_up(statement->scope, name).kind != NAME_ARRAY;
        if (is_function && is_inquiry(name))
            name.length = (size_t)(skip_group(word_end(name)) - name.start);
        else if (is_function && is_reduction(name) && name.start >= reduced_until)
            reduced_until = skip_group(word_end(name));
        else if (name.start < reduced_until && end_of_large_array(statement, name))
            return true;
    }
    return false;
}

bool is_masked_assignment(const struct statement *statement)
{
    return is_executable(statement) && after_keyword(statement->body, "where( forall(");
}

bool is_array_loop(const struct statement *statement)
{
    if (is_masked_assignment(statement))
        return true;
    const char *sign =
        statement->kind == STATEMENT_ACTION ? assignment_sign(statement->body) : NULL;
    /* Filling an array with a constant, or with a list of them, has nothing to explain. */
    return sign && statement->action == statement->body && !after_any(sign + 1, "[ (/") &&
           ((end_of_array_target(statement) && next_name(sign, strchr(sign, '\0')).length) ||
            reduces_large_array(statement, sign + 1));
}

/* Just inside the parenthesis around the indices; or NULL. */
static const char *header_of(const struct statement *loop)
{
    return loop->is_loop ? after(loop_control(loop), "concurrent(")
                         : after_keyword(loop->body, "forall(");
}

const char *end_of_indices(const struct statement *loop)
{
    return header_of(loop) ? skip_group(header_of(loop) - 1) : loop->body;
}

/* control := name "=" first "," last ["," step]
   header := "(" [type "::"] name "=" first ":" last [":" step] {"," ...} ["," mask] ")" */
bool next_loop_index(const struct statement *loop, struct loop_index *index)
{
    const char *header = header_of(loop), *separator = header ? ":" : ",";
    const char *at = index->end      ? after(index->end, ",")
                     : header        ? after(find_outside_groups(header, ":"), "::") ?: header
                     : loop->is_loop ? loop_control(loop)
                                     : NULL;
    if (at && header && !index->end && at > find_outside_groups(header, "="))
        at = header;
    struct loop_index next = {0};
    if (at)
        next.name = name_at(at);
    next.first = next.name.length ? after(word_end(next.name), "=") : NULL;
    next.last = next.first ? after(find_outside_groups(next.first, ",:"), separator) : NULL;
    if (!next.last)
        return false;
    next.step = after(find_outside_groups(next.last, ",:"), separator);
    next.end = find_outside_groups(next.step ? next.step : next.last, ",");
    *index = next;
    return true;
}
