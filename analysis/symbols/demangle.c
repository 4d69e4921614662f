#include "analysis/symbols/demangle.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "analysis/support/text.h"
#include "analysis/symbols/cxx_names.h"
#include "instrumentor/support/memory.h"
#include "runtime/names/source_name.h"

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

char *demangle_cxx(const char *symbol)
{
    cxx_demangler *demangler = find_cxx_demangler();
    char *name = strlen(symbol) > 1024 ? demangle_long_symbol(symbol)
                 : demangler           ? demangler(symbol, NULL, NULL, &(int){0})
                                       : NULL;
    if (!name)
        return NULL;
    if (starts_with(symbol, "_Z"))
        tidy_cxx_name(name, symbol);
    char *lambda = short_lambda_name(name);
    if (lambda)
        free(name);
    return lambda ? lambda : name;
}

char *demangle(const char *symbol, bool is_fortran)
{
    char *bare = copy_text(symbol);
    char *name =
        !rewrite_symbol(bare, is_fortran) && starts_with(bare, "_Z") ? demangle_cxx(bare) : NULL;
    if (name)
        free(bare);
    return name ? name : bare;
}
