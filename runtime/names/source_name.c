#include "runtime/names/source_name.h"

#include <ctype.h>
#include <string.h>

#include "runtime/format/scan.h"

static void cut(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

/* A template's name starts with its result type, which ends at a space outside any brackets. */
static void drop_result_type(char *name)
{
    static const char unnamed[] = "(anonymous namespace)";
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        bool starts_word = at == name || at[-1] == ' ' || at[-1] == ':';
        if (!depth && starts_word && scan_has_prefix(at, "operator") &&
            !isalnum((unsigned char)at[8]) && at[8] != '_')
            break;
        if (!depth && *at == '(' && !scan_has_prefix(at, unnamed) && at > name && at[-1] != ' ')
            break;
        depth += !!strchr("<({[", *at) - !!strchr(">)}]", *at);
        if (!depth && *at == ' ' && (at[1] != '(' || scan_has_prefix(at + 1, unnamed)))
            start = at + 1;
    }
    cut(name, start);
}

/* The length of a template argument, with its comma, that the standard library supplies by default
   and that ends its list; else 0. */
static size_t default_argument_at(const char *at)
{
    if (!scan_has_prefix(at, ", std::allocator<") && !scan_has_prefix(at, ", std::char_traits<") &&
        !scan_has_prefix(at, ", std::default_delete<"))
        return 0;
    const char *end = strchr(at, '<') + 1;
    for (int depth = 1; *end && depth; end++)
        depth += (*end == '<') - (*end == '>');
    end += *end == ' ';
    return *end == '>' ? (size_t)(end - at) : 0;
}

/* As the source has them: std::vector<int>, std::string. */
static void shorten_standard_types(char *name)
{
    for (char *at; (at = strstr(name, "std::__cxx11::"));)
        cut(at + strlen("std::"), at + strlen("std::__cxx11::"));
    for (char *at = strchr(name, '\0'); (at = memrchr(name, ',', (size_t)(at - name)));) {
        size_t length = default_argument_at(at);
        if (length)
            cut(at, at + length);
    }
    for (char *at; (at = strstr(name, "std::basic_string<char>"));) {
        const char *end = at + strlen("std::basic_string<char>");
        cut(at + strlen("std::basic_string"), end + scan_has_prefix(end, " >"));
        cut(at + strlen("std::"), at + strlen("std::basic_"));
    }
}

void tidy_cxx_name(char *name, const char *symbol)
{
    for (char *at; (at = strstr(name, "[abi:")) && strchr(at, ']');)
        cut(at, strchr(at, ']') + 1);
    shorten_standard_types(name);
    if (!strchr("TG", symbol[2])) /* thunks and guards are named by a phrase */
        drop_result_type(name);
}

/* Both parts lie in `name`, with at least two characters between them or before them. */
static void join(char *name, const char *module, size_t module_length, const char *routine)
{
    memmove(name, module, module_length);
    name[module_length] = name[module_length + 1] = ':';
    cut(name + module_length + 2, routine);
}

/* gfortran: __MODULE[.SUBMODULE]_MOD_NAME */
static bool rewrite_gfortran(char *name)
{
    char *mark = scan_has_prefix(name, "__") ? strstr(name + 2, "_MOD_") : NULL;
    if (!mark)
        return false;
    char *routine = mark + strlen("_MOD_");
    *mark = routine[strcspn(routine, ".")] = '\0';
    join(name, name + 2, strcspn(name + 2, "."), routine);
    return true;
}

/* Flang: _Q, then parts that each start with a capital: M a module, S a submodule, F a host
   routine, P the routine. */
static bool rewrite_flang(char *name)
{
    const char *mark = scan_has_prefix(name, "_Q") ? strrchr(name, 'P') : NULL;
    if (mark && name[2] == 'M')
        join(name, name + 3, strcspn(name + 3, "SFP"), mark + 1);
    else if (mark)
        cut(name, mark + 1);
    return mark;
}

/* Intel: MODULE_mp_NAME_. All compilers: NAME_ outside a module. */
static bool rewrite_underscored(char *name)
{
    size_t length = strlen(name);
    if (length < 2 || name[length - 1] != '_' || !islower((unsigned char)*name) ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return false;
    name[length - 1] = '\0';
    const char *mark = strstr(name, "_mp_");
    if (mark && mark[4])
        join(name, name, (size_t)(mark - name), mark + 4);
    return true;
}

bool rewrite_symbol(char *name, bool is_fortran)
{
    if (rewrite_gfortran(name))
        return true;
    if (*name != '.') /* clang's .omp_outlined. has no other name */
        name[strcspn(name, ".@")] = '\0';
    return rewrite_flang(name) || (is_fortran && rewrite_underscored(name));
}
