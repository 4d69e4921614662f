#include "wrappers/mpi_evidence.h"

#include <glob.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "instrumentor/support/files.h"

enum {
    /* Every compile reads them all. Larger projects choose their own optimisation. */
    MOST_NEIGHBOURS = 200,
    MOST_BYTES = 4 << 20,
};

#define BLANKS " \t"
#define FORTRAN_SUFFIXES "{[fF],[fF]77,[fF]9[05],[fF]0[38],for,FOR,ftn,FTN,fpp,FPP}"

struct usage {
    bool uses_mpi, is_main_program;
};

static bool starts_with_word(const char *text, const char *word)
{
    return name_length(text) == strlen(word) && !strncasecmp(text, word, strlen(word));
}

static bool defines_a_name_in(const struct command *command, const char *text)
{
    FOR_EACH (flag, command->arguments) {
        const char *name = flag_value(flag, "-D");
        for (const char *at = text; name && *at; at += name_length(at) ?: 1)
            if (name_length(at) && name_length(at) == name_length(name) &&
                !strncmp(at, name, name_length(at)))
                return true;
    }
    return false;
}

/* `unmet` has a bit for each open condition, the innermost lowest. A condition is taken to ask
   whether a macro is on the command line, which is how builds switch MPI on and off. */
static uint64_t follow_directive(const struct command *command, const char *text, uint64_t unmet)
{
    bool is_negated = starts_with(text, "ifndef") || strchr(text, '!');
    bool fails = defines_a_name_in(command, text) == is_negated;
    return starts_with(text, "if")      ? unmet << 1 | fails
           : starts_with(text, "elif")  ? (unmet & ~(uint64_t)1) | fails
           : starts_with(text, "else")  ? unmet ^ 1
           : starts_with(text, "endif") ? unmet >> 1
                                        : unmet;
}

static bool names_mpi(const char *line)
{
    for (const char *at = line; (at = strcasestr(at, "mpi")); at++)
        if ((at == line || !is_name_character(at[-1])) &&
            (at[3] == '_' || starts_with(at, "mpi.h") || !strncasecmp(at, "mpif.h", 6) ||
             (starts_with_word(at, "mpi") && starts_with_word(line, "use"))))
            return true;
    return false;
}

static struct usage usage_in(const struct command *command, const char *path, bool is_fortran,
                             size_t *size)
{
    struct usage usage = {0};
    char *text = read_regular_file(path, size), *rest = text;
    bool has_comment_column = is_fortran && has_fixed_form_suffix(path);
    uint64_t unmet = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (has_comment_column && strchr("cC*", *line))
            continue;
        line += strspn(line, BLANKS);
        if (*line == '#' && is_fortran)
            unmet = follow_directive(command, line + 1 + strspn(line + 1, BLANKS), unmet);
        if (unmet)
            continue;
        if (is_fortran)
            line[strcspn(line, "!")] = '\0';
        usage.uses_mpi = usage.uses_mpi || names_mpi(line);
        usage.is_main_program |= starts_with_word(line, "program") && !strchr(line, '=');
    }
    free(text);
    return usage;
}

/* Does a line such as `FC = mpif90` give the variable another value than make's command line? */
static bool makefile_sets_to_mpi(const char *variable, size_t length)
{
    char *text = read_file("GNUmakefile", NULL) ?: read_file("makefile", NULL);
    char *rest = text = text ?: read_file("Makefile", NULL);
    bool has_mpi = false, has_other = false;
    for (char *line; (line = strsep(&rest, "\n"));) {
        line += strspn(line, BLANKS);
        line[strcspn(line, "#")] = '\0';
        if (name_length(line) != length || strncmp(line, variable, length) != 0)
            continue;
        line += length + strspn(line + length, BLANKS ":?");
        if (*line == '=')
            *(strcasestr(line, "mpi") ? &has_mpi : &has_other) = true;
    }
    free(text);
    return has_mpi && !has_other;
}

/* make exports the variables of its command line, as in `make MPIFC=prof_f90.sh`. */
static bool replaces_mpi_compiler(const struct command *command)
{
    static const char *const scripts[] = {
        [WRAPPER_C] = "prof_cc.sh", [WRAPPER_CXX] = "prof_cxx.sh", [WRAPPER_FORTRAN] = "prof_f"};
    for (char **setting = environ; getenv("MAKELEVEL") && *setting; setting++) {
        size_t length = name_length(*setting);
        if (strstr(*setting + length, scripts[command->wrapper]) &&
            (memmem(*setting, length, "MPI", 3) || makefile_sets_to_mpi(*setting, length)))
            return true;
    }
    return false;
}

bool command_is_for_mpi(const struct command *command)
{
    FOR_EACH (source, command->arguments)
        if (argument_is_source(source) &&
            usage_in(command, source->word, source->language == LANGUAGE_FORTRAN, NULL).uses_mpi)
            return true;
    return replaces_mpi_compiler(command);
}

/* Where serial and MPI programs lie together, the other files might belong to either. */
static bool holds_only_mpi_program(const struct command *command, const char *directory)
{
    glob_t found;
    if (glob(format_text("%s*." FORTRAN_SUFFIXES, directory), GLOB_BRACE | GLOB_NOSORT, NULL,
             &found))
        return false;
    size_t bytes = found.gl_pathc > MOST_NEIGHBOURS ? MOST_BYTES : 0, programs = 0, serial = 0;
    bool uses_mpi = false;
    for (size_t i = 0; i < found.gl_pathc && bytes < MOST_BYTES; i++) {
        size_t size = 0;
        struct usage usage = usage_in(command, found.gl_pathv[i], true, &size);
        bytes += size;
        uses_mpi |= usage.uses_mpi;
        programs += usage.is_main_program;
        serial += usage.is_main_program && !usage.uses_mpi;
    }
    globfree(&found);
    return uses_mpi && bytes < MOST_BYTES && (programs == 1 || !serial);
}

bool sources_belong_to_mpi_program(const struct command *command)
{
    bool has_objects = false;
    const char *path = NULL;
    FOR_EACH (input, command->arguments) {
        has_objects |= (input->traits & IS_INPUT) && !argument_is_source(input);
        if (argument_is_source(input) && input->language == LANGUAGE_FORTRAN)
            path = input->word;
    }
    /* A link of nothing but sources shows the whole program. */
    if (!path || (!command->stop_flag && !has_objects))
        return false;
    return holds_only_mpi_program(command, directory_part(path));
}
