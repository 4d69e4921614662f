#include "instrumentor/fortran/scanner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/columns.h"

struct scanner {
    const struct dialect *dialect;
    struct statement *first, *last;
    unsigned line;

    /* The statement so far. */
    LIST_OF(char) text, spelling;
    LIST_OF(struct place) places;
    unsigned last_line;
    bool is_directive;
    bool continues; /* free form: the last line ended with & */

    /* The constant that it is in. */
    char quote;
    bool is_escaped;
    unsigned long hollerith_left;
};

static void *copy_of(const void *items, size_t size)
{
    return memcpy(must(calloc(1, size + 1)), items, size);
}

static void finish_statement(struct scanner *scanner)
{
    size_t length = scanner->text.count, digits = 0;
    unsigned label = 0;
    for (; digits < length && isdigit((unsigned char)scanner->text.items[digits]); digits++)
        label = 10 * label + (unsigned)(scanner->text.items[digits] - '0');
    if (length) {
        APPEND(scanner->places, (struct place){(unsigned)scanner->spelling.count, scanner->line});
        struct statement *statement = must(malloc(sizeof *statement));
        *statement = (struct statement){
            .previous = scanner->last,
            .first_line = scanner->places.items->line,
            .last_line = scanner->last_line,
            .label = label,
            .text = copy_of(scanner->text.items + digits, length - digits),
            .spelling = copy_of(scanner->spelling.items, scanner->spelling.count),
            .places = copy_of(scanner->places.items + digits,
                              (length - digits + 1) * sizeof(struct place)),
            .kind = scanner->is_directive ? STATEMENT_DIRECTIVE : STATEMENT_DECLARATION};
        *(scanner->last ? &scanner->last->next : &scanner->first) = statement;
        scanner->last = statement;
    }
    scanner->text.count = scanner->spelling.count = scanner->places.count = 0;
    scanner->is_directive = scanner->continues = scanner->is_escaped = false;
    scanner->quote = '\0';
    scanner->hollerith_left = 0;
}

static void add_symbol(struct scanner *scanner, char symbol, char spelled)
{
    APPEND(scanner->places, (struct place){(unsigned)scanner->spelling.count, scanner->line});
    APPEND(scanner->text, symbol);
    APPEND(scanner->spelling, spelled);
    scanner->last_line = scanner->line;
}

static void add_blank(struct scanner *scanner)
{
    if (scanner->text.count && scanner->spelling.items[scanner->spelling.count - 1] != ' ')
        APPEND(scanner->spelling, ' ');
}

static bool in_constant(const struct scanner *scanner)
{
    return scanner->quote || scanner->hollerith_left;
}

static void add_to_constant(struct scanner *scanner, char c)
{
    APPEND(scanner->spelling, c);
    if (scanner->hollerith_left)
        scanner->hollerith_left--;
    else if (scanner->is_escaped)
        scanner->is_escaped = false;
    else if (c == scanner->quote)
        scanner->quote = '\0';
    else
        scanner->is_escaped = c == '\\' && scanner->dialect->has_backslash_escapes;
}

/* A doubled quote goes on with the same constant. */
static void open_quote(struct scanner *scanner, char quote)
{
    if (scanner->text.count && scanner->text.items[scanner->text.count - 1] == LITERAL &&
        scanner->spelling.items[scanner->spelling.count - 1] == quote)
        APPEND(scanner->spelling, quote);
    else
        add_symbol(scanner, LITERAL, quote);
    scanner->quote = quote;
}

/* If an H here starts a Hollerith constant, its length; else 0. The count must stand where a
   constant can, which the 8 of REAL*8 H does not. */
static unsigned long hollerith_length(struct scanner *scanner)
{
    if (!scanner->text.count)
        return 0;
    RESERVE(scanner->text, scanner->text.count + 1);
    char *text = scanner->text.items, *count = text + scanner->text.count;
    *count = '\0';
    while (count > text && isdigit((unsigned char)count[-1]))
        count--;
    if (count == text || !*count)
        return 0;
    text += strspn(text, "0123456789");
    bool is_constant = count[-1] == '*' ? text + strcspn(text, "(/=") < count
                       : count[-1] == '.'
                           ? count - text > 1 && isalpha((unsigned char)count[-2])
                           : strchr("(,=/+-", count[-1]) || starts_with(text, "format(");
    return is_constant ? strtoul(count, NULL, 10) : 0;
}

static bool ends_line_with_ampersand(const struct scanner *scanner, const char *at, const char *end)
{
    if (*at != '&' || scanner->dialect->is_fixed_form)
        return false;
    const char *rest = skip_blanks(at + 1, end);
    return rest == end || (*rest == '!' && !in_constant(scanner));
}

static void add_to_statement(struct scanner *scanner, char c)
{
    char lower = (char)tolower((unsigned char)c);
    if (c == ';')
        finish_statement(scanner);
    else if (c == '\'' || c == '"')
        open_quote(scanner, c);
    else if (lower == 'h' && (scanner->hollerith_left = hollerith_length(scanner)))
        add_symbol(scanner, LITERAL, c);
    else
        add_symbol(scanner, lower, c);
}

static void scan_code(struct scanner *scanner, const char *at, const char *end)
{
    scanner->last_line = scanner->line;
    for (; at < end; at++) {
        if (ends_line_with_ampersand(scanner, at, end)) {
            scanner->continues = true;
            break;
        }
        if (in_constant(scanner))
            add_to_constant(scanner, *at);
        else if (*at == '!')
            break;
        else if (is_blank(*at))
            add_blank(scanner);
        else if (scanner->is_directive)
            add_symbol(scanner, (char)tolower((unsigned char)*at), *at);
        else
            add_to_statement(scanner, *at);
    }
}

static void start_directive(struct scanner *scanner, const char *family)
{
    finish_statement(scanner);
    scanner->is_directive = true;
    add_symbol(scanner, '!', '!');
    for (; *family; family++)
        add_symbol(scanner, *family, *family);
    add_symbol(scanner, ':', ':');
}

static void scan_free_form(struct scanner *scanner, struct fields fields)
{
    bool is_directive = fields.kind == LINE_DIRECTIVE;
    const char *at = skip_blanks(fields.body, fields.end);
    if (scanner->continues && is_directive == scanner->is_directive) {
        if (at < fields.end && *at == '&')
            at++;
        else if (!in_constant(scanner))
            add_blank(scanner);
    } else if (scanner->continues && is_directive) {
        return;
    } else if (is_directive) {
        start_directive(scanner, fields.family);
    } else {
        finish_statement(scanner);
    }
    scanner->continues = false;
    scan_code(scanner, at, fields.end);
}

/* A directive between the lines of one statement is only a comment. */
static bool interrupts_statement(const struct scanner *scanner, const line_list *lines)
{
    if (scanner->is_directive)
        return false;
    for (size_t i = scanner->line + 1; i < lines->count; i++) {
        enum line_kind kind = split_line(&lines->items[i], scanner->dialect).kind;
        if (kind == LINE_CODE || kind == LINE_CONTINUATION)
            return kind == LINE_CONTINUATION;
    }
    return false;
}

static void scan_fixed_form(struct scanner *scanner, struct fields fields, const line_list *lines)
{
    if (fields.kind == LINE_DIRECTIVE_CONTINUATION && !scanner->is_directive)
        return;
    if (fields.kind == LINE_DIRECTIVE) {
        if (interrupts_statement(scanner, lines))
            return;
        start_directive(scanner, fields.family);
    } else if (fields.kind == LINE_CODE) {
        finish_statement(scanner);
        const char *label_end = lines->items[scanner->line].text + LABEL_COLUMNS;
        for (const char *at = fields.start; at < fields.body && at < label_end; at++)
            if (isdigit((unsigned char)*at))
                add_symbol(scanner, *at, *at);
    }
    scan_code(scanner, fields.body, fields.end);
    for (unsigned i = 0; i < fields.padding && in_constant(scanner); i++)
        add_to_constant(scanner, ' ');
}

struct statement *scan_statements(const line_list *lines, const struct dialect *dialect)
{
    struct scanner scanner = {.dialect = dialect};
    for (; scanner.line < lines->count; scanner.line++) {
        struct fields fields = split_line(&lines->items[scanner.line], dialect);
        if (fields.kind == LINE_COMMENT)
            continue;
        if (dialect->is_fixed_form)
            scan_fixed_form(&scanner, fields, lines);
        else
            scan_free_form(&scanner, fields);
    }
    finish_statement(&scanner);
    free(scanner.text.items);
    free(scanner.spelling.items);
    free(scanner.places.items);
    return scanner.first;
}
