#include "instrumentor/c/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static size_t skip_quoted(const struct unit *unit, size_t at)
{
    char quote = unit->code[at++];
    while (at < unit->size && unit->code[at] != quote && unit->code[at] != '\n')
        at += unit->code[at] == '\\' ? 2 : 1;
    return at < unit->size ? at + 1 : unit->size;
}

static size_t skip_raw_string(const struct unit *unit, size_t at)
{
    const char *delimiter = unit->code + at + 1;
    char *closing = format_text(")%.*s\"", (int)strcspn(delimiter, "(\n"), delimiter);
    const char *found = strstr(delimiter, closing);
    size_t end = found ? (size_t)(found - unit->code) + strlen(closing) : skip_quoted(unit, at);
    free(closing);
    return end;
}

struct span next_token(const struct unit *unit, size_t offset)
{
    const char *code = unit->code;
    while (offset < unit->size && isspace((unsigned char)code[offset]))
        offset++;
    if (offset >= unit->size)
        return (struct span){unit->size, unit->size};
    if (code[offset] == '"' || code[offset] == '\'')
        return (struct span){offset, skip_quoted(unit, offset)};
    if (!is_name_character(code[offset]))
        return (struct span){offset, offset + 1};
    bool is_number = isdigit((unsigned char)code[offset]);
    struct span token = {offset, offset};
    while (is_name_character(code[token.end]) || (is_number && code[token.end] == '\''))
        token.end++;
    if (code[token.end] == '"' && token_is(unit, token, "R LR uR UR u8R"))
        token.end = skip_raw_string(unit, token.end);
    return token;
}

bool token_is(const struct unit *unit, struct span token, const char *words)
{
    return is_one_of(unit->code + token.start, token.end - token.start, words);
}

bool token_is_name(const struct unit *unit, struct span token)
{
    char first = unit->code[token.start];
    return token.end > token.start && is_name_character(first) && !isdigit((unsigned char)first) &&
           unit->code[token.end - 1] != '"';
}

size_t skip_brackets(const struct unit *unit, size_t offset)
{
    int depth = 0;
    do {
        struct span token = next_token(unit, offset);
        char first = unit->code[token.start];
        depth += (first == '(' || first == '[' || first == '{') -
                 (first == ')' || first == ']' || first == '}');
        offset = token.end;
    } while (depth > 0 && offset < unit->size);
    return offset;
}

bool span_has_token(const struct unit *unit, struct span span, const char *words)
{
    FOR_EACH_TOKEN (token, unit, span)
        if (token_is(unit, token, words))
            return true;
    return false;
}

size_t end_of_previous_token(const struct unit *unit, size_t offset)
{
    while (offset && isspace((unsigned char)unit->code[offset - 1]))
        offset--;
    return offset;
}

bool follows(const struct unit *unit, size_t offset, const char *symbol)
{
    size_t end = end_of_previous_token(unit, offset), length = strlen(symbol);
    return end >= length && starts_with(unit->code + end - length, symbol);
}

char *span_text(const struct unit *unit, struct span span)
{
    return must(strndup(unit->code + span.start, span.end - span.start));
}

size_t start_of_declaration(const struct unit *unit, size_t offset)
{
    while (offset && !strchr(";{}", unit->code[offset - 1]))
        offset--;
    return offset;
}
