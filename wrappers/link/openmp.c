#include "wrappers/link/openmp.h"

#include <string.h>

#include "instrumentor/support/files.h"
#include "wrappers/command/compiler.h"
#include "wrappers/link/linker.h"

static bool has_openmp_flag(const struct command *command)
{
    return command_flag(command, "-fopenmp") || command_flag_starting(command, "-fopenmp=") ||
           command_flag(command, "-qopenmp") || command_flag(command, "-fiopenmp");
}

void add_openmp_flags(word_list *words, const struct command *command)
{
    if ((has_openmp_flag(command) || command_flag(command, "-fopenacc")) &&
        !command_flag_starting(command, "-g"))
        words_add(words, "-g1");
}

static void add_wrapped(word_list *words, const char *name)
{
    const char *stem = installed_path(format_text("lib/prof/%s", name));
    WORDS_ADD(words, format_text("%s.o", stem), format_text("@%s.wrap", stem));
}

/* The loader searches in the order of the link, so this goes before any library of the user's. */
static void insert_library(word_list *words, const struct command *command)
{
    const char *directory = installed_path("lib/prof");
    size_t first = command->compiler.count;
    word_list all = {0};
    words_add_array(&all, words->items, first);
    WORDS_ADD(&all, "-Wl,--push-state,--no-as-needed,-Bdynamic",
              format_text("%s/openmp.so", directory), "-Wl,--pop-state");
    words_add_array(&all, words->items + first, words->count - first);
    add_run_path(&all, directory);
    *words = all;
}

void add_openmp_libraries(word_list *words, const struct command *command)
{
    bool has_flag = has_openmp_flag(command);
    /* Build systems may name the library itself, without the flag. */
    bool names_gomp = command_library(command, "gomp");
    if (links_statically(command)) {
        add_wrapped(words, "waits");
        /* Only libgomp is made for static links, and clang takes it only when told to. */
        bool is_gcc =
            !strstr(describe_compiler(command), "clang") && command_flag(command, "-fopenmp");
        if (is_gcc || names_gomp) {
            add_wrapped(words, "openmp");
            words_add(words, "-lgomp");
        }
    } else if (has_flag || names_gomp || command_library(command, "omp") ||
               command_library(command, "iomp5")) {
        insert_library(words, command);
    }
}
