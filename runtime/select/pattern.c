#include "runtime/select/pattern.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/probe/site.h"

bool wildcard_matches(const char *pattern, const char *text, char any_run, bool any_case)
{
    const char *after_run = NULL, *run_end = NULL;
    while (*text) {
        if (*pattern == any_run) {
            after_run = ++pattern;
            run_end = text;
        } else if (*pattern == '?' || *pattern == *text ||
                   (any_case &&
                    tolower((unsigned char)*pattern) == tolower((unsigned char)*text))) {
            pattern++;
            text++;
        } else if (after_run) {
            pattern = after_run;
            text = ++run_end;
        } else {
            return false;
        }
    }
    while (*pattern == any_run)
        pattern++;
    return !*pattern;
}

/* What follows the first `separator`, or NULL. */
static const char *past(const char *text, const char *separator)
{
    const char *found = strstr(text, separator);
    return found ? found + strlen(separator) : NULL;
}

/* The compiler may have been given the file by any route. */
static const char *without_leading_dots(const char *pattern)
{
    while (!strncmp(pattern, "./", 2) || !strncmp(pattern, "../", 3))
        pattern = strchr(pattern, '/') + 1;
    return pattern;
}

bool file_pattern_matches(const char *pattern, const char *path)
{
    if (!strchr(pattern, '/'))
        return wildcard_matches(pattern, basename(path), '*', false);
    for (const char *tail = path; tail; tail = past(tail, "/"))
        if (wildcard_matches(without_leading_dots(pattern), tail, '*', false))
            return true;
    return false;
}

static struct literal longest_part(const char *text, const char *separators)
{
    struct literal longest = {.text = text};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        if (length >= longest.length)
            longest = (struct literal){.text = text, .length = length};
        text += length;
    }
    return longest;
}

struct literal file_pattern_literal(const char *pattern)
{
    return longest_part(without_leading_dots(pattern), "*?");
}

static bool is_word_like(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '#' ||
           character == '?' || (unsigned char)character >= 0x80;
}

/* In place: keeps a space only between words, and writes (void) as (). */
static char *normalise(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (!isspace((unsigned char)*in))
            *out++ = *in;
        else if (out > text && is_word_like(out[-1]) && is_word_like(in[1]))
            *out++ = ' ';
        if (out - text >= 6 && !memcmp(out - 6, "(void)", 6))
            out = mempcpy(out - 5, ")", 1);
    }
    *out = '\0';
    return text;
}

static const char *find_operator(const char *text)
{
    for (const char *at = text; (at = strstr(at, "operator")); at++)
        if ((at == text || !is_word_like(at[-1])) && !is_word_like(at[strlen("operator")]))
            return at;
    return NULL;
}

/* The parameter list's parenthesis, or the end. */
static const char *find_parameters(const char *text)
{
    const char *symbol = find_operator(text);
    if (symbol && symbol < strchrnul(text, '(') && !strncmp(symbol, "operator()", 10))
        return strchrnul(symbol + 10, '(');
    return strchrnul(text, '(');
}

/* Copies the name in [text, end) less its template arguments. Returns where the name began, after
   the result's type. */
static const char *copy_name(char *name, const char *text, const char *end)
{
    const char *start = text, *symbol = find_operator(text);
    const char *plain_end = symbol && symbol < end ? symbol : end;
    char *out = name;
    int depth = 0;
    for (const char *at = text; at < plain_end; at++) {
        depth += *at == '<';
        bool is_plain = !depth;
        depth -= *at == '>' && depth;
        bool ends_type = is_plain ? strchr(" *&", *at) != NULL
                                  : !depth && at + 1 < end && is_word_like(at[1]) && at[1] != '#';
        if (ends_type) {
            start = at + 1;
            out = name;
        } else if (is_plain) {
            *out++ = *at;
        }
    }
    *(char *)mempcpy(out, plain_end, (size_t)(end - plain_end)) = '\0';
    return start;
}

bool routine_pattern_make(struct routine_pattern *pattern, const char *text)
{
    size_t room = strlen(text) + 1;
    char *whole = calloc(3, room);
    if (!whole)
        return false;
    char *result = whole + room, *name = result + room;
    memcpy(whole, text, room);
    /* Names pasted from a profile may end in their place or their state. */
    char *extra = strstr(whole, " [{") ?: strstr(whole, " [THROTTLED]");
    if (extra)
        *extra = '\0';
    size_t length = strlen(normalise(whole));
    if (length > 2 && whole[length - 1] == 'C' && strchr(") ", whole[length - 2]))
        whole[length - 1 - (whole[length - 2] == ' ')] = '\0';

    /* Names here have no const after their parameters. */
    char *closing = strrchr(whole, ')');
    if (closing && !strncmp(closing, ")const", 6))
        closing[1] = '\0';

    const char *parameters = find_parameters(whole), *start = copy_name(name, whole, parameters);
    memcpy(result, whole, (size_t)(start - whole));
    /* The types of one instance say nothing about those of its template. */
    bool is_instance = strlen(name) < (size_t)(parameters - start);
    *pattern = (struct routine_pattern){whole, is_instance ? "" : normalise(result), name,
                                        is_instance ? "" : parameters};
    return true;
}

static bool matches(const char *pattern, const char *text)
{
    return wildcard_matches(pattern, text, '#', false);
}

static bool fortran_name_matches(const char *pattern, const char *name)
{
    for (; name; name = past(name, "::"))
        if (wildcard_matches(pattern, name, '#', true))
            return true;
    return false;
}

char *write_signature(char text[LONGEST_SIGNATURE], const struct routine_identity *routine)
{
    snprintf(text, LONGEST_SIGNATURE, "%s %s%s", routine->result ?: "", routine->name,
             routine->parameters ?: "");
    return normalise(text);
}

struct literal routine_pattern_literal(const struct routine_pattern *pattern)
{
    /* The name has lost its template arguments, which a signature may have before a colon. */
    return longest_part(pattern->name, strstr(pattern->whole, ">::") ? "#?:" : "#?");
}

static bool names_any_routine(const struct routine_pattern *pattern)
{
    return !pattern->name[strspn(pattern->name, "#?")];
}

bool routine_pattern_needs_types(const struct routine_pattern *pattern)
{
    return names_any_routine(pattern) && pattern->result[strspn(pattern->result, "#")];
}

bool routine_pattern_matches(const struct routine_pattern *pattern,
                             const struct routine_identity *routine)
{
    if (routine->is_fortran)
        return !*pattern->result && fortran_name_matches(pattern->whole, routine->name);

    char text[LONGEST_SIGNATURE];
    const char *listed = routine->parameters ? routine->parameters : "";
    if (matches(pattern->whole, write_signature(text, routine)))
        return true;

    bool all_known = routine->result && (*listed || *find_parameters(routine->name));
    if (names_any_routine(pattern) && !all_known)
        return false; /* it chooses by type alone */
    snprintf(text, sizeof text, "%s", routine->result ?: "");
    if (routine->result && *pattern->result && !matches(pattern->result, normalise(text)))
        return false;
    snprintf(text, sizeof text, "%s%s", routine->name, listed);
    char *parameters = text + (find_parameters(normalise(text)) - text);
    /* A long list is cut short in a region's name. */
    bool is_cut = !*listed && strstr(parameters, "...)");
    if (*parameters && *pattern->parameters && !is_cut && !matches(pattern->parameters, parameters))
        return false;
    *parameters = '\0';
    return matches(pattern->name, text);
}
