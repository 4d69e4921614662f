/* The API's directory is searched last, so a header or module of the user's own always wins. */
#include "wrappers/compile/api_flags.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/support/files.h"
#include "wrappers/command/compiler.h"
#include "wrappers/compile/fortran_compiler.h"
#include "wrappers/process/child.h"
#include "wrappers/process/scratch.h"

static bool source_uses_module(const char *path)
{
    char *text = read_regular_file(path, NULL);
    regex_t use;
    if (!text || regcomp(&use, "use[ \t:]*prof\\b", REG_EXTENDED | REG_ICASE | REG_NOSUB))
        return false;
    bool found = !regexec(&use, text, 0, NULL, 0);
    regfree(&use);
    free(text);
    return found;
}

static bool uses_module(const struct command *command)
{
    FOR_EACH (argument, command->arguments)
        if (argument->language == LANGUAGE_FORTRAN && source_uses_module(argument->word))
            return true;
    return false;
}

/* Module files differ between compilers, so one that the build did not meet makes its own. */
static const char *compile_module(const struct command *command)
{
    const char *directory = scratch_path("");
    word_list words = {0};
    WORDS_ADD(&words, "env", "-C", directory);
    words_add_all(&words, &command->compiler);
    if (*words.items[3] != '/' && strchr(words.items[3], '/'))
        words.items[3] = format_text("%s/%s", (char *)must(getcwd(NULL, 0)), words.items[3]);
    WORDS_ADD(&words, "-c", installed_path("include/prof.f90"));
    child_output(&words, NULL);
    return directory;
}

static void add_module_flags(struct command *command, const struct argument *source)
{
    enum fortran_family family = inspect_fortran_compiler(command, source).family;
    const char *for_flang = installed_path("include/flang");
    if (family == FORTRAN_GNU)
        words_add(&command->added_flags,
                  format_text("-fintrinsic-modules-path=%s", installed_path("include")));
    else if (family == FORTRAN_FLANG && !access(for_flang, F_OK))
        words_add(&command->added_flags, format_text("-I%s", for_flang));
    else if (uses_module(command))
        words_add(&command->added_flags, format_text("-I%s", compile_module(command)));
}

void add_api_flags(struct command *command)
{
    const struct argument *fortran = NULL;
    bool has_c = false;
    FOR_EACH (argument, command->arguments) {
        if (argument->language == LANGUAGE_FORTRAN) {
            fortran = argument;
        } else if (argument->language != LANGUAGE_NONE && !argument->is_preprocessed) {
            has_c = true;
        }
    }
    if (has_c)
        words_add(&command->added_flags, format_text("-idirafter%s", installed_path("include")));
    if (fortran)
        add_module_flags(command, fortran);
}
