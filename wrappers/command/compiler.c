#include "wrappers/command/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "instrumentor/support/files.h"

char *resolve_program(const char *name)
{
    if (strchr(name, '/'))
        return realpath(name, NULL);
    for (const char *path = getenv("PATH"); path;
         path = strchr(path, ':'), path = path ? path + 1 : NULL) {
        int length = (int)strcspn(path, ":");
        char *candidate = format_text("%.*s%s%s", length, path, length ? "/" : "", name);
        char *found = access(candidate, X_OK) ? NULL : realpath(candidate, NULL);
        free(candidate);
        if (found)
            return found;
    }
    return NULL;
}

word_list real_compiler(enum wrapper wrapper)
{
    static const struct {
        const char *variable, *configured;
    } compilers[] = {
        [WRAPPER_C] = {"PROF_CC", CONFIGURED_CC},
        [WRAPPER_CXX] = {"PROF_CXX", CONFIGURED_CXX},
        [WRAPPER_FORTRAN] = {"PROF_FC", CONFIGURED_FC},
    };
    const char *variable = compilers[wrapper].variable, *chosen = getenv(variable);
    word_list words = words_of(chosen && *chosen ? chosen : compilers[wrapper].configured);
    if (!words.count)
        fail("no compiler is known for this language; set %s", variable);
    FOR_EACH (word, words)
        if (is_named(*word, "prof_*.sh"))
            fail("%s names the wrapper %s; it must name the real compiler", variable, *word);
    return words;
}

char *describe_compiler(const struct command *command)
{
    word_list words = {0};
    FOR_EACH (word, command->compiler) {
        const char *path = resolve_program(*word);
        words_add(&words, path ? path : *word);
    }
    FOR_EACH (argument, command->arguments) {
        const char *word = argument->word;
        bool is_feature =
            starts_with(word, "-f") && !strchr(word, '/') && !starts_with(word, "-fdiagnostics");
        if (!argument->traits && (is_feature || strchr("Om", word[1])))
            words_add(&words, word);
    }
    return words_quoted(&words);
}
