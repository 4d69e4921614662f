#include "instrumentor/fortran/syntax.h"

#include <ctype.h>
#include <string.h>

const char *skip_name(const char *at)
{
    return isdigit((unsigned char)*at) ? at : at + name_length(at);
}

struct word name_at(const char *at)
{
    return (struct word){at, (size_t)(skip_name(at) - at)};
}

const char *skip_digits(const char *at)
{
    return at + strspn(at, "0123456789");
}

const char *skip_group(const char *at)
{
    if (*at != '(' && *at != '[')
        return at;
    at = find_outside_groups(at + 1, "");
    return at + (*at != '\0');
}

const char *find_outside_groups(const char *at, const char *symbols)
{
    for (size_t depth = 0; *at; at++) {
        if (*at == '(' || *at == '[')
            depth++;
        else if (*at == ')' || *at == ']' ? !depth-- : !depth && strchr(symbols, *at))
            break;
    }
    return at;
}

/* type := intrinsic-type ["*" digits | ["*"] group] | ("type" | "class" | "procedure") group */
const char *skip_type(const char *at)
{
    const char *rest = after_any(at, "type( class( procedure(");
    if (rest)
        return skip_group(rest - 1);
    rest =
        after_any(at, "integer real complex logical character doubleprecision doublecomplex byte");
    if (rest && *rest == '*' && *++rest != '(')
        return skip_digits(rest);
    return rest ? skip_group(rest) : NULL;
}

/* Past an operator or a logical constant between dots; else past the one dot. */
static const char *skip_dotted(const char *dot)
{
    const char *at = dot + 1;
    while (isalpha((unsigned char)*at))
        at++;
    return *at == '.' && at > dot + 1 ? at + 1 : dot + 1;
}

struct word next_name(const char *at, const char *end)
{
    while (at < end) {
        bool in_number = isdigit((unsigned char)*at) || *at == '_';
        if (*at == '.') {
            const char *rest = skip_dotted(at);
            in_number = rest == at + 1; /* as in 1.d0 */
            at = rest;
        } else if (!in_number && is_name_character(*at)) {
            return name_at(at);
        } else {
            at++;
        }
        while (in_number && is_name_character(*at))
            at++;
    }
    return (struct word){end, 0};
}

/* assignment := name {group | ("%" | ".") name} "=" expression. A comma after the sign makes it
   a DO statement. */
const char *assignment_sign(const char *text)
{
    const char *at = skip_name(text);
    if (at == text)
        return NULL;
    while (*at && strchr("([%.", *at))
        at = *at == '%' || *at == '.' ? skip_name(at + 1) : skip_group(at);
    return *at == '=' && *find_outside_groups(at, ",") != ',' ? at : NULL;
}

bool opens_implied_loop(const char *at)
{
    if (*at != '(')
        return false;
    at = find_outside_groups(at + 1, ",");
    while (*at == ',') {
        const char *sign = skip_name(at + 1);
        if (*sign == '=' && sign[1] != '=')
            return true;
        at = find_outside_groups(sign, ",");
    }
    return false;
}

const char *after_keyword(const char *text, const char *keywords)
{
    const char *rest = after_any(text, keywords);
    return rest && !assignment_sign(text) ? rest : NULL;
}

bool word_is_one_of(struct word word, const char *words)
{
    return is_one_of(word.start, word.length, words);
}

char *word_copy(struct word word)
{
    return must(strndup(word.start, word.length));
}
