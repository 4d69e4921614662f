#include "wrappers/compile/fortran_compiler.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wrappers/command/compiler.h"
#include "wrappers/process/child.h"
#include "wrappers/process/scratch.h"

static bool is_binary(const char *path)
{
    char magic[SELFMAG];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool found =
        file >= 0 && read(file, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
    if (file >= 0)
        close(file);
    return found;
}

static enum fortran_family family_by_name(const char *program)
{
    const char *path = resolve_program(program);
    return !path || !is_binary(path)            ? FORTRAN_OTHER
           : strstr(basename(path), "gfortran") ? FORTRAN_GNU
           : strstr(basename(path), "flang")    ? FORTRAN_FLANG
                                                : FORTRAN_OTHER;
}

/* With -### the drivers of both families print their steps, one to a line, and run none. */
static void ask_driver(struct fortran_compiler *compiler, word_list *words,
                       const struct argument *source)
{
    word_list question = {0};
    words_add_all(&question, words);
    WORDS_ADD(&question, "-###", "-c", "-o", scratch_path("trial.o"));
    words_add_input(&question, source);
    char *text = child_output(&question, NULL);
    for (char *line; (line = strsep(&text, "\n"));) {
        word_list step = {0};
        if (starts_with(line, "gcc version "))
            compiler->gcc_version = atoi(after(line, "gcc version "));
        if (*line == ' ')
            words_split(&step, line);
        if (step.count < 2)
            continue;
        bool is_gnu = !strcmp(basename(step.items[0]), "f951");
        if (is_gnu || !strcmp(step.items[1], "-fc1")) {
            compiler->family = is_gnu ? FORTRAN_GNU : FORTRAN_FLANG;
            compiler->pipes_to_assembler = !strcmp(step.items[step.count - 1], "|");
            *words = step;
            return;
        }
    }
}

struct fortran_compiler inspect_fortran_compiler(const struct command *command,
                                                 const struct argument *source)
{
    struct fortran_compiler compiler = {.family = family_by_name(*command->compiler.items)};
    word_list words = command_flags_without(command, FOR_LINKER | FOR_OUTPUT | FOR_DEPENDENCIES);
    if (compiler.family == FORTRAN_OTHER)
        ask_driver(&compiler, &words, source);
    word_list later = {0};
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_apart = i + 1 < words.count && is_listed(word, "-I -J");
        if (starts_with(word, "-I"))
            words_add(&compiler.flags, is_apart ? format_text("-I%s", words.items[++i]) : word);
        else if (starts_with(word, "-J"))
            words_add(&later, format_text("-I%s", is_apart ? words.items[++i] : word + 2));
        else if (*word == '-' && word[1] != '-')
            words_add(&compiler.flags, starts_with(word, "-cpp=") ? "-cpp" : word);
    }
    words_add_all(&compiler.flags, &later);
    compiler.pipes_to_assembler |= *last_fortran_flag(&compiler, "-pipe") != '\0';
    return compiler;
}

int gfortran_version(const struct fortran_compiler *compiler, const struct command *command)
{
    if (compiler->family != FORTRAN_GNU || compiler->gcc_version)
        return compiler->gcc_version;
    word_list question = {0};
    words_add_all(&question, &command->compiler);
    words_add(&question, "-dumpversion");
    return atoi(child_output(&question, NULL));
}

const char *last_fortran_flag(const struct fortran_compiler *compiler, const char *names)
{
    const char *found = "";
    FOR_EACH (flag, compiler->flags)
        if (is_one_of(*flag, strlen(*flag), names))
            found = *flag;
    return found;
}

const char *last_fortran_flag_starting(const struct fortran_compiler *compiler, const char *prefix)
{
    const char *found = "";
    FOR_EACH (flag, compiler->flags)
        if (starts_with(*flag, prefix))
            found = *flag;
    return found;
}
