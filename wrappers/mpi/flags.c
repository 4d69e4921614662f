#include "wrappers/mpi/flags.h"

#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "wrappers/mpi/installation.h"
#include "wrappers/mpi/usage.h"

/* The user's MPI, or stand-in for one, must not be hidden by ours. */
static bool has_own_headers(const struct command *command)
{
    word_list directories = {0};
    FOR_EACH (flag, command->arguments) {
        static const char *const names[] = {"-I", "-isystem", "-idirafter", "-J"};
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (flag_value(flag, names[i]))
                words_add(&directories, flag_value(flag, names[i]));
    }
    const char *variables[] = {"CPATH", command->wrapper == WRAPPER_CXX ? "CPLUS_INCLUDE_PATH"
                                                                        : "C_INCLUDE_PATH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *list = getenv(variables[i]);
        for (char *rest = list ? must(strdup(list)) : NULL; rest;)
            words_add(&directories, strsep(&rest, ":"));
    }
    FOR_EACH (directory, directories)
        if (holds(*directory, command->wrapper == WRAPPER_FORTRAN ? "mpi.mod" : "mpi.h"))
            return true;
    return false;
}

/* Where nothing does, clang would call a -I unused. */
static bool reads_headers(const struct command *command)
{
    FOR_EACH (input, command->arguments) {
        if (!(input->traits & IS_INPUT) ||
            (input->is_preprocessed && input->language != LANGUAGE_FORTRAN))
            continue;
        if (input->language != LANGUAGE_NONE || ends_with(input->word, ".cu") ||
            (input->explicit_language ? strcmp(input->explicit_language, "assembler") != 0
                                      : !strcmp(input->word, "-")))
            return !command_flag(command, "-nostdinc");
    }
    return false;
}

static bool has_c_sources(const struct command *command)
{
    FOR_EACH (source, command->arguments)
        if (argument_is_source(source) && source->language != LANGUAGE_FORTRAN)
            return true;
    return false;
}

/* mpicc puts its flags first, so the user's win. */
static bool is_overridden(const struct command *command, const char *flag)
{
    const char *kind = flag[1] == 'O'                           ? "-O"
                       : starts_with(flag, "-fstack-protector") ? "-fstack-protector"
                                                                : flag;
    return command_flag_starting(command, kind) ||
           command_flag(command, format_text("-fno-%s", kind + 2));
}

/* Every file gets MPI's include directories, and a file that uses MPI gets the other flags too. Of
   those, -O and -f flags are only for the compiler that MPI was built with. */
static void add_compile_flags(struct command *command)
{
    word_list shown = shown_words(command->wrapper, false), others = {0};
    if (!shown.count || !reads_headers(command))
        return;
    bool adds_headers = !has_own_headers(command);
    bool is_same_family = compiler_named(command, format_text("*%s", basename(shown.items[0]))) ||
                          compiler_named(command, "*gfortran-[1-9][0-9]");
    FOR_EACH (word, shown) {
        if (starts_with(*word, "-I")) {
            if (adds_headers && holds(*word + 2, "."))
                words_add(&command->added_flags, *word);
        } else if (starts_with(*word, "-D") || !strcmp(*word, "-pthread") ||
                   (is_same_family && after_any(*word, "-O -f") && !is_overridden(command, *word) &&
                    !(starts_with(*word, "-fallow-") && has_c_sources(command)))) {
            words_add(&others, *word);
        }
    }
    if (others.count && sources_use_mpi(command))
        words_add_all(&command->added_flags, &others);
}

static bool has_flag_of_mpicc(const struct command *command)
{
    static const char *const prefixes[] = {
        "-show",       "--showme", "-compile-info", "-compile_info", "-link-info", "-link_info",
        "-static-mpi", "-cc=",     "-cxx=",         "-fc=",          "-f90=",      "-f77="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (command_flag_starting(command, prefixes[i]))
            return true;
    return false;
}

void add_mpi_flags(struct command *command)
{
    if (!HAVE_MPI)
        return;
    if (!mpi_compiler(command) && *configured_mpi_compiler(command) && has_flag_of_mpicc(command))
        command->compiler = words_of(configured_mpi_compiler(command));
    if (!mpi_compiler(command))
        add_compile_flags(command);
}
