#include "instrumentor/fortran/mentions.h"

#include <string.h>

#include "instrumentor/fortran/intrinsics.h"
#include "instrumentor/fortran/loop_forms.h"
#include "instrumentor/fortran/names.h"
#include "instrumentor/updates.h"

struct scan {
    struct source *source;
    struct scope *routine;
    struct outline outline;
    const struct statement *statement;
    name_list associates; /* the names that ASSOCIATE and SELECT TYPE give */
};

static bool are_same_words(struct word a, struct word b)
{
    return a.length == b.length && !memcmp(a.start, b.start, a.length);
}

size_t variable_named(const struct outline *outline, struct word name)
{
    FOR_EACH (variable, outline->variables)
        if (are_same_words(name_at(variable->name), name))
            return (size_t)(variable - outline->variables.items);
    return NO_VARIABLE;
}

bool may_be_derived(struct scope *routine, struct word name)
{
    struct meaning meaning = look_up(routine, name);
    return meaning.is_derived || meaning.kind == NAME_UNKNOWN ||
           (meaning.typed_by && after_any(meaning.typed_by->text, "type class record"));
}

static bool has_attribute(struct meaning meaning, const char *names)
{
    const char *at = meaning.typed_by ? skip_type(meaning.typed_by->text) : NULL;
    for (; at && *at == ','; at = find_outside_groups(at + 1, ",:"))
        if (word_is_one_of(name_at(at + 1), names))
            return true;
    return false;
}

static bool has_initial_value(struct meaning meaning)
{
    const char *text = meaning.typed_by ? meaning.typed_by->text : "";
    bool is_in_text = meaning.name.start > text && meaning.name.start < strchr(text, '\0');
    const char *end = find_outside_groups(is_in_text ? meaning.name.start : skip_type(text) ?: "",
                                          is_in_text ? ",=/" : "=/");
    return *end == '=' || *end == '/';
}

static void place_declaration(const struct scan *scan, struct outlined_variable *variable,
                              struct meaning meaning)
{
    const struct statement *declaration = meaning.typed_by;
    if (!declaration || declaration->scope != scan->routine ||
        declaration->index < scan->routine->body_starts->index)
        return;
    const struct statement *block = declaration;
    while (block->kind != STATEMENT_OPENING && block->previous)
        block = block->previous;
    variable->scope_start = place_of(declaration);
    variable->scope_end = block->closing ? place_of(block->closing) + 1 : SIZE_MAX;
}

static size_t variable_for(struct scan *scan, struct word name)
{
    size_t known = variable_named(&scan->outline, name);
    if (known != NO_VARIABLE)
        return known;
    struct scope *routine = scan->routine;
    struct meaning meaning = look_up(routine, name);
    bool is_declared_here = meaning.typed_by
                                ? meaning.typed_by->scope == routine
                                : meaning.kind == NAME_UNDECLARED && !routine->host->host;
    const char *own_name =
        strrchr(routine->name, ':') ? strrchr(routine->name, ':') + 1 : routine->name;
    bool is_derived = may_be_derived(routine, name);
    struct outlined_variable variable = {
        word_copy(name),
        1,
        SIZE_MAX,
        .is_own = is_declared_here && !meaning.is_dummy && !word_is_one_of(name, own_name) &&
                  !routine->saves_locals && !scan->source->dialect.saves_locals &&
                  !has_attribute(meaning, "save volatile") && !has_initial_value(meaning),
        .is_aliased = has_attribute(meaning, "target"),
        .is_scalar = meaning.kind != NAME_ARRAY && !is_derived &&
                     !has_attribute(meaning, "pointer allocatable") &&
                     !(meaning.typed_by && after(meaning.typed_by->text, "character")),
        .is_array = meaning.kind == NAME_ARRAY,
        .is_composite = is_derived,
        .is_constant = has_attribute(meaning, "parameter"),
        .takes_no_clause = meaning.is_pointer || has_attribute(meaning, "pointer")};
    place_declaration(scan, &variable, meaning);
    /* Passing one of these on would need its dynamic type. */
    if (meaning.typed_by && after(meaning.typed_by->text, "class"))
        variable.scope_end = 0;
    APPEND(scan->outline.variables, variable);
    return scan->outline.variables.count - 1;
}

/* The end of the part of a construct that the statement is in, or the next label in it. */
static size_t reach_from(const struct scan *scan, const struct statement *statement)
{
    const struct statement *at = statement->next;
    for (unsigned depth = 0; at != scan->routine->body_ends; at = at->next) {
        bool ends_part = at->kind == STATEMENT_CLOSING || at->kind == STATEMENT_DIVIDING;
        if (at->is_target || at->kind == STATEMENT_ENTRY ||
            (ends_part && !depth && !statement->is_loop))
            break;
        if (statement->is_loop && at == statement->closing)
            break;
        depth += (at->kind == STATEMENT_OPENING) - (at->kind == STATEMENT_CLOSING);
    }
    return place_of(at);
}

static struct mention *add_mention(struct scan *scan, struct word name, enum mention_kind kind)
{
    const struct statement *statement = scan->statement;
    FOR_EACH (associate, scan->associates)
        if (are_same_words(*associate, name))
            return NULL;
    bool defines = kind >= MENTION_DEFINE, is_certain = statement->action == statement->body;
    return APPEND(scan->outline.mentions,
                  (struct mention){kind, variable_for(scan, name), place_of(statement) + defines,
                                   defines && is_certain ? reach_from(scan, statement) : 0,
                                   .line = line_of(scan->source, statement)->number});
}

static bool is_variable(const struct scan *scan, struct word name)
{
    struct meaning meaning = look_up(scan->routine, name);
    const char *group = word_end(name);
    if (*skip_group(group) == '%' || meaning.kind == NAME_ARRAY)
        return true;
    if (*group == '(')
        return *find_outside_groups(group + 1, ":") == ':' && meaning.kind <= NAME_SCALAR;
    return meaning.kind == NAME_SCALAR || meaning.kind == NAME_UNDECLARED || meaning.is_derived ||
           variable_named(&scan->outline, name) != NO_VARIABLE;
}

static void scan_list(struct scan *scan, const char *at, enum mention_kind kind);

/* Returns its end. */
static const char *scan_reference(struct scan *scan, struct word name, enum mention_kind kind)
{
    const char *at = word_end(name);
    bool is_data = kind >= MENTION_CHANGE || is_variable(scan, name);
    if (is_data)
        add_mention(scan, name, kind);
    for (;; at = skip_name(at + 1)) {
        for (; *at == '('; at = skip_group(at))
            scan_list(scan, at + 1,
                      is_data || is_simple_intrinsic(name) ? MENTION_READ : MENTION_PASS);
        if (*at != '%')
            return at;
        is_data = look_up_component(scan->source, name_at(at + 1)).kind == NAME_ARRAY;
    }
}

/* `kind` applies if the text is one reference. */
static void scan_expression(struct scan *scan, const char *at, const char *end,
                            enum mention_kind kind)
{
    for (const char *start = at; at < end;) {
        struct word name = next_name(at, end);
        if (!name.length)
            return;
        const char *past = skip_group(word_end(name));
        while (*past == '%' || *past == '(')
            past = *past == '%' ? skip_name(past + 1) : skip_group(past);
        at = scan_reference(scan, name, name.start == start && past == end ? kind : MENTION_READ);
    }
}

/* Items that are parted by commas, any of which may have a keyword. */
static void scan_list(struct scan *scan, const char *at, enum mention_kind kind)
{
    for (const char *end;; at = end + 1) {
        end = find_outside_groups(at, ",");
        const char *value = after(skip_name(at), "=");
        scan_expression(scan, value && *value != '=' ? value + (*value == '>') : at, end, kind);
        if (*end != ',')
            return;
    }
}

/* With its components spelled as in C, where % is an operator. */
static char *text_of(const char *start, const char *end)
{
    char *text = must(strndup(start, (size_t)(end - start)));
    for (char *at = text; (at = strchr(at, '%'));)
        *at = '.';
    return text;
}

static bool is_of_type(struct scope *scope, struct word name, const char *types)
{
    struct meaning meaning = look_up(scope, name);
    return meaning.typed_by && after_any(meaning.typed_by->text, types);
}

/* Outside subscripts and arguments. */
static bool has_real_term(struct scope *scope, const char *at)
{
    while (*at) {
        struct word name = name_at(at);
        if (isdigit((unsigned char)*at) || !name.length) {
            const char *past = skip_digits(at);
            if (past > at ? *past && strchr(".de", *past) : *at == '.')
                return true;
            at = past > at ? past + name_length(past) : at + 1;
            continue;
        }
        at = skip_group(word_end(name));
        if (*at != '%' && name.start[-1] != '%' &&
            (word_is_one_of(name, "real dble float sqrt exp log sin cos") ||
             is_of_type(scope, name, "real double")))
            return true;
    }
    return false;
}

enum operation update_at(const struct statement *statement, const struct statement **assignment)
{
    const char *condition = after_keyword(statement->body, "if(");
    bool is_construct = statement->kind == STATEMENT_OPENING;
    if (is_construct && !(condition && statement->next->next == statement->closing &&
                          statement->next->action == statement->next->body))
        return OPERATION_NONE;
    *assignment = is_construct ? statement->next : statement;
    const char *action = (*assignment)->action;
    const char *sign = (*assignment)->kind == STATEMENT_ACTION ? assignment_sign(action) : NULL;
    if (!sign || sign[1] == '>')
        return OPERATION_NONE;
    char *target = text_of(action, sign), *value = text_of(sign + 1, strchr(sign, '\0'));
    enum operation operation = is_construct ? OPERATION_NONE : update_by_assignment(target, value);
    /* An integer loses a part of each real term, so their order matters. */
    if (operation && operation <= OPERATION_PRODUCT &&
        is_of_type(statement->scope, name_at(action), "integer") &&
        has_real_term(statement->scope, sign + 1))
        operation = OPERATION_NONE;
    char *test = condition ? text_of(condition - 1, skip_group(condition - 1)) : NULL;
    if (test && mentions_target(test, target))
        operation = update_by_choice(test, target, value);
    free(test);
    free(value);
    free(target);
    return operation;
}

/* The variable of a mention, which may not have been made, has gained another name. */
static void note_alias(struct scan *scan, size_t mention)
{
    if (mention >= scan->outline.mentions.count)
        return;
    struct outlined_variable *variable =
        &scan->outline.variables.items[scan->outline.mentions.items[mention].variable];
    bool is_pointer = variable->takes_no_clause; /* then only its target has */
    variable->is_aliased |= !is_pointer;
}

static void scan_assignment(struct scan *scan, const char *action, const char *sign)
{
    struct word name = name_at(action);
    bool is_whole = word_end(name) == sign, binds = sign[1] == '>';
    size_t first = scan->outline.mentions.count;
    scan_expression(scan, sign + 1 + binds, strchr(sign, '\0'), MENTION_READ);
    if (binds)
        note_alias(scan, first);
    bool is_pointer = look_up(scan->routine, name).is_pointer ||
                      has_attribute(look_up(scan->routine, name), "pointer");
    scan_reference(scan, name,
                   is_whole && binds ? MENTION_BIND
                   : is_whole && !is_pointer &&
                           !is_masked_assignment(scan->statement->outer ?: scan->statement)
                       ? MENTION_DEFINE
                       : MENTION_CHANGE);
}

static void scan_associations(struct scan *scan, const char *list)
{
    for (const char *at = list - 1; *at == '(' || *at == ',';
         at = find_outside_groups(at + 1, ",")) {
        const char *selector = after(skip_name(at + 1), "=>");
        size_t first = scan->outline.mentions.count;
        scan_expression(scan, selector ?: at + 1, find_outside_groups(at + 1, ","), MENTION_PASS);
        note_alias(scan, first);
        if (selector)
            APPEND(scan->associates, name_at(at + 1));
    }
}

static void scan_allocations(struct scan *scan, const char *list)
{
    for (const char *at = list - 1; *at == '(' || *at == ',';
         at = find_outside_groups(at + 1, ",")) {
        struct word name = name_at(at + 1);
        if (name.length && strchr(",)", *skip_group(word_end(name))))
            scan_reference(scan, name, MENTION_BIND);
        else
            scan_expression(scan, at + 1, find_outside_groups(at + 1, ","), MENTION_PASS);
    }
}

static void scan_action(struct scan *scan, const char *action)
{
    const char *rest, *sign = assignment_sign(action), *end = strchr(action, '\0');
    if (sign) {
        scan_assignment(scan, action, sign);
    } else if ((rest = after(action, "call"))) {
        struct word callee = name_at(rest);
        if (*skip_group(word_end(callee)) == '%')
            scan_reference(scan, callee, MENTION_PASS);
        else if (*word_end(callee) == '(')
            scan_list(scan, word_end(callee) + 1, MENTION_PASS);
    } else if ((rest = after_any(action, "associate( selecttype( selectrank("))) {
        scan_associations(scan, rest);
    } else if ((rest = after_any(action, "allocate( nullify("))) {
        scan_allocations(scan, rest);
    } else if ((rest = after_any(action, "if( elseif( where( elsewhere( forall( selectcase("))) {
        scan_list(scan, rest, MENTION_READ);
        if ((sign = assignment_sign(skip_group(rest - 1)))) {
            scan_reference(scan, name_at(skip_group(rest - 1)), MENTION_CHANGE);
            scan_expression(scan, sign, end, MENTION_READ);
        }
    } else if ((rest = after_any(action, "read( write( inquire( deallocate("))) {
        scan_list(scan, rest, MENTION_PASS);
        scan_list(scan, skip_group(rest - 1), *action == 'r' ? MENTION_PASS : MENTION_SHOW);
    } else if ((rest = after_any(action, "print read goto stop errorstop return")) ||
               (rest = strchr(action, '('))) {
        scan_list(scan, rest, MENTION_SHOW);
    }
}

static void scan_statement(struct scan *scan, const struct statement *statement)
{
    scan->statement = statement;
    if (statement->is_loop) {
        struct loop_index index = {0};
        while (next_loop_index(statement, &index)) {
            scan_expression(scan, index.first, index.end, MENTION_READ);
            add_mention(scan, index.name, MENTION_DEFINE);
        }
        if (!index.name.length && strchr(statement->body, '('))
            scan_list(scan, strchr(statement->body, '(') + 1, MENTION_READ);
        return;
    }
    if (statement->action != statement->body)
        scan_list(scan, strchr(statement->body, '(') + 1, MENTION_READ);
    scan_action(scan, statement->action);
}

/* The target's mentions become updates, from the statement on that `first` is in. */
static void note_update(struct scan *scan, size_t first, const struct statement *assignment,
                        enum operation operation)
{
    struct word name = name_at(assignment->action);
    size_t variable = variable_named(&scan->outline, name);
    for (size_t i = first; *word_end(name) == '=' && i < scan->outline.mentions.count; i++) {
        struct mention *mention = &scan->outline.mentions.items[i];
        if (mention->variable == variable) {
            mention->kind = MENTION_UPDATE;
            mention->operation = operation;
        }
    }
}

static void mark_names(struct scan *scan, const char *at, bool are_shared)
{
    const char *end = strchr(at, '\0');
    for (struct word name; (name = next_name(at, end)).length; at = word_end(name)) {
        FOR_EACH (variable, scan->outline.variables) {
            bool is_named = are_same_words(name_at(variable->name), name);
            variable->is_aliased |= is_named;
            variable->is_own &= !(is_named && are_shared);
        }
    }
}

static void note_use_by_inner(struct scan *scan, struct scope *inner, struct word name)
{
    struct meaning meaning = look_up(inner, name);
    bool is_data =
        meaning.kind == NAME_ARRAY || (meaning.kind == NAME_SCALAR && *word_end(name) != '(');
    size_t variable = is_data ? NO_VARIABLE : variable_named(&scan->outline, name);
    if (is_data && meaning.name.start == look_up(scan->routine, name).name.start)
        variable = variable_for(scan, name);
    if (variable != NO_VARIABLE && scan->outline.variables.items)
        scan->outline.variables.items[variable].is_aliased = true;
}

static void scan_inner_statement(struct scan *scan, const struct statement *statement)
{
    const char *at = statement->text, *end = strchr(at, '\0');
    for (struct loop_index index = {0}; next_loop_index(statement, &index);)
        note_use_by_inner(scan, statement->scope, index.name);
    for (struct word name; (name = next_name(at, end)).length; at = word_end(name))
        if (name.start == statement->text || name.start[-1] != '%')
            note_use_by_inner(scan, statement->scope, name);
}

/* By storage that is shared, by a statement function, or from a procedure within this one. */
static void find_other_ways(struct scan *scan)
{
    const struct scope *routine = scan->routine;
    for (const struct statement *at = routine->heading; at != routine->end; at = at->next) {
        const char *rest;
        if (at->scope != routine && at->index > routine->body_ends->index) {
            if (is_executable(at))
                scan_inner_statement(scan, at);
        } else if (at->kind == STATEMENT_ENTRY) {
            mark_names(scan, after(at->text, "entry"), true);
        } else if (is_executable(at) || at->scope != routine) {
            continue;
        } else if ((rest = after_keyword(
                        at->text, "common equivalence save data namelist volatile pointer"))) {
            mark_names(scan, rest, true);
        } else if ((rest = after_keyword(at->text, "target") ?: assignment_sign(at->text))) {
            mark_names(scan, rest, false);
        }
    }
}

struct outline outline_procedure(struct source *source, struct scope *routine)
{
    struct scan scan = {source, .routine = routine};
    const struct statement *assignment = NULL, *updating = NULL;
    enum operation operation = OPERATION_NONE;
    size_t first = 0;
    FOR_EACH_STATEMENT (statement, routine) {
        scan.outline.has_labels |= statement->is_target;
        if (!is_executable(statement) || statement->kind == STATEMENT_CLOSING)
            continue;
        if (!updating && (operation = update_at(statement, &assignment))) {
            updating = assignment;
            first = scan.outline.mentions.count;
        }
        scan_statement(&scan, statement);
        if (statement == updating) {
            note_update(&scan, first, updating, operation);
            updating = NULL;
        }
    }
    find_other_ways(&scan);
    free(scan.associates.items);
    return scan.outline;
}
