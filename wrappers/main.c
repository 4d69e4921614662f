/* compile cc|cxx|f90|f77 ARGUMENTS...: the driver behind the prof_*.sh wrappers. */
#include <stdlib.h>
#include <string.h>

#include "wrappers/command/compiler.h"
#include "wrappers/compile/api_flags.h"
#include "wrappers/compile/build.h"
#include "wrappers/compile/nvcc.h"
#include "wrappers/loops/records.h"
#include "wrappers/mpi/flags.h"
#include "wrappers/mpi/link.h"
#include "wrappers/process/child.h"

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

static void print_help(const char *wrapper, const struct command *command)
{
    printf("usage: prof_%s.sh [OPTION...] COMPILER-ARGUMENTS...\n"
           "Compiles and links as %s does, with probes. Options may also be in PROF_OPTIONS.\n\n",
           wrapper, words_quoted(&command->compiler));
    probe_options_print_help(stdout);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        fail_usage("run this through prof_cc.sh, prof_cxx.sh, prof_f90.sh or prof_f77.sh");
    clean_up_on_signals();
    enum wrapper wrapper = !strcmp(argv[1], "cc")    ? WRAPPER_C
                           : !strcmp(argv[1], "cxx") ? WRAPPER_CXX
                                                     : WRAPPER_FORTRAN;
    bool nested = is_nested();
    word_list compiler = real_compiler(wrapper);
    word_list words = nested ? compiler : options_from_environment();
    words_add_array(&words, (const char *const *)argv + 2, (size_t)argc - 2);
    if (nested)
        child_become(&words);

    struct command command = command_parse(wrapper, &compiler, &words);
    if (command.options.help) {
        print_help(argv[1], &command);
        return 0;
    }
    show_commands = command.options.verbose;
    if (is_nvcc(&command))
        return build_with_nvcc(&command);
    add_mpi_flags(&command);
    interpose_before_mpi(&command);
    add_api_flags(&command);
    return command.options.loops ? build_with_loop_records(&command) : build(&command);
}
