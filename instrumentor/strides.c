#include "instrumentor/strides.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NESTING = 64,
    MOST_NUMBER = 1 << 30
};

/* How an expression changes from trip to trip. A later kind overrides an earlier one. */
struct value {
    enum kind {
        FIXED,
        LINEAR,
        LOADED, /* from an address that changes */
        UNKNOWN
    } kind;
    bool has_number;
    long number; /* a fixed value, or a linear one's step */
};

struct variable {
    const char *name;
    size_t length;
    struct value value, step;
    bool only_steps, is_set;
};

struct parser {
    void *variables; /* a tree of those that the loop changes */
    const char *at;
    unsigned nesting;
};

static const struct value some_fixed = {FIXED, false, 0}, unknown = {UNKNOWN, false, 0};

static struct value worse(struct value a, struct value b)
{
    return (struct value){a.kind > b.kind ? a.kind : b.kind, false, 0};
}

static struct value numbered(enum kind kind, long number)
{
    return (struct value){kind, labs(number) < MOST_NUMBER, number % MOST_NUMBER};
}

static struct value sum(struct value a, struct value b)
{
    if (a.kind != b.kind)
        return a.kind > b.kind ? a : b;
    if (!a.has_number || !b.has_number)
        return worse(a, b);
    return a.kind == LINEAR && a.number == -b.number ? some_fixed
                                                     : numbered(a.kind, a.number + b.number);
}

/* For an operation that keeps no stride, such as a remainder. */
static struct value scrambled(struct value a, struct value b)
{
    return worse(a, b).kind == LINEAR ? unknown : worse(a, b);
}

static struct value product(struct value a, struct value b)
{
    if (a.kind != FIXED && b.kind != FIXED)
        return scrambled(a, b);
    return a.has_number && b.has_number ? numbered(worse(a, b).kind, a.number * b.number)
                                        : worse(a, b);
}

static int by_name(const void *left, const void *right)
{
    const struct variable *a = left, *b = right;
    return a->length != b->length ? (a->length < b->length ? -1 : 1)
                                  : memcmp(a->name, b->name, a->length);
}

static struct variable *find_variable(const struct parser *in, const char *name, size_t length)
{
    struct variable **found =
        tfind(&(struct variable){name, .length = length}, &in->variables, by_name);
    return found ? *found : NULL;
}

/* NULL for an access. */
static struct variable *variable_of(struct parser *in, const struct loop_action *action)
{
    if (action->kind == ACTION_ACCESS)
        return NULL;
    size_t length = strlen(action->name);
    struct variable *variable = find_variable(in, action->name, length);
    if (!variable) {
        variable = must(malloc(sizeof *variable));
        *variable = (struct variable){action->name, length, unknown, numbered(FIXED, 0),
                                      .only_steps = true};
        must(tsearch(variable, &in->variables, by_name));
    }
    return variable;
}

static bool take(struct parser *in, const char *symbol)
{
    bool found = starts_with(in->at, symbol);
    in->at += found ? strlen(symbol) : 0;
    return found;
}

static struct value parse_expression(struct parser *in);

/* subscript := expression | [expression] ":" [expression] [":" expression]
   A section is a loop of its own, and so has its own step. */
static struct value parse_subscript(struct parser *in, bool *is_section)
{
    struct value first = *in->at == ':' ? some_fixed : parse_expression(in);
    *is_section = take(in, ":");
    if (!*is_section)
        return first;
    if (!strchr(":,]", *in->at))
        parse_expression(in);
    struct value step = take(in, ":") ? parse_expression(in) : numbered(FIXED, 1);
    return (struct value){LINEAR, step.has_number, step.number};
}

static struct value parse_subscripts(struct parser *in)
{
    struct value offset = some_fixed, first_section = some_fixed;
    bool is_first = true, is_section;
    do {
        struct value subscript = parse_subscript(in, &is_section);
        subscript = is_first ? subscript : product(subscript, some_fixed);
        offset = sum(offset, subscript);
        if (is_section && first_section.kind == FIXED)
            first_section = subscript;
        is_first = false;
    } while (take(in, ","));
    if (!take(in, "]"))
        return unknown;
    return first_section.kind == LINEAR && offset.kind <= LINEAR ? first_section : offset;
}

static struct value parse_arguments(struct parser *in, bool is_pure)
{
    struct value all = some_fixed;
    while (*in->at && !take(in, ")")) {
        all = scrambled(all, parse_expression(in));
        if (*in->at != ')' && !take(in, ","))
            return unknown;
    }
    return is_pure ? all : unknown;
}

/* reference := (name | "(" expression ")") {"[" subscripts "]" | "." name | "->" [name]
                                             | "(" arguments ")"}
   Gives its address if it is in memory, and else its value. */
static struct value parse_reference(struct parser *in, bool *is_in_memory)
{
    const char *name = in->at;
    size_t length = name_length(name);
    const struct variable *variable = find_variable(in, name, length);
    struct value address = variable ? variable->value : some_fixed;
    const struct value loaded = {LOADED, false, 0};
    in->at += length;
    if (!length && take(in, "(")) {
        address = parse_expression(in);
        address = take(in, ")") ? address : unknown;
    }
    for (*is_in_memory = false;;) {
        bool moves = *is_in_memory && address.kind == LINEAR;
        if (take(in, "[")) {
            address = moves ? worse(address, address) : address;
            address = sum(address, parse_subscripts(in));
            *is_in_memory = true;
        } else if (take(in, "->")) {
            address = moves ? loaded : worse(address, address);
            in->at += name_length(in->at);
            *is_in_memory = true;
        } else if (take(in, ".")) {
            address = worse(address, address);
            in->at += name_length(in->at);
        } else if (take(in, "(")) {
            address = scrambled(
                address, parse_arguments(in, is_one_of(name, length,
                                                       "min max abs mod modulo size lbound ubound "
                                                       "int iand ior ishft sizeof")));
        } else {
            return address;
        }
    }
}

static struct value load_from(struct value address)
{
    return address.kind == FIXED ? some_fixed : worse(address, (struct value){LOADED, false, 0});
}

/* factor := number | reference | ("-" | "+" | "*" | "&") factor */
static struct value parse_factor(struct parser *in)
{
    struct value value = unknown;
    bool is_in_memory;
    if (++in->nesting > MOST_NESTING) {
        in->at = "?";
    } else if (isdigit((unsigned char)*in->at)) {
        value = numbered(FIXED, strtol(in->at, NULL, 0) % (2L * MOST_NUMBER));
        in->at += name_length(in->at);
    } else if (name_length(in->at) || *in->at == '(') {
        value = parse_reference(in, &is_in_memory);
        value = is_in_memory ? load_from(value) : value;
        (void)(take(in, "++") || take(in, "--"));
    } else if (take(in, "--") || take(in, "+")) {
        value = parse_factor(in);
    } else if (take(in, "-")) {
        value = product(numbered(FIXED, -1), parse_factor(in));
    } else if (take(in, "*")) {
        value = load_from(parse_factor(in));
    } else if (take(in, "&")) {
        value = parse_reference(in, &is_in_memory);
    }
    in->nesting--;
    return value;
}

/* term := factor {("*" | "/" | "%") factor} */
static struct value parse_term(struct parser *in)
{
    for (struct value value = parse_factor(in);;) {
        if (take(in, "**") || take(in, "/") || take(in, "%"))
            value = scrambled(value, parse_factor(in));
        else if (take(in, "*"))
            value = product(value, parse_factor(in));
        else
            return value;
    }
}

/* expression := term {("+" | "-" | "<<" | ">>" | "&" | "|" | "^") term} */
static struct value parse_expression(struct parser *in)
{
    for (struct value value = parse_term(in);;) {
        if (take(in, "+")) {
            value = sum(value, parse_term(in));
        } else if (take(in, "-")) {
            value = sum(value, product(numbered(FIXED, -1), parse_term(in)));
        } else if (take(in, "<<")) {
            value = product(value, scrambled(parse_term(in), some_fixed));
        } else if (take(in, ">>") || take(in, "&") || take(in, "|") || take(in, "^")) {
            value = scrambled(value, parse_term(in));
        } else {
            return value;
        }
    }
}

static struct value evaluate(struct parser *in, const char *text)
{
    in->at = text ? text : "?";
    struct value value = parse_expression(in);
    return *in->at ? unknown : value;
}

/* The amount that an action adds to its variable, as in `k = k + 2`; NULL if it does not. */
static const char *step_of(const struct loop_action *action)
{
    size_t length = strlen(action->name);
    if (action->kind == ACTION_STEP || !action->text)
        return action->text;
    return starts_with(action->text, action->name) && action->text[length] &&
                   strchr("+-", action->text[length])
               ? action->text + length
               : NULL;
}

/* At the start of a trip, a variable is linear if every trip adds the same to it. */
static void find_variables(struct parser *in, const struct loop_text *loop)
{
    struct variable *variable;
    FOR_EACH (action, loop->actions)
        if ((variable = variable_of(in, action)))
            variable->only_steps &= step_of(action) && !action->is_conditional;
    FOR_EACH (action, loop->actions)
        if ((variable = variable_of(in, action)) && variable->only_steps)
            variable->step = sum(variable->step, evaluate(in, step_of(action)));
    FOR_EACH (action, loop->actions)
        if ((variable = variable_of(in, action)) && variable->only_steps &&
            variable->step.kind == FIXED)
            variable->value =
                (struct value){LINEAR, variable->step.has_number, variable->step.number};
}

/* A variable that each trip loads through itself, as in p = p->next, follows links. */
static void find_links(struct parser *in, const struct loop_text *loop)
{
    FOR_EACH (action, loop->actions) {
        if (action->kind != ACTION_ASSIGN)
            continue;
        struct variable *variable = variable_of(in, action);
        if (variable->value.kind != UNKNOWN)
            continue;
        variable->value = some_fixed;
        bool is_fixed_otherwise = evaluate(in, action->text).kind == FIXED;
        variable->value = numbered(LINEAR, 1);
        struct value next = evaluate(in, action->text);
        variable->value = is_fixed_otherwise && next.kind == LOADED ? next : unknown;
    }
}

/* The branches of a choice must agree. */
static void assign(struct parser *in, const struct loop_action *action)
{
    struct variable *variable = variable_of(in, action);
    if (variable->only_steps)
        return;
    struct value old = variable->value, new = evaluate(in, action->text);
    if (action->kind == ACTION_STEP)
        new = sum(old, new);
    if (action->is_conditional && variable->is_set &&
        (old.kind != new.kind || old.number != new.number || new.kind == FIXED))
        new = worse(old, new).kind == LOADED ? worse(old, new) : unknown;
    variable->value = new;
    variable->is_set = true;
}

static enum access_pattern class_access(struct parser *in, const struct loop_action *action)
{
    bool is_in_memory;
    in->at = action->text;
    struct value address = parse_reference(in, &is_in_memory);
    return *in->at || address.kind == UNKNOWN                ? ACCESS_UNKNOWN
           : address.kind == LOADED                          ? ACCESS_INDIRECT
           : address.kind == FIXED                           ? ACCESS_INVARIANT
           : address.has_number && labs(address.number) == 1 ? ACCESS_UNIT
                                                             : ACCESS_CONSTANT;
}

enum access_pattern *class_accesses(const struct loop_text *loop)
{
    enum access_pattern *patterns = must(calloc(loop->actions.count + 1, sizeof *patterns));
    struct parser in = {0};
    find_variables(&in, loop);
    find_links(&in, loop);
    FOR_EACH (action, loop->actions) {
        if (action->kind == ACTION_ACCESS)
            patterns[action - loop->actions.items] = class_access(&in, action);
        else
            assign(&in, action);
    }
    tdestroy(in.variables, free);
    return patterns;
}
