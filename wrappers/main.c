/* compile cc|cxx|f90|f77 ARGUMENTS...: the driver behind the prof_*.sh wrappers. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "wrappers/api_flags.h"
#include "wrappers/build.h"
#include "wrappers/child.h"
#include "wrappers/installation.h"
#include "wrappers/loop_records.h"
#include "wrappers/mpi_flags.h"
#include "wrappers/mpi_link.h"
#include "wrappers/nvcc.h"
#include "wrappers/openmp.h"

static bool is_nested(void)
{
    const char *value = getenv(NESTING_VARIABLE);
    size_t depth = value ? strlen(value) : 0;
    if (depth > 4)
        fail("the real compiler keeps calling the wrapper; check PROF_CC, PROF_CXX and PROF_FC");
    setenv(NESTING_VARIABLE, format_text("%s+", value ? value : ""), 1);
    if (depth) {
        /* They lead back here, so what configure found takes over. */
        unsetenv("PROF_CC");
        unsetenv("PROF_CXX");
        unsetenv("PROF_FC");
    }
    return depth;
}

static word_list options_from_environment(void)
{
    word_list words = words_of(getenv("PROF_OPTIONS") ?: "");
    FOR_EACH (word, words)
        if (!starts_with(*word, PROBE_OPTION_PREFIX))
            fail_usage("PROF_OPTIONS: %s is not an option of the wrappers; --prof-help lists them",
                       *word);
    return words;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail_usage("run this through prof_cc.sh, prof_cxx.sh, prof_f90.sh or prof_f77.sh");
    signal(SIGCHLD, SIG_DFL);
    static struct command command;
    command.wrapper = !strcmp(argv[1], "cc")    ? WRAPPER_C
                      : !strcmp(argv[1], "cxx") ? WRAPPER_CXX
                                                : WRAPPER_FORTRAN;
    bool nested = is_nested();
    command.compiler = real_compiler(command.wrapper);
    word_list words = nested ? command.compiler : options_from_environment();
    words_add_array(&words, (const char *const *)argv + 2, (size_t)argc - 2);
    if (nested)
        child_become(&words);

    command_parse(&command, &words);
    if (command.options.help) {
        printf(
            "usage: prof_%s.sh [OPTION...] COMPILER-ARGUMENTS...\n"
            "Compiles and links as %s does, with probes. Options may also be in PROF_OPTIONS.\n\n",
            argv[1], words_quoted(&command.compiler));
        probe_options_print_help(stdout);
        return 0;
    }
    show_commands = command.options.verbose;
    if (is_nvcc(&command))
        return build_with_nvcc(&command);
    add_mpi_flags(&command);
    interpose_before_mpi(&command);
    add_openmp_flags(&command);
    add_api_flags(&command);
    return command.options.loops ? build_with_loop_records(&command) : build(&command);
}
