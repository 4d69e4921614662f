#include "analysis/symbols/demangle.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "analysis/support/text.h"
#include "instrumentor/support/memory.h"

typedef char *cxx_demangler(const char *symbol, char *buffer, size_t *size, int *status);

/* Loaded on first need, so that commands which meet no C++ name start without it. */
static cxx_demangler *find_cxx_demangler(void)
{
    static void *library;
    if (!library)
        library = dlopen("libstdc++.so.6", RTLD_LAZY);
    return library ? (cxx_demangler *)dlsym(library, "__cxa_demangle") : NULL;
}

/* libstdc++ refuses a symbol of over 1,024 characters, lest it overflow the stack. c++filt, which
   comes with the linker, can be told to try, and has a stack of its own to lose. */
static char *demangle_long_symbol(const char *symbol)
{
    enum {
        LONGEST_NAME = 65536
    };
    if (strchr(symbol, '\''))
        return NULL;
    char *command = format_text("exec c++filt --no-recurse-limit -i '%s' 2>/dev/null", symbol);
    FILE *answer = popen(command, "re"); /* NOLINT(cert-env33-c): the symbol is quoted */
    free(command);
    if (!answer)
        return NULL;
    char *name = NEW_ARRAY(char, LONGEST_NAME);
    size_t length = fread(name, 1, LONGEST_NAME, answer);
    pclose(answer);
    name[strcspn(name, "\n")] = '\0';
    if (length == LONGEST_NAME)
        memcpy(name + LONGEST_NAME - 3, "...", sizeof "...");
    char *fitted = length ? copy_text(name) : NULL;
    free(name);
    return fitted;
}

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
        if (!depth && starts_word && starts_with(at, "operator") &&
            !isalnum((unsigned char)at[8]) && at[8] != '_')
            break;
        if (!depth && *at == '(' && !starts_with(at, unnamed) && at > name && at[-1] != ' ')
            break;
        depth += !!strchr("<({[", *at) - !!strchr(">)}]", *at);
        if (!depth && *at == ' ' && (at[1] != '(' || starts_with(at + 1, unnamed)))
            start = at + 1;
    }
    cut(name, start);
}

/* The length of a template argument, with its comma, that the standard library supplies by default
   and that ends its list; else 0. */
static size_t default_argument_at(const char *at)
{
    if (!starts_with(at, ", std::allocator<") && !starts_with(at, ", std::char_traits<") &&
        !starts_with(at, ", std::default_delete<"))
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
        cut(at + strlen("std::basic_string"), end + starts_with(end, " >"));
        cut(at + strlen("std::"), at + strlen("std::basic_"));
    }
}

static char *demangle_cxx(const char *symbol)
{
    cxx_demangler *demangler = find_cxx_demangler();
    char *name = strlen(symbol) > 1024 ? demangle_long_symbol(symbol)
                 : demangler           ? demangler(symbol, NULL, NULL, &(int){0})
                                       : NULL;
    if (!name)
        return NULL;
    for (char *at; (at = strstr(name, "[abi:")) && strchr(at, ']');)
        cut(at, strchr(at, ']') + 1);
    shorten_standard_types(name);
    if (!strchr("TG", symbol[2])) /* thunks and guards are named by a phrase */
        drop_result_type(name);
    return name;
}

/* gfortran: __MODULE[.SUBMODULE]_MOD_NAME */
static char *demangle_gfortran(const char *symbol)
{
    const char *mark = starts_with(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
    if (!mark)
        return NULL;
    const char *module = symbol + 2, *name = mark + strlen("_MOD_");
    size_t module_length = strcspn(module, ".");
    if (module + module_length > mark)
        module_length = (size_t)(mark - module);
    return format_text("%.*s::%.*s", (int)module_length, module, (int)strcspn(name, "."), name);
}

/* Flang: _Q, then parts that each start with a capital: M a module, S a submodule, F a host
   routine, P the routine. */
static char *demangle_flang(const char *symbol)
{
    const char *name = starts_with(symbol, "_Q") ? strrchr(symbol, 'P') : NULL;
    if (!name || symbol[2] != 'M')
        return name ? copy_text(name + 1) : NULL;
    return format_text("%.*s::%s", (int)strcspn(symbol + 3, "SFP"), symbol + 3, name + 1);
}

/* Intel: MODULE_mp_NAME_. All compilers: NAME_ outside a module. */
static char *demangle_underscored(const char *symbol)
{
    int length = (int)strlen(symbol) - 1;
    if (length < 1 || symbol[length] != '_' || !islower((unsigned char)*symbol) ||
        symbol[strspn(symbol, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return NULL;
    const char *mark = strstr(symbol, "_mp_");
    int module = mark ? (int)(mark - symbol) : 0, rest = length - module - 4;
    return mark && rest > 0 ? format_text("%.*s::%.*s", module, symbol, rest, mark + 4)
                            : format_text("%.*s", length, symbol);
}

char *demangle(const char *symbol, bool is_fortran)
{
    char *name = demangle_gfortran(symbol);
    if (name)
        return name;
    char *bare = copy_text(symbol);
    if (*bare != '.') /* clang's .omp_outlined. has no other name */
        bare[strcspn(bare, ".@")] = '\0';
    name = starts_with(bare, "_Z") ? demangle_cxx(bare) : demangle_flang(bare);
    if (!name && is_fortran)
        name = demangle_underscored(bare);
    if (!name)
        return bare;
    free(bare);
    return name;
}
