/* In C and C++ a block goes to what is assigned it, to a container that grows, to an argument whose
   address is passed, or to an object that is being constructed. */
#include <string.h>

#include "analysis/memory/statement.h"
#include "instrumentor/support/strings.h"

#define GROWING                                                                                 \
    "resize reserve assign push_back emplace_back push_front emplace insert append push reset " \
    "allocate"
#define KEYWORDS "if for while switch return else do sizeof new delete case catch throw"
#define STATUSES "err error ierr rc ret status"

enum {
    LONGEST_WRAPPER = 60 /* lines */
};

/* Without comments and the contents of strings. The middle of a long comment passes for code. */
static char *code_of(const char *at)
{
    char *code = NEW_ARRAY(char, strlen(at)), *out = code, quote = 0;
    if (at[strspn(at, " \t")] == '#' || starts_with(at + strspn(at, " \t"), "* "))
        return code;
    for (; *at && (quote || !starts_with(at, "//")); at++) {
        const char *end = !quote && starts_with(at, "/*") ? strstr(at + 2, "*/") : at;
        if (!end)
            break;
        if (end > at)
            at = end + 1;
        else if (quote && *at == '\\' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = (char)(quote ? 0 : *at);
        else if (!quote)
            *out++ = (char)(isspace((unsigned char)*at) ? ' ' : *at);
    }
    while (out > code && out[-1] == ' ')
        *--out = '\0';
    return code;
}

/* Does a statement end, or a new one surely begin, after this line? */
static bool ends_statement(const char *line)
{
    char *code = code_of(line);
    bool ends = !*code || strchr(";{}/", code[strlen(code) - 1]);
    free(code);
    return ends;
}

/* `own` gets where the line itself starts and ends in it. */
static char *whole_statement(char *const *lines, size_t count, size_t index, long own[2])
{
    size_t first = index;
    while (first && index - first < LONGEST_STATEMENT && !ends_statement(lines[first - 1]))
        first--;
    char *text;
    FILE *out = must(open_memstream(&text, &(size_t){0}));
    for (size_t at = first; at < count && at < index + LONGEST_STATEMENT; at++) {
        char *code = code_of(lines[at]);
        own[0] = at == index ? ftell(out) : own[0];
        fprintf(out, " %s", code);
        own[1] = at == index ? ftell(out) : own[1];
        free(code);
        if (at >= index && ends_statement(lines[at]))
            break;
    }
    fclose(out);
    return text;
}

/* The text starts with a blank, so these never run off it. */
static const char *before_blanks(const char *text, const char *end)
{
    while (end > text + 1 && end[-1] == ' ')
        end--;
    return end;
}

static const char *start_of_word(const char *end)
{
    while (is_name_character(end[-1]))
        end--;
    return end;
}

/* Of names, members and subscripts. */
static const char *start_of_variable(const char *text, const char *at)
{
    for (;;) {
        for (int depth = 0; at > text + 1 && (depth || at[-1] == ']'); at--)
            depth += (at[-1] == ']') - (at[-1] == '[');
        at = start_of_word(at);
        size_t joint = at[-1] == '.' ? 1 : at > text + 2 && after_any(at - 2, "-> ::") ? 2 : 0;
        if (!joint ||
            !(is_name_character(at[-1 - (ptrdiff_t)joint]) || at[-1 - (ptrdiff_t)joint] == ']'))
            return at;
        at -= joint;
    }
}

static const char *end_of_expression(const char *at)
{
    while (*at && !strchr(",;)]}", *at))
        at = strchr("([{", *at) ? past_brackets(at) : at + 1;
    return at;
}

static bool holds(const char *start, const char *end, const char *word)
{
    return memmem(start, (size_t)(end - start), word, strlen(word));
}

/* From the surest sign to the weakest. The first that a statement has is taken. */
enum sign {
    ALLOCATOR_ARGUMENT, /* posix_memalign(&a, ...) */
    ALLOCATOR_RESULT,   /* a = malloc(...) */
    GROWTH,             /* a.resize(...) */
    CONSTRUCTION,       /* std::vector<int> a(...) */
    RESULT,             /* a = anything(...) */
    ARGUMENT,           /* VecCreate(comm, &a) */
    COPY,               /* a = b */
    SIGNS
};

static void read_assignment(const char *text, const char *equals, text_list *names)
{
    const char *end = before_blanks(text, equals), *start = start_of_variable(text, end);
    const char *last = end_of_expression(equals + 1);
    if (is_one_of(start, (size_t)(end - start), STATUSES) ||
        isdigit((unsigned char)equals[1 + strspn(equals + 1, " ")]))
        return;
    bool allocates = holds(equals, last, "alloc") || holds(equals, last, "new ") ||
                     holds(equals, last, "memalign");
    add_variable(&names[allocates                  ? ALLOCATOR_RESULT
                        : holds(equals, last, "(") ? RESULT
                                                   : COPY],
                 start, end);
}

static void read_addresses(const char *at, text_list *names)
{
    for (const char *end; *at == '(' || *at == ','; at = end) {
        end = end_of_expression(++at);
        at += strspn(at, " ");
        if (*at == '(') /* a cast */
            at = past_brackets(at), at += strspn(at, " ");
        if (*at == '&' && at < end)
            add_variable(names, at + 1, end);
    }
}

/* `Type name(...)`, and what follows it or a constructor's colon after a comma. */
static bool is_constructed(const char *text, const char *name, const text_list *constructed,
                           const char *last_end)
{
    const char *before = before_blanks(text, name), *word = start_of_word(before);
    if (before[-1] == ',')
        return constructed->count && before_blanks(text, before - 1) == last_end;
    return before[-1] == ':' ? before[-2] != ':' && before_blanks(text, before - 1)[-1] == ')'
           : before[-1] == '>'
               ? before[-2] != '-' && before[-2] != ' '
               : word < before && !is_one_of(word, (size_t)(before - word), KEYWORDS);
}

static void read_bracket(const char *text, const char *bracket, text_list *names,
                         const char **last_end)
{
    const char *end = before_blanks(text, bracket), *name = start_of_word(end),
               *past = past_brackets(bracket);
    size_t length = (size_t)(end - name), joint = name[-1] == '.' ? 1
                                                  : name > text + 1 && starts_with(name - 2, "->")
                                                      ? 2
                                                      : 0;
    if (!length || is_one_of(name, length, KEYWORDS))
        return;
    char follows = past[strspn(past, " ")];
    if (joint && is_one_of(name, length, GROWING)) {
        add_variable(&names[GROWTH], start_of_variable(text, name - joint), name - joint);
    } else if (is_constructed(text, name, &names[CONSTRUCTION], *last_end) &&
               (follows == ',' || follows == ';' || strchr(",:", before_blanks(text, name)[-1]))) {
        add_variable(&names[CONSTRUCTION], name, end);
        *last_end = past;
    } else {
        read_addresses(
            bracket,
            &names[holds(name, end, "lloc") || holds(name, end, "memalign") ? ALLOCATOR_ARGUMENT
                                                                            : ARGUMENT]);
    }
}

/* What the statement returns, or NULL. */
static const char *returned_by(const char *code)
{
    const char *word = strstr(code, "return");
    return word && (word == code || !is_name_character(word[-1])) &&
                   !is_name_character(word[strlen("return")])
               ? word + strlen("return")
               : NULL;
}

/* As it is, or after a cast, before the brace that ends the routine. */
static bool is_returned(char *const *lines, size_t count, size_t index, const char *name)
{
    bool is_found = false;
    for (size_t at = index; !is_found && at < count && at < index + LONGEST_WRAPPER; at++) {
        char *code = code_of(lines[at]);
        const char *value = returned_by(code), *end = value ? strchr(value, ';') : NULL;
        while (end && end > value && (end[-1] == ' ' || end[-1] == ')'))
            end--;
        const char *word = end && end > value ? start_of_word(end) : NULL;
        is_found = word && strchr(" ()", word[-1]) && is_one_of(word, (size_t)(end - word), name) &&
                   (value[strspn(value, " ")] == '(' || value + strspn(value, " ") == word);
        at = *code == '}' ? count : at;
        free(code);
    }
    return is_found;
}

/* Each part of a list that spans lines, such as a constructor's, allocates on its own line. */
static void keep_between(text_list *names, size_t first, size_t end)
{
    text_list kept = {0};
    for (size_t i = first; i < end; i++)
        APPEND(kept, copy_text(names->items[i]));
    if (kept.count) {
        text_list_free(names);
        *names = kept;
    }
}

static enum statement_kind kind_of(char *const *lines, size_t count, size_t index,
                                   const text_list *names)
{
    char *root = common_root(names);
    bool returns = root && is_returned(lines, count, index, root);
    bool is_part = root && strcmp(root, *names->items) != 0;
    free(root);
    return !returns ? STATEMENT_NAMES : is_part ? STATEMENT_RETURNS_OWNER : STATEMENT_RETURNS;
}

char *describe_c_statement(char *const *lines, size_t count, size_t line)
{
    long own[2] = {0};
    size_t before[SIGNS] = {0},
           through[SIGNS] = {0}; /* how many names, up to each end of the line */
    char *text = whole_statement(lines, count, line - 1, own);
    text_list names[SIGNS] = {0};
    const char *last_end = NULL;
    for (const char *at = text; *at; at++) {
        if (*at == '=' && at[1] != '=' && !strchr("=!<>+-*/&|^%", at[-1]))
            read_assignment(text, at, names);
        else if (*at == '(' || *at == '{')
            read_bracket(text, at, names, &last_end);
        for (enum sign sign = ALLOCATOR_ARGUMENT; sign < SIGNS && at - text < own[1]; sign++)
            (at - text <= own[0] ? before : through)[sign] = names[sign].count;
    }
    enum sign best = ALLOCATOR_ARGUMENT;
    while (best < COPY && !names[best].count)
        best++;
    if (best == ARGUMENT && names[best].count > 1) /* as in MPI_Init(&argc, &argv) */
        best = COPY;
    keep_between(&names[best], before[best], through[best]);
    enum statement_kind kind = names[best].count   ? kind_of(lines, count, line - 1, &names[best])
                               : returned_by(text) ? STATEMENT_RETURNS
                                                   : STATEMENT_NAMES;
    for (enum sign sign = ALLOCATOR_ARGUMENT; sign < SIGNS; sign++)
        if (sign != best)
            text_list_free(&names[sign]);
    free(text);
    return statement_answer(kind, &names[best]);
}

/* The bracket after the routine's name; "" unless there is exactly one. */
static const char *list_after(const char *text, const char *routine)
{
    const char *list = "";
    for (const char *at = text + 1; *routine && (at = strstr(at, routine)); at++) {
        const char *next = at + strlen(routine) + strspn(at + strlen(routine), " ");
        if (is_name_character(at[-1]) || *next != '(')
            continue;
        if (*list)
            return "";
        list = next;
    }
    return list;
}

char *describe_c_arguments(char *const *lines, size_t count, size_t line, const char *routine)
{
    char *text = whole_statement(lines, count, line - 1, (long[2]){0});
    text_list names = {0};
    for (const char *at = list_after(text, routine), *end; *at == '(' || *at == ','; at = end) {
        end = end_of_expression(++at);
        const char *last = before_blanks(text, end), *start = start_of_variable(text, last);
        size_t before = names.count;
        if (start >= at && at + strcspn(at, "+-/?=") >= start)
            add_variable(&names, start, last);
        if (names.count == before)
            APPEND(names, copy_text("-"));
    }
    free(text);
    return statement_answer(STATEMENT_TEMPORARY, &names);
}
