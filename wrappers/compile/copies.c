#include "wrappers/compile/copies.h"

#include <string.h>
#include <unistd.h>

#include "wrappers/process/child.h"

struct copies copies_new(const struct command *command)
{
    return (struct copies){.items = NEW_ARRAY(struct copy, command->arguments.count), .notes = ""};
}

struct copy *copy_of(const struct copies *copies, const struct command *command,
                     const struct argument *source)
{
    return &copies->items[source - command->arguments.items];
}

void replace_source(struct copies *copies, const struct command *command,
                    const struct argument *source, const char *file)
{
    word_list *words = &copy_of(copies, command, source)->words;
    if (source->explicit_language)
        WORDS_ADD(words, "-x", "none");
    words_add(words, file);
}

const char *parse_instrumentor_error(struct copies *copies, int status, int errors)
{
    const char *text = capture_text(errors);
    close(errors);
    if (!status) {
        copies->notes = format_text("%s%s", copies->notes, text);
        return NULL;
    }
    /* Notes may come before the cause. */
    for (const char *later; (later = strstr(text, "\nprof: "));)
        text = later + 1;
    const char *cause = status < 128 ? after(text, "prof: ") : NULL;
    return cause ? format_text("%.*s", (int)strcspn(cause, "\n"), cause)
                 : format_text("the instrumentor ended with status %d", status);
}
