#include "wrappers/mpi/usage.h"

#include <string.h>
#include <strings.h>

#include "instrumentor/support/files.h"
#include "wrappers/process/child.h"

static bool starts_with_word(const char *text, const char *word)
{
    return name_length(text) == strlen(word) && !strncasecmp(text, word, strlen(word));
}

static bool line_names_mpi(const char *line)
{
    for (const char *at = line; (at = strcasestr(at, "mpi")); at++)
        if ((at == line || !is_name_character(at[-1])) &&
            (at[3] == '_' || starts_with(at, "mpi.h") || !strncasecmp(at, "mpif.h", 6) ||
             (starts_with_word(at, "mpi") && starts_with_word(line, "use"))))
            return true;
    return false;
}

/* It cuts up the text. */
static bool fortran_names_mpi(char *text, bool is_fixed_form)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        bool is_comment = is_fixed_form && strchr("cC*", *line);
        bool is_line_marker = starts_with(line, "# ") && isdigit((unsigned char)line[2]);
        line[strcspn(line, "!")] = '\0';
        if (!is_comment && !is_line_marker && line_names_mpi(line + strspn(line, " \t")))
            return true;
    }
    return false;
}

static bool source_uses_mpi(const struct command *command, const struct argument *source)
{
    char *text = read_regular_file(source->word, NULL);
    if (!text || source->language != LANGUAGE_FORTRAN)
        return text && line_names_mpi(text);
    bool has_directives = *text == '#' || strstr(text, "\n#");
    bool is_fixed_form =
        has_fixed_form_suffix(source->word) && !command_flag(command, "-ffree-form");
    bool names_mpi = fortran_names_mpi(text, is_fixed_form);
    if (!names_mpi || !has_directives)
        return names_mpi;
    word_list words = preprocessor_words(command, false);
    WORDS_ADD(&words, "-w", "-E");
    words_add_input(&words, source);
    int status;
    text = child_output(&words, &status);
    return status || fortran_names_mpi(text, is_fixed_form);
}

bool sources_use_mpi(const struct command *command)
{
    FOR_EACH (source, command->arguments)
        if (argument_is_source(source) && source_uses_mpi(command, source))
            return true;
    return false;
}
