#include "wrappers/fortran_messages.h"

#include <string.h>
#include <unistd.h>

#include "wrappers/child.h"

bool show_fortran_warnings(const struct command *command, const word_list *plain, int messages)
{
    FOR_EACH (input, command->arguments)
        if ((input->traits & IS_INPUT) && input->language != LANGUAGE_FORTRAN)
            return false;
    if (!command->stop_flag)
        return false;
    word_list words = {0};
    words_add_all(&words, plain);
    words_add(&words, "-fsyntax-only");
    int original = capture_new();
    int status = child_run(&words, (struct streams){.out = original, .errors = original});
    const char *text = capture_text(original);
    close(original);
    if (status || strcmp(text, capture_text(messages)) != 0)
        return false;
    /* On a terminal the compiler would use colour, and its width. */
    if (isatty(STDERR_FILENO))
        child_run(&words, (struct streams){0});
    else
        fputs(text, stderr);
    return true;
}
