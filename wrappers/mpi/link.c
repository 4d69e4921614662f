#include "wrappers/mpi/link.h"

#include <string.h>

#include "config.h"
#include "instrumentor/support/files.h"
#include "mpi_commands.h"
#include "wrappers/command/compiler.h"
#include "wrappers/link/linker.h"
#include "wrappers/mpi/installation.h"

static const struct argument *own_library(const struct command *command)
{
    return command_library(command, "mpi*");
}

static bool links_fortran_bindings(const struct command *command)
{
    return command_library(command, "mpi*fort*") || command_library(command, "mpi_mpifh*") ||
           (command->wrapper == WRAPPER_FORTRAN &&
            (mpi_compiler(command) || shown_words(command->wrapper, false).count));
}

static bool is_configured_compiler(const struct command *command, const char *word)
{
    const char *path = resolve_program(word);
    const char *wanted = resolve_program(configured_mpi_compiler(command));
    return path && wanted && !strcmp(path, wanted);
}

/* Words for the linker. They must come before MPI's libraries; see runtime/mpi/link_stub.c. */
static word_list interposer(const struct command *command, bool only_if_needed)
{
    word_list words = {0};
    const struct argument *own = own_library(command);
    const char *compiler = mpi_compiler(command);
    if (links_statically(command) || command_flag(command, "-static-mpi") ||
        (own && is_named(own->word, "libmpi*.a"))) {
        if (!compiler || is_configured_compiler(command, compiler))
            words_add(&words, installed_path("lib/libprof-mpi.a"));
        return words;
    }
    WORDS_ADD(&words, "--push-state", "-Bdynamic",
              only_if_needed ? "--as-needed" : "--no-as-needed");
    /* The stubs share a soname, and only GNU ld looks past the first library that has it. */
    const struct argument *linker = command_flag_starting(command, "-fuse-ld=");
    if (only_if_needed && linker && !ends_with(linker->word, "=bfd"))
        words_add(&words, installed_path("lib/prof/link-mpi-any.so"));
    else if (only_if_needed && links_fortran_bindings(command))
        WORDS_ADD(&words, installed_path("lib/prof/link-mpi-f08.so"),
                  installed_path("lib/prof/link-mpi-mpif.so"));
    WORDS_ADD(&words, installed_path("lib/prof/link-mpi-c.so"));
    if (only_if_needed)
        words_add(&words, installed_path("lib/prof/link-mpi-sessions.so"));
    words_add(&words, "--pop-state");
    return words;
}

void interpose_before_mpi(struct command *command)
{
    const struct argument *library = own_library(command);
    if (!library || command->stop_flag || (command->traits & (MAKES_NO_CODE | FORBIDS_PROBES)) ||
        command_flag(command, "-r"))
        return;
    bool follows_code = false;
    for (const struct argument *earlier = command->arguments.items; earlier < library; earlier++)
        follows_code |= earlier->traits & IS_INPUT;
    word_list ours = interposer(command, follows_code);
    __typeof__(command->arguments) given = command->arguments;
    memset(&command->arguments, 0, sizeof command->arguments);
    FOR_EACH (argument, given) {
        for (size_t i = 0; argument == library && i < ours.count; i++) {
            word_list flag = {0};
            add_linker_word(&flag, ours.items[i]);
            APPEND(command->arguments,
                   ((struct argument){.word = flag.items[0],
                                      .next_word = flag.count > 1 ? flag.items[1] : NULL,
                                      .traits = FOR_LINKER}));
        }
        APPEND(command->arguments, *argument);
    }
    command->plain.count = 0;
    FOR_EACH (argument, command->arguments)
        words_add_argument(&command->plain, argument);
}

/* By its path, because a -L would apply to the program's other libraries too. */
static const char *find_library(const word_list *shown, const char *name, const char *suffix)
{
    FOR_EACH (word, *shown)
        if (starts_with(*word, "-L") && holds(*word + 2, format_text("lib%s%s", name, suffix)))
            return format_text("%s/lib%s%s", *word + 2, name, suffix);
    return NULL;
}

/* Debian's mpif90.openmpi leaves libmpi.so to the default MPI, which may be another. */
static void add_directory_of_open_mpi(word_list *words)
{
    word_list shown = words_of(SHOWN_OPEN_MPICC);
    FOR_EACH (word, shown)
        if (starts_with(*word, "-L"))
            words_add(words, *word);
}

static void add_configured_libraries(word_list *words, const struct command *command)
{
    bool statically = links_statically(command);
    word_list shown = shown_words(command->wrapper, statically);
    /* Only mpicc's may say where libmpi is; see add_directory_of_open_mpi. */
    word_list places = shown_words(WRAPPER_C, false);
    words_add_all(&places, &shown);
    words_add(words, "-Wl,--push-state,--as-needed");
    FOR_EACH (word, shown) {
        if (starts_with(*word, "-l")) {
            const char *path = find_library(&places, *word + 2, statically ? ".a" : ".so");
            if (path && !statically)
                words_add(words, "-Wl,-Bdynamic");
            if (path || !statically)
                add_linker_word(words, path ? path : *word);
        } else if (!strcmp(*word, "-Xlinker") && word + 1 < shown.items + shown.count) {
            add_linker_word(words, *++word);
        } else if (starts_with(*word, "-L") ? own_library(command) != NULL
                                            : starts_with(*word, "-Wl,") && !statically &&
                                                  !starts_with(*word, "-Wl,-z,")) {
            words_add(words, *word);
        }
    }
    words_add(words, "-Wl,--pop-state");
}

void add_mpi_libraries(word_list *words, const struct command *command)
{
    if (!HAVE_MPI && !mpi_compiler(command))
        return;
    /* caf adds the library that calls MPI_Init after these words. */
    word_list ours = interposer(command, !compiler_named(command, "caf*"));
    FOR_EACH (word, ours)
        add_linker_word(words, *word);
    if (!mpi_compiler(command))
        add_configured_libraries(words, command);
    else if (compiler_named(command, "mpif*.openmpi"))
        add_directory_of_open_mpi(words);
}
