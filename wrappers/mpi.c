/* Running mpicc would slow every compile, so what it adds was noted when prof was built. Here that
   is added in ways that do nothing to a program without MPI: a directory that is searched last, and
   libraries that are linked only if needed. */
#include "wrappers/mpi.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "mpi_commands.h"
#include "wrappers/installation.h"
#include "wrappers/link.h"
#include "wrappers/mpi_evidence.h"

static const struct {
    const char *compiler, *shown, *shown_for_static;
} configured[] = {
    [WRAPPER_C] = {CONFIGURED_MPICC, SHOWN_MPICC, SHOWN_STATIC_MPICC},
    [WRAPPER_CXX] = {CONFIGURED_MPICXX, SHOWN_MPICXX, SHOWN_STATIC_MPICXX},
    [WRAPPER_FORTRAN] = {CONFIGURED_MPIFC, SHOWN_MPIFC, SHOWN_STATIC_MPIFC},
};

static word_list words_of(const char *text)
{
    word_list words = {0};
    words_split(&words, must(strdup(text)));
    return words;
}

static bool is_named(const char *path, const char *pattern)
{
    return !fnmatch(pattern, basename(path), 0);
}

static bool holds(const char *directory, const char *name)
{
    return !access(format_text("%s/%s", directory, name), F_OK);
}

/* The words that the configured MPI compiler would run; none if that MPI is not on this machine. */
static word_list shown_words(const struct command *command, bool statically)
{
    word_list shown = words_of(statically ? configured[command->wrapper].shown_for_static
                                          : configured[command->wrapper].shown);
    bool names_headers = false, has_headers = false;
    FOR_EACH (word, shown) {
        names_headers |= starts_with(*word, "-I");
        has_headers |= starts_with(*word, "-I") && holds(*word + 2, ".");
    }
    return names_headers == has_headers ? shown : (word_list){0};
}

static const char *compiler_named(const struct command *command, const char *pattern)
{
    FOR_EACH (word, command->compiler)
        if (**word != '-' && is_named(*word, pattern))
            return *word;
    return NULL;
}

/* Such a compiler adds its own MPI. */
static const char *mpi_compiler(const struct command *command)
{
    const char *word = compiler_named(command, "mpi*");
    return word ? word : compiler_named(command, "h5p?*");
}

static const char *value_of(const struct argument *flag, const char *name)
{
    return !starts_with(flag->word, name) ? NULL
           : flag->next_word              ? flag->next_word
                                          : flag->word + strlen(name);
}

/* The user's MPI, or stand-in for one, must not be hidden by ours. */
static bool has_own_headers(const struct command *command)
{
    word_list directories = {0};
    FOR_EACH (flag, command->arguments) {
        static const char *const names[] = {"-I", "-isystem", "-idirafter", "-J"};
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (value_of(flag, names[i]))
                words_add(&directories, value_of(flag, names[i]));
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

/* Flags other than -I are for the compiler that MPI was built with. Those that only let more code
   through are always added, since a file of an MPI program may need them without naming MPI. */
static void add_compile_flags(struct command *command)
{
    word_list shown = shown_words(command, false), others = {0};
    if (!shown.count || !reads_headers(command))
        return;
    bool adds_headers = !has_own_headers(command);
    bool is_same_family = compiler_named(command, format_text("*%s", basename(shown.items[0]))) ||
                          compiler_named(command, "*gfortran-[1-9][0-9]");
    FOR_EACH (word, shown) {
        if (starts_with(*word, "-I")) {
            if (adds_headers && holds(*word + 2, "."))
                words_add(&command->added_flags, *word);
        } else if (starts_with(*word, "-fallow-") && !has_c_sources(command)) {
            if (is_same_family && !is_overridden(command, *word))
                words_add(&command->added_flags, *word);
        } else if (starts_with(*word, "-D") || !strcmp(*word, "-pthread") ||
                   (is_same_family && **word == '-' && strchr("Of", (*word)[1]) &&
                    !is_overridden(command, *word))) {
            words_add(&others, *word);
        }
    }
    /* Only optimisation is worth reading other files for. */
    bool optimises = false;
    FOR_EACH (word, others)
        optimises |= starts_with(*word, "-O");
    if (others.count &&
        (command_is_for_mpi(command) || (optimises && sources_belong_to_mpi_program(command))))
        words_add_all(&command->added_flags, &others);
}

/* The first library on the command line whose name, after "lib", matches. */
static const struct argument *library_named(const struct command *command, const char *pattern)
{
    FOR_EACH (argument, command->arguments) {
        const char *name = value_of(argument, "-l");
        const char *file = argument->traits & IS_INPUT ? argument->word
                           : !name                     ? ""
                           : *name == ':'              ? name + 1
                                                       : format_text("lib%s.so", name);
        if (is_named(file, format_text("lib%s.so*", pattern)) ||
            is_named(file, format_text("lib%s.a", pattern)))
            return argument;
    }
    return NULL;
}

static const struct argument *own_library(const struct command *command)
{
    return library_named(command, "mpi*");
}

static bool links_fortran_bindings(const struct command *command)
{
    return library_named(command, "mpi*fort*") || library_named(command, "mpi_mpifh*") ||
           (command->wrapper == WRAPPER_FORTRAN &&
            (mpi_compiler(command) || shown_words(command, false).count));
}

static bool is_configured_compiler(const struct command *command, const char *word)
{
    const char *path = resolve_program(word);
    const char *wanted = resolve_program(configured[command->wrapper].compiler);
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

/* For a command that names MPI's libraries itself, as CMake's do. */
static void interpose_before(struct command *command, const struct argument *library)
{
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
    if (!mpi_compiler(command) && *configured[command->wrapper].compiler &&
        has_flag_of_mpicc(command))
        command->compiler = words_of(configured[command->wrapper].compiler);
    if (!mpi_compiler(command))
        add_compile_flags(command);
    const struct argument *library = own_library(command);
    if (library && !command->stop_flag && !(command->traits & (MAKES_NO_CODE | FORBIDS_PROBES)) &&
        !command_flag(command, "-r"))
        interpose_before(command, library);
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
    word_list shown = shown_words(command, statically);
    /* For the same reason as above. */
    word_list places = words_of(configured[WRAPPER_C].shown);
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
    if (!HAVE_MPI)
        return;
    word_list ours = interposer(command, true);
    FOR_EACH (word, ours)
        add_linker_word(words, *word);
    if (!mpi_compiler(command))
        add_configured_libraries(words, command);
    else if (compiler_named(command, "mpif*.openmpi"))
        add_directory_of_open_mpi(words);
}
