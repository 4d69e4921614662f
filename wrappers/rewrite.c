#include "wrappers/rewrite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/descriptor.h"
#include "wrappers/child.h"

/* For the instrumentors, which record where each routine is. */
static void export_prefix_maps(const struct command *command)
{
    const char *prefix = "-ffile-prefix-map=", *maps = "";
    FOR_EACH (flag, command->arguments)
        if (starts_with(flag->word, prefix))
            maps = format_text("%s%s\n", maps, flag->word + strlen(prefix));
    setenv(PREFIX_MAPS_VARIABLE, maps, 1);
}

static void keep_copy(const struct argument *source)
{
    const char *copy = source->replacement.items[source->replacement.count - 1];
    word_list words = {0};
    WORDS_ADD(&words, "cp", "--", copy,
              base_name_with_suffix(copy, format_text(".prof%s", strrchr(copy, '.'))));
    child_run(&words, (struct streams){0});
}

const char *rewrite_sources(struct command *command, int messages, bool with_dependencies)
{
    if (command->options.compiler_probes)
        return "";
    export_prefix_maps(command);
    FOR_EACH (source, command->arguments) {
        if (!argument_is_source(source))
            continue;
        rewriter *rewrite =
            source->language == LANGUAGE_FORTRAN ? rewrite_fortran : rewrite_c_family;
        const char *failure = rewrite(command, source, messages, with_dependencies);
        if (failure)
            return failure;
        if (command->options.keep)
            keep_copy(source);
    }
    command->has_given_notes = true;
    return NULL;
}

const char *hear_instrumentor(const struct command *command, int status, int errors)
{
    const char *text = capture_text(errors);
    close(errors);
    if (!status) {
        fputs(command->has_given_notes ? "" : text, stderr);
        return NULL;
    }
    /* Notes may come before the cause. */
    for (const char *later; (later = strstr(text, "\nprof: "));)
        text = later + 1;
    const char *cause = status < 128 ? after(text, "prof: ") : NULL;
    return cause ? format_text("%.*s", (int)strcspn(cause, "\n"), cause)
                 : format_text("the instrumentor ended with status %d", status);
}

void replace_with_copy(struct argument *source, const char *copy)
{
    if (source->explicit_language)
        WORDS_ADD(&source->replacement, "-x", "none");
    words_add(&source->replacement, copy);
}
