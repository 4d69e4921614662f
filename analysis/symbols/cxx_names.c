#include "analysis/symbols/cxx_names.h"

#include <string.h>

#include "analysis/support/text.h"
#include "instrumentor/support/memory.h"

static bool is_operator(const char *part)
{
    return starts_with(part, "operator") && !is_name_character(part[strlen("operator")]);
}

/* Past an operator's symbol, whose brackets need not pair. */
static const char *past_symbol(const char *part)
{
    const char *symbol = is_operator(part) ? part + strlen("operator") : part;
    return symbol == part              ? part
           : starts_with(symbol, "()") ? symbol + 2
                                       : symbol + strspn(symbol, "<>=-*");
}

static int nesting(const char *at)
{
    return !!strchr("<({[", *at) - (strchr(">)}]", *at) && !(*at == '>' && at[-1] == '-'));
}

/* The end of one part of a name: the next "::" outside any brackets, or the end of all. */
static const char *end_of_part(const char *part)
{
    const char *at = past_symbol(part);
    for (int depth = 0; *at && (depth > 0 || !starts_with(at, "::")); at++)
        depth += at == part ? !!strchr("<({[", *at) : nesting(at);
    return at;
}

static const char *last_part(const char *name)
{
    for (const char *end; *(end = end_of_part(name));)
        name = end + 2;
    return name;
}

const char *lambda_part(const char *name)
{
    const char *part = strstr(name, LAMBDA_STEM) ? last_part(name) : "";
    return after_any(part, LAMBDA_STEM "@ " LAMBDA_STEM "#") ? part : NULL;
}

bool is_call_operator(const char *name)
{
    return lambda_part(name) || starts_with(last_part(name), "operator()");
}

char *without_template_arguments(const char *name)
{
    char *plain = NEW_ARRAY(char, strlen(name) + 1), *out = plain;
    for (const char *part = name, *end; *part; part = end) {
        end = end_of_part(part);
        const char *at = past_symbol(part);
        at += strcspn(at, "<(:");
        out = mempcpy(out, part, (size_t)(at - part));
        for (int depth = 0; at > part && at < end && (depth > 0 || *at == '<'); at++)
            depth += nesting(at);
        end += *end ? 2 : 0;
        out -= out > plain && out[-1] == ' ' && *at == '(';
        out = mempcpy(out, at, (size_t)(end - at));
    }
    return plain;
}

/* Of `{lambda(int)#2}`, and of clang's `$_1`; 0 for any other part. */
static unsigned long lambda_number(const char *part, const char *end)
{
    const char *number = memrchr(part, '#', (size_t)(end - part));
    return starts_with(part, "$_")                   ? strtoul(part + 2, NULL, 10) + 1
           : starts_with(part, "{lambda(") && number ? strtoul(number + 1, NULL, 10)
                                                     : 0;
}

/* As probes have it, a scope has no arguments of any kind, and an operator is no scope. */
char *short_lambda_name(const char *name)
{
    if (!strstr(name, "{lambda(") && !strstr(name, "$_"))
        return NULL;
    char *scopes = NEW_ARRAY(char, strlen(name) + 1), *out = scopes, *found = NULL;
    for (const char *part = name, *end; !found && *(end = end_of_part(part)); part = end + 2) {
        unsigned long number = lambda_number(part, end);
        size_t length = (*part == '~') + name_length(part + (*part == '~'));
        if (number && !*end_of_part(end + 2) && starts_with(end + 2, "operator()"))
            found = format_text("%s" LAMBDA_STEM "#%lu", scopes, number);
        else if (length && !number && !is_operator(part))
            out = stpcpy(mempcpy(out, part, length), "::");
    }
    free(scopes);
    return found;
}
