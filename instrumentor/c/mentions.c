#include "instrumentor/c/mentions.h"

#include <string.h>

#include "instrumentor/c/containers.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/references.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/updates.h"
#include "runtime/probe/site.h"

struct node {
    CXCursor cursor;
    enum CXCursorKind kind;
    const struct node *parent;
    struct routine_outline *outlined;
    struct span nested; /* the outermost lambda or nested routine that it is in; or empty */
};

static CXType type_of(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor));
}

static bool is_reference(CXType type)
{
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

static bool is_array(CXType type)
{
    return clang_getArrayElementType(type).kind != CXType_Invalid;
}

static bool is_number(CXType type)
{
    return (type.kind >= CXType_Bool && type.kind <= CXType_LongDouble) ||
           type.kind == CXType_Complex;
}

/* Such as a template's parameter. */
static bool is_open(CXType type)
{
    return type.kind == CXType_Unexposed || type.kind == CXType_Dependent ||
           type.kind == CXType_Auto;
}

/* The innermost statement that holds the offset. */
static size_t statement_at(const statement_list *statements, size_t offset)
{
    size_t at = COUNT_WHILE(i, statements->count, statements->items[i].span.start <= offset);
    for (at -= at > 0; at && !span_holds(statements->items[at].span, offset);)
        at = statements->items[at].parent;
    return at;
}

static struct span register_keyword(const struct unit *unit, CXCursor declaration, size_t offset)
{
    struct span keyword = {0};
    struct span before = {start_of_declaration(unit, offset), offset};
    if (clang_Cursor_getStorageClass(declaration) == CX_SC_Register)
        FOR_EACH_TOKEN (token, unit, before)
            keyword = token_is(unit, token, "register") ? token : keyword;
    return keyword;
}

static void describe_type(struct outlined_variable *variable, CXType type, bool is_parameter)
{
    CXType element = type;
    while (is_array(element))
        element = clang_getArrayElementType(element);
    bool is_address = type.kind == CXType_Pointer || (is_array(type) && is_parameter);
    CXType pointee = element_of(type);
    variable->is_scalar =
        is_address || is_number(type) || type.kind == CXType_Enum || is_open(type);
    variable->is_array = !is_address && holds_its_elements(type);
    variable->is_composite = !is_address && !is_number(element) && !is_open(element);
    variable->is_constant = !is_address && clang_isConstQualifiedType(type);
    variable->is_pointer =
        is_address ? pointee.kind != CXType_FunctionProto && pointee.kind != CXType_FunctionNoProto
                   : is_vector(type);
    if (type.kind == CXType_IncompleteArray && !is_parameter)
        *variable =
            (struct outlined_variable){variable->name, .is_pointer = true, .is_constant = true};
}

static size_t variable_for(struct routine_outline *outlined, CXCursor declaration, CXCursor mention)
{
    const struct unit *unit = outlined->unit;
    const struct routine *routine = outlined->routine;
    size_t offset = offset_of(clang_getCursorLocation(clang_getCanonicalCursor(declaration)));
    FOR_EACH (known, outlined->declarations)
        if (known->offset == offset)
            return (size_t)(known - outlined->declarations.items);
    CXType type = type_of(declaration);
    bool is_parameter = clang_getCursorKind(declaration) == CXCursor_ParmDecl;
    bool is_inner = span_holds(routine->body, offset), refers = is_reference(type);
    struct outlined_variable variable = {.name = without_blanks(span_text(unit, span_of(mention)))};
    type = refers ? clang_getPointeeType(type) : type;
    describe_type(&variable, type, is_parameter && !refers);
    variable.is_own = !refers && clang_Cursor_hasVarDeclGlobalStorage(declaration) != 1 &&
                      (is_inner || (is_parameter && offset >= routine->head.start));
    variable.is_reference = refers && is_number(type);
    variable.takes_no_clause = clang_getCursorTLSKind(declaration) || strchr(variable.name, ':');
    variable.is_array &= !(variable.is_constant && unit->is_cxx); /* it may have no address */
    variable.scope_start = offset < routine->body.end ? offset : 1;
    variable.scope_end = SIZE_MAX;
    if (is_inner) {
        const struct statement *all = outlined->statements.items;
        const struct statement *holder = &all[statement_at(&outlined->statements, offset)];
        variable.scope_end =
            (holder->kind == STATEMENT_OTHER ? &all[holder->parent] : holder)->span.end;
    }
    APPEND(outlined->outline.variables, variable);
    APPEND(outlined->declarations,
           (struct declared){offset, type, register_keyword(unit, declaration, offset)});
    return outlined->declarations.count - 1;
}

static const char *code_after(const struct unit *unit, struct span span)
{
    return unit->code + next_token(unit, span.end).start;
}

static bool is_assigned(const struct unit *unit, const struct node *top)
{
    struct span span = span_of(top->cursor), outer = span;
    while (outer.start == span.start && outer.end == span.end && (top = top->parent))
        outer = span_of(top->cursor);
    if (outer.start < span.start)
        return outer.end == span.end && after_any(unit->code + outer.start, "++ --") &&
               end_of_previous_token(unit, span.start) == outer.start + 2;
    const char *next = code_after(unit, span), *sign = next + strspn(next, "+-*/%&|^<>");
    bool compares = sign == next + 1 && strchr("<>", *next);
    return (*sign == '=' && sign[1] != '=' && !compares) || after_any(next, "++ --");
}

/* Goes up from a variable to the part of it that is used, or to an address within it. */
static const struct node *climb(const struct node *node, bool *is_address)
{
    const struct unit *unit = node->outlined->unit;
    for (const struct node *parent; (parent = node->parent); node = parent) {
        CXType type = type_of(node->cursor);
        bool is_first = span_of(parent->cursor).start == span_of(node->cursor).start;
        bool is_cast =
            parent->kind == CXCursor_UnexposedExpr || parent->kind == CXCursor_CStyleCastExpr;
        /* libclang gives a parameter the array type that it was declared with. */
        bool is_whole_array =
            is_array(type) &&
            !(node->kind == CXCursor_DeclRefExpr &&
              clang_getCursorKind(clang_getCursorReferenced(node->cursor)) == CXCursor_ParmDecl &&
              !is_reference(type_of(clang_getCursorReferenced(node->cursor))));
        if (parent->kind == CXCursor_ArraySubscriptExpr && is_first &&
            (*is_address || is_whole_array || is_open(type) || type.kind == CXType_Record))
            *is_address = false;
        else if ((is_cast && (is_whole_array || *is_address)) ||
                 (parent->kind == CXCursor_UnaryOperator && !*is_address &&
                  unit->code[span_of(parent->cursor).start] == '&'))
            *is_address = true;
        else if (parent->kind != CXCursor_ParenExpr &&
                 !(parent->kind == CXCursor_MemberRefExpr &&
                   *code_after(unit, span_of(node->cursor)) == '.'))
            break;
    }
    return node;
}

static bool only_reads_operands(enum CXCursorKind kind)
{
    return kind == CXCursor_BinaryOperator || kind == CXCursor_CompoundAssignOperator ||
           kind == CXCursor_UnaryOperator || kind == CXCursor_ArraySubscriptExpr ||
           kind == CXCursor_MemberRefExpr || kind == CXCursor_CXXFunctionalCastExpr ||
           (clang_isStatement(kind) && kind != CXCursor_CXXForRangeStmt &&
            kind != CXCursor_GCCAsmStmt);
}

static enum mention_kind kind_of_use(const struct node *top, bool is_address, bool *is_aliased)
{
    const struct node *user = top->parent;
    bool is_constant = false;
    if (!is_address && is_assigned(top->outlined->unit, top))
        return MENTION_CHANGE;
    if (!is_address && user->kind == CXCursor_UnexposedExpr) {
        CXType type = type_of(user->cursor);
        is_constant = clang_isConstQualifiedType(type);
        if (!is_constant && type.kind != CXType_Record)
            return MENTION_READ;
        while (user->kind == CXCursor_UnexposedExpr || user->kind == CXCursor_MemberRefExpr)
            user = user->parent;
    }
    if (user->kind == CXCursor_CallExpr)
        return is_constant ? MENTION_SHOW : MENTION_PASS;
    if (!is_address && (user->kind == CXCursor_VarDecl ? !is_reference(type_of(user->cursor))
                                                       : only_reads_operands(user->kind)))
        return MENTION_READ;
    *is_aliased = true;
    return is_constant ? MENTION_SHOW : MENTION_PASS;
}

/* Of an address: does it go into a structure? A plain pointer is named to the runtime. */
static bool is_kept(const struct node *top)
{
    const struct node *user = top->parent;
    return user->kind == CXCursor_InitListExpr ||
           (user->kind == CXCursor_BinaryOperator &&
            clang_getCursorKind(first_child(user->cursor)) == CXCursor_MemberRefExpr);
}

/* If the assignment to the name is always made when its statement runs, the end of the text that
   it then comes before; else 0. */
static size_t reach_of_assignment(const struct node *name)
{
    const struct routine_outline *outlined = name->outlined;
    const struct unit *unit = outlined->unit;
    const struct node *whole = name->parent;
    struct span span = span_of(name->cursor);
    const char *sign = code_after(unit, span);
    if (whole->kind != CXCursor_BinaryOperator || *sign != '=' || sign[1] == '=')
        return 0;
    while (whole->parent->kind == CXCursor_BinaryOperator) {
        whole = whole->parent;
        const char *symbol = code_after(unit, span_of(first_child(whole->cursor)));
        if (*symbol != ',' && (*symbol != '=' || symbol[1] == '='))
            return 0;
    }
    const struct statement *all = outlined->statements.items;
    size_t index = statement_at(&outlined->statements, span.start),
           start = span_of(whole->cursor).start;
    struct span keyword = next_token(unit, all[index].span.start);
    if (start != keyword.start &&
        !(token_is(unit, keyword, "for") &&
          start == next_token(unit, next_token(unit, keyword.end).end).start))
        return 0;
    const struct statement *scope =
        all[all[index].parent].kind == STATEMENT_BLOCK ? &all[all[index].parent] : &all[index];
    for (size_t i = index + 1; outlined->outline.has_labels && i < scope->after; i++)
        if (all[i].kind == STATEMENT_LABEL || all[i].kind == STATEMENT_CASE)
            return all[i].span.start;
    return scope->span.end;
}

static void note_mention(const struct node *name)
{
    struct routine_outline *outlined = name->outlined;
    const struct unit *unit = outlined->unit;
    CXCursor declaration = clang_getCursorReferenced(name->cursor);
    enum CXCursorKind kind = clang_getCursorKind(declaration);
    struct span span = span_of(name->cursor);
    if ((kind != CXCursor_VarDecl && kind != CXCursor_ParmDecl) || span.end <= span.start ||
        !span_holds(outlined->routine->body, span.start) ||
        span_holds(name->nested, offset_of(clang_getCursorLocation(declaration))) ||
        !token_is_name(unit, next_token(unit, span.start)) ||
        starts_with(unit->code + span.start, "__") || strchr("(>", unit->code[span.end - 1]))
        return;
    struct mention mention = {.variable = variable_for(outlined, declaration, name->cursor),
                              .at = span.start,
                              .line = line_at(unit, span.start)->number};
    struct outlined_variable *variable = &outlined->outline.variables.items[mention.variable];
    bool is_address = false;
    const struct node *top = climb(name, &is_address);
    mention.kind = kind_of_use(top, is_address, &variable->is_aliased);
    /* A private copy would part it from the pointer. */
    variable->takes_no_clause |= is_address && is_kept(top);
    if (top->kind == CXCursor_ArraySubscriptExpr || top->kind == CXCursor_MemberRefExpr)
        variable->is_scalar = false;
    if (name->nested.end) {
        variable->is_aliased = true;
    } else if (mention.kind == MENTION_CHANGE && (mention.reach = reach_of_assignment(name))) {
        mention.kind = MENTION_DEFINE;
        mention.at = end_of_expression(unit, span.start);
    }
    APPEND(outlined->outline.mentions, mention);
}

static CXCursor without_wrapping(CXCursor expression)
{
    while ((clang_getCursorKind(expression) == CXCursor_UnexposedExpr ||
            clang_getCursorKind(expression) == CXCursor_ParenExpr) &&
           !clang_Cursor_isNull(first_child(expression)))
        expression = first_child(expression);
    return expression;
}

static bool has_address(CXCursor expression)
{
    expression = without_wrapping(expression);
    CXCursor declaration = clang_getCursorReferenced(expression);
    switch (clang_getCursorKind(expression)) {
    case CXCursor_DeclRefExpr:
        return clang_Cursor_getStorageClass(declaration) != CX_SC_Register;
    case CXCursor_MemberRefExpr: {
        CXCursor base = first_child(expression);
        return !clang_Cursor_isBitField(declaration) &&
               (clang_Cursor_isNull(base) || type_of(base).kind != CXType_Record ||
                has_address(base));
    }
    case CXCursor_CallExpr:
        return is_open(type_of(expression)) ||
               clang_getCanonicalType(clang_getCursorResultType(declaration)).kind ==
                   CXType_LValueReference;
    case CXCursor_ArraySubscriptExpr:
        return type_of(first_child(expression)).kind != CXType_Vector;
    default:
        return clang_getCursorKind(expression) == CXCursor_UnaryOperator;
    }
}

static char *compact(const struct unit *unit, size_t start, size_t end)
{
    return without_blanks(span_text(unit, (struct span){start, end}));
}

/* For the only statement of an `if` that has no `else`. */
static const struct statement *choice_around(const statement_list *statements, size_t index)
{
    const struct statement *all = statements->items, *outer = &all[all[index].parent];
    size_t depth = outer->kind == STATEMENT_BLOCK ? 2 : 1;
    outer = outer->kind == STATEMENT_BLOCK ? &all[outer->parent] : outer;
    return outer->kind == STATEMENT_IF && outer == &all[index] - depth && outer->after == index + 1
               ? outer
               : NULL;
}

static enum operation operation_of_plain(const struct routine_outline *outlined, size_t index,
                                         struct special_write *write, const char *target,
                                         const char *value)
{
    const struct unit *unit = outlined->unit;
    const struct statement *choice = choice_around(&outlined->statements, index);
    write->reads_target_apart = true;
    if (strstr(target, "++") || strstr(target, "--") || strchr(target, '='))
        return OPERATION_NONE;
    FOR_EACH_TOKEN (token, unit, write->target)
        if (!unit->is_cxx && token_is_name(unit, token) && *code_after(unit, token) == '(')
            return OPERATION_NONE;
    enum operation operation = update_by_assignment(target, value);
    if (operation || !choice)
        return operation;
    size_t opening = next_token(unit, next_token(unit, choice->span.start).end).start;
    char *condition = compact(unit, opening, skip_brackets(unit, opening));
    write->statement = choice->span;
    operation = update_by_choice(condition, target, value);
    free(condition);
    return operation;
}

static enum operation operation_of(const struct routine_outline *outlined, size_t index,
                                   struct special_write *write)
{
    static const char signs[] = "+-*&|^";
    static const enum operation operations[] = {OPERATION_SUM,     OPERATION_SUM,
                                                OPERATION_PRODUCT, OPERATION_BIT_AND,
                                                OPERATION_BIT_OR,  OPERATION_BIT_XOR};
    const struct unit *unit = outlined->unit;
    char *target = compact(unit, write->target.start, write->target.end);
    char *rest = compact(unit, write->target.end, write->statement.end - 1);
    enum operation operation = OPERATION_NONE;
    if (write->target.start > write->statement.start)
        operation = after_any(unit->code + write->statement.start, "++ --") ? OPERATION_SUM : 0;
    else if (is_listed(rest, "++ --"))
        operation = OPERATION_SUM;
    else if (*rest && strchr(signs, *rest) && rest[1] == '=' && !mentions_target(rest, target))
        operation = operations[strchr(signs, *rest) - signs];
    else if (*rest == '=' && rest[1] != '=')
        operation = operation_of_plain(outlined, index, write, target, rest + 1);
    free(target);
    free(rest);
    return operation;
}

static bool is_plain_structure(CXType type)
{
    return type.kind == CXType_Record && clang_Type_getSizeOf(type) > 0;
}

/* Then the order of the terms changes more than the rounding. */
static bool loses_part_of(CXType target, CXCursor value)
{
    enum CXTypeKind kind = type_of(without_wrapping(value)).kind;
    return target.kind == CXType_Bool || (is_number(target) && target.kind < CXType_Float &&
                                          kind >= CXType_Float && kind <= CXType_LongDouble);
}

static void note_write(const struct node *node)
{
    struct routine_outline *outlined = node->outlined;
    const struct unit *unit = outlined->unit;
    struct span span = span_of(node->cursor);
    size_t index = statement_at(&outlined->statements, span.start);
    const struct statement *all = outlined->statements.items, *statement = &all[index];
    bool is_operator = node->kind != CXCursor_CallExpr;
    if (statement->kind != STATEMENT_OTHER || statement->span.start != span.start ||
        next_token(unit, span.end).end != statement->span.end ||
        all[all[statement->parent].parent].kind == STATEMENT_OTHER ||
        (!is_operator && clang_Cursor_getNumArguments(node->cursor) != 2))
        return;
    CXCursor target =
        is_operator ? first_child(node->cursor) : clang_Cursor_getArgument(node->cursor, 0);
    CXType type = type_of(target);
    struct special_write write = {statement->span, span_of(target), .variable = NO_VARIABLE};
    if (!has_address(target) || span_has_token(unit, write.target, "{") ||
        (!is_operator && write.target.start != span.start))
        return;
    if (is_number(type) || is_open(type) || is_complex(type)) {
        write.operation = operation_of(outlined, index, &write);
        if (!write.operation || (write.operation <= OPERATION_PRODUCT && is_operator &&
                                 loses_part_of(type, last_child(node->cursor))))
            return;
    } else if (!is_plain_structure(type) || *code_after(unit, write.target) != '=' ||
               has_address(is_operator ? last_child(node->cursor)
                                       : clang_Cursor_getArgument(node->cursor, 1))) {
        return;
    }
    CXCursor name = without_wrapping(target);
    if (clang_getCursorKind(name) == CXCursor_DeclRefExpr &&
        clang_getCursorKind(clang_getCursorReferenced(name)) != CXCursor_UnexposedDecl)
        write.variable = variable_for(outlined, clang_getCursorReferenced(name), name);
    APPEND(outlined->writes, write);
}

/* In C++ the copy is a constructor's call, which has its argument's extent. */
static void note_arguments(const struct node *call)
{
    struct routine_outline *outlined = call->outlined;
    for (int i = 0; i < clang_Cursor_getNumArguments(call->cursor); i++) {
        CXCursor argument = without_wrapping(clang_Cursor_getArgument(call->cursor, (unsigned)i));
        struct span span = span_of(argument);
        if (outlined->unit->is_cxx) {
            if (!clang_CXXConstructor_isCopyConstructor(clang_getCursorReferenced(argument)) ||
                clang_Cursor_getNumArguments(argument) != 1)
                continue;
            argument = clang_Cursor_getArgument(argument, 0);
            span = span_of(argument);
        }
        if (is_plain_structure(type_of(argument)) && has_address(argument) &&
            span.end > span.start && !span_has_token(outlined->unit, span, "{ ..."))
            APPEND(outlined->copied_arguments, span);
    }
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const struct node *outer = data;
    const struct node node = {cursor, clang_getCursorKind(cursor), outer, outer->outlined,
                              !outer->nested.end && is_nested_routine(cursor) ? span_of(cursor)
                                                                              : outer->nested};
    if (node.kind == CXCursor_UnaryExpr) /* sizeof */
        return CXChildVisit_Continue;
    if (node.kind == CXCursor_DeclRefExpr)
        note_mention(&node);
    if (!node.nested.end && node.kind == CXCursor_CallExpr)
        note_arguments(&node);
    if (!node.nested.end &&
        (node.kind == CXCursor_BinaryOperator || node.kind == CXCursor_CallExpr ||
         node.kind == CXCursor_CompoundAssignOperator || node.kind == CXCursor_UnaryOperator))
        note_write(&node);
    clang_visitChildren(cursor, visit, (void *)&node);
    return CXChildVisit_Continue;
}

/* The mentions are still in the order of their statements. */
static void note_updates(struct routine_outline *outlined)
{
    struct mention *all = outlined->outline.mentions.items;
    size_t count = outlined->outline.mentions.count;
    FOR_EACH (write, outlined->writes) {
        size_t i = COUNT_WHILE(k, count, all[k].at < write->statement.start);
        for (; write->operation && i < count && all[i].at < write->statement.end; i++) {
            if (all[i].variable != write->variable)
                continue;
            /* std::max takes its address. */
            outlined->outline.variables.items[write->variable].is_exposed |=
                all[i].kind == MENTION_SHOW;
            all[i].kind = MENTION_UPDATE;
            all[i].operation = write->operation;
        }
    }
}

struct routine_outline outline_routine(struct unit *unit, const struct routine *routine)
{
    struct routine_outline outlined = {unit, routine, parse_statement(unit, routine->body.start),
                                       .outline.may_keep_addresses = true};
    FOR_EACH (statement, outlined.statements)
        outlined.outline.has_labels |=
            statement->kind == STATEMENT_LABEL || statement->kind == STATEMENT_CASE;
    CXCursor body = body_of(routine->cursor);
    const struct node root = {body, CXCursor_CompoundStmt, NULL, &outlined, {0}};
    clang_visitChildren(body, visit, (void *)&root);
    note_updates(&outlined);
    /* libclang has dropped the statements that it could not parse, with their mentions. */
    FOR_EACH (variable, outlined.outline.variables)
        variable->is_aliased |= unit_has_error_in(unit, routine->body);
    return outlined;
}

void routine_outline_free(struct routine_outline *outlined)
{
    outline_free(&outlined->outline);
    free(outlined->statements.items);
    free(outlined->declarations.items);
    free(outlined->writes.items);
    free(outlined->copied_arguments.items);
}
