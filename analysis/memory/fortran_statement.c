/* ALLOCATE lists its arrays, and a declaration its automatic ones. An assignment to a whole
   variable may allocate it. Whatever else allocates makes a temporary. */
#include <string.h>

#include "analysis/memory/statement.h"
#include "instrumentor/support/strings.h"

enum {
    FIXED_MARGIN = 6,
    FIXED_WIDTH = 72,
    CARD_WIDTH = 80,
    LONGEST_HELPER = 100, /* lines */
    MOST_DUMMIES = 9,
};

#define TYPES \
    "real integer complex logical character doubleprecision doublecomplex type( class( dimension"
#define UNITS "subroutine function program module recursive pure elemental entry end contains"

struct source {
    char *const *lines;
    size_t count;
    bool is_fixed;
};

/* A card's last columns may hold its number. The code of a wider line seldom ends in such a word.
 */
static size_t length_without_number(const char *line)
{
    size_t length = strlen(line);
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    bool has_number = length > FIXED_WIDTH && length <= CARD_WIDTH &&
                      isdigit((unsigned char)line[length - 1]) &&
                      !strpbrk(line + FIXED_WIDTH, "(),=");
    return has_number ? FIXED_WIDTH : length;
}

/* In lower case, without blanks, comments, the contents of strings or a fixed form's margin. */
static char *code_of(const struct source *source, size_t index)
{
    const char *at = source->lines[index];
    char *code = NEW_ARRAY(char, strlen(at)), *out = code, quote = 0;
    if (*at == '#' || (source->is_fixed && *at && strchr("cC*!", *at)))
        return code;
    const char *end = at + (source->is_fixed ? length_without_number(at) : strlen(at));
    if (source->is_fixed)
        at += *at == '\t' ? 1 + (isdigit((unsigned char)at[1]) != 0) : strnlen(at, FIXED_MARGIN);
    for (; at < end && (quote || *at != '!'); at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        else if (!quote && !isspace((unsigned char)*at))
            *out++ = (char)tolower((unsigned char)*at);
    }
    return code;
}

static bool is_empty(const struct source *source, size_t index)
{
    char *code = code_of(source, index);
    bool is = !*code;
    free(code);
    return is;
}

static bool continues(const struct source *source, size_t earlier, size_t later)
{
    const char *line = source->lines[later];
    if (source->is_fixed)
        return *line == '\t'
                   ? isdigit((unsigned char)line[1])
                   : strspn(line, " ") == FIXED_MARGIN - 1 && line[FIXED_MARGIN - 1] != '0';
    char *code = code_of(source, earlier);
    bool does = ends_with(code, "&");
    free(code);
    return does;
}

/* With its continuation lines, before and after. */
static char *whole_line(const struct source *source, size_t index)
{
    size_t first = index;
    for (size_t at = index; at-- && index - at < LONGEST_STATEMENT;) {
        if (is_empty(source, at))
            continue;
        if (!continues(source, at, first))
            break;
        first = at;
    }
    char *text;
    FILE *out = must(open_memstream(&text, &(size_t){0}));
    for (size_t at = first, last = first; at < source->count && at - first < LONGEST_STATEMENT;
         at++) {
        if (is_empty(source, at))
            continue;
        if (at > first && !continues(source, last, at))
            break;
        char *code = code_of(source, last = at);
        for (const char *letter = code; *letter; letter++)
            if (*letter != '&')
                fputc(*letter, out);
        free(code);
    }
    fclose(out);
    return text;
}

/* The first of some characters that is outside all brackets, or else where the brackets close. */
static const char *find_outside(const char *at, const char *characters)
{
    while (*at && *at != ')' && !strchr(characters, *at))
        at = *at == '(' || *at == '[' ? past_brackets(at) : at + 1;
    return at;
}

static const char *past_double_colon(const char *at)
{
    const char *colon = find_outside(at, ":");
    return starts_with(colon, "::") ? colon + 2 : at;
}

static void add_list(text_list *names, const char *at, bool needs_bounds)
{
    for (const char *end;; at = end + 1) {
        end = find_outside(at, ",");
        if (find_outside(at, ",=") == end && (!needs_bounds || memchr(at, '(', (size_t)(end - at))))
            add_variable(names, at, end);
        if (*end != ',')
            return;
    }
}

static void add_declared(text_list *names, const char *statement)
{
    const char *list = past_double_colon(statement);
    bool has_bounds = list > statement && memmem(statement, (size_t)(list - statement),
                                                 "dimension(", strlen("dimension("));
    if (list == statement) {
        list = after_any(statement, TYPES);
        list -= list[-1] == '(';
        list = *list == '(' ? past_brackets(list) : list + strspn(list, "*0123456789");
    }
    add_list(names, list, !has_bounds);
}

/* Of a CALL, or of a SUBROUTINE statement. A type-bound call has its object for the first. */
static void add_arguments(text_list *names, const char *at)
{
    const char *list = strchr(at, '(');
    for (const char *next; list && (next = strchr(past_brackets(list), '('));)
        list = next;
    const char *binding = list ? memrchr(at, '%', (size_t)(list - at)) : NULL;
    if (binding)
        add_variable(names, at, binding);
    for (at = list; at && (*at == '(' || *at == ','); at = list) {
        list = find_outside(++at, ",");
        size_t count = names->count;
        if (find_outside(at, ",=+-*/") == list)
            add_variable(names, at, list);
        if (names->count == count)
            APPEND(*names, copy_text("-"));
    }
}

/* Where a line has several calls, nothing tells whose argument a block is. */
static void add_call(text_list *arguments, const char *at)
{
    FOR_EACH (argument, *arguments) {
        free(*argument);
        *argument = copy_text("-");
    }
    if (!arguments->count)
        add_arguments(arguments, at);
}

/* Which argument of the subroutine around a line has this name, from 1; or 0. */
static size_t dummy_number(const struct source *source, size_t index, const char *name)
{
    for (size_t at = index; at-- && index - at < LONGEST_HELPER;) {
        char *code = code_of(source, at);
        const char *bare = after_any(code, "recursive pure module") ?: code;
        bool begins = starts_with(bare, "subroutine"),
             ends = after_any(code, "endsubroutine program contains") || strstr(code, "function");
        free(code);
        if (ends)
            break;
        if (!begins)
            continue;
        text_list dummies = {0};
        add_arguments(&dummies, code = whole_line(source, at));
        size_t number = dummies.count;
        while (number && strcmp(dummies.items[number - 1], name) != 0)
            number--;
        text_list_free(&dummies);
        free(code);
        return number;
    }
    return 0;
}

/* Returns whether the statement could make a temporary. */
static bool read_statement(const char *at, text_list *named, text_list *assigned,
                           text_list *arguments)
{
    at += strspn(at, "0123456789");
    if (starts_with(at, "if("))
        at = past_brackets(at + strlen("if"));
    const char *equals = find_outside(at, "=");
    bool is_assignment = *equals == '=' && past_double_colon(at) == at;
    if (is_assignment && equals > at && equals[-1] != ')' && !*find_outside(equals, ","))
        add_variable(assigned, at, equals);
    else if (!is_assignment && starts_with(at, "allocate("))
        add_list(named, past_double_colon(at + strlen("allocate(")), false);
    else if (!is_assignment && after_any(at, TYPES))
        add_declared(named, strstr(at, "function") ? "real" : at);
    else if (!is_assignment && starts_with(at, "call"))
        add_call(arguments, at + strlen("call"));
    return is_assignment ||
           !(after_any(at, UNITS) || after_any(at, TYPES) || starts_with(at, "allocate("));
}

char *describe_fortran_statement(char *const *lines, size_t count, size_t line, bool is_fixed_form)
{
    const struct source source = {lines, count, is_fixed_form};
    char *text = whole_line(&source, line - 1);
    text_list named = {0}, assigned = {0}, arguments = {0};
    bool is_executable = false;
    for (char *rest = text, *statement; (statement = strsep(&rest, ";"));)
        is_executable |= *statement && read_statement(statement, &named, &assigned, &arguments);
    free(text);
    char *root = common_root(&named);
    size_t dummy = root ? dummy_number(&source, line - 1, root) : 0;
    free(root);
    if (!named.count && assigned.count)
        APPEND(named, format_text("%s (or a temporary)", *assigned.items));
    text_list_free(&assigned);
    if (!named.count && is_executable)
        return statement_answer(STATEMENT_TEMPORARY, &arguments);
    text_list_free(&arguments);
    return statement_answer(dummy && dummy <= MOST_DUMMIES
                                ? (enum statement_kind)(STATEMENT_FIRST_DUMMY + dummy - 1)
                                : STATEMENT_NAMES,
                            &named);
}
