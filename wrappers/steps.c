#include "wrappers/steps.h"

#include <string.h>

#include "wrappers/link.h"

word_list plain_words(const struct command *command)
{
    word_list words = {0};
    words_add_all(&words, &command->compiler);
    words_add_all(&words, &command->plain);
    if (command->lacks_value)
        return words;
    words_add_all(&words, &command->added_flags);
    add_runtime(&words, command);
    return words;
}

/* Preprocessed text needs no preprocessor flags, and clang would call them unused. */
static bool only_preprocessed_inputs(const struct command *command)
{
    FOR_EACH (input, command->arguments) {
        bool is_done = input->replacement.count
                           ? input->language != LANGUAGE_FORTRAN
                           : !command->stop_flag && !input->explicit_language &&
                                 !argument_is_source(input) && !ends_with(input->word, ".S");
        if ((input->traits & IS_INPUT) && !is_done)
            return false;
    }
    return true;
}

word_list probed_words(const struct command *command, bool silent)
{
    bool preprocessed = only_preprocessed_inputs(command);
    unsigned unwanted = preprocessed ? FOR_PREPROCESSOR | FOR_DEPENDENCIES
                        : silent     ? FOR_DEPENDENCIES
                                     : 0;
    word_list words = {0};
    words_add_all(&words, &command->compiler);
    FOR_EACH (argument, command->arguments) {
        if (argument->replacement.count) {
            words_add_all(&words, &argument->replacement);
        } else if (argument->traits & IS_INPUT) {
            words_add_input(&words, argument);
        } else if (!(argument->traits & unwanted) &&
                   !(starts_with(argument->word, "-x") && argument->traits)) {
            if (strcmp(argument->word, "--") != 0)
                words_add_argument(&words, argument);
        }
        if (!argument->replacement.count && argument->explicit_language &&
            argument + 1 < command->arguments.items + command->arguments.count)
            WORDS_ADD(&words, "-x", "none");
    }
    if (!preprocessed || !command->stop_flag)
        words_add_all(&words, &command->added_flags);
    words_add_all(&words, &command->rewritten_flags);
    words_add_all(&words, &command->remark_flags);
    if (silent)
        words_add(&words, "-w");
    add_runtime(&words, command);
    return words;
}

bool writes_to_stdout(const struct command *command)
{
    return command->output && is_listed(command->output, "- /dev/stdout");
}
