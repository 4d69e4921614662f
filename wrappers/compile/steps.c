#include "wrappers/compile/steps.h"

#include <string.h>

#include "wrappers/compile/offloading.h"
#include "wrappers/compile/probe_flags.h"
#include "wrappers/link/openmp.h"
#include "wrappers/link/runtime.h"
#include "wrappers/process/scratch.h"

static bool is_dropped(const struct command *command, const char *word)
{
    return strips_output(word) && !command->stop_flag && !command->options.off &&
           !command_flag(command, "-Xlinker");
}

word_list plain_words(const struct command *command)
{
    word_list words = {0};
    words_add_all(&words, &command->compiler);
    FOR_EACH (word, command->plain)
        if (!is_dropped(command, *word))
            words_add(&words, *word);
    if (command->lacks_value)
        return words;
    words_add_all(&words, &command->added_flags);
    /* For link-time optimisation, and since hooks would keep every loop from being vectorised. */
    if (!command->source_count || command->options.dependences)
        words_add_all(&words, &command->remark_flags);
    add_runtime(&words, command);
    return words;
}

/* Preprocessed text needs no preprocessor flags, and clang would call them unused. */
static bool only_preprocessed_inputs(const struct command *command, const struct copies *copies)
{
    FOR_EACH (input, command->arguments) {
        bool is_done = copy_of(copies, command, input)->words.count
                           ? input->language != LANGUAGE_FORTRAN
                           : !command->stop_flag && !input->explicit_language &&
                                 !argument_is_source(input) && !ends_with(input->word, ".S");
        if ((input->traits & IS_INPUT) && !is_done)
            return false;
    }
    return true;
}

/* Which flags would be unused, or wrong, in a step that writes nothing. In a compile that has
   linker flags, clang's complaint is one of the plain command's messages. */
static unsigned not_for_front_end(const struct command *command)
{
    return FOR_OUTPUT | NOT_FOR_CPP | (command->stop_flag ? 0 : FOR_LINKER);
}

static void add_probed_argument(word_list *words, const struct command *command,
                                const struct copies *copies, const struct argument *argument)
{
    const word_list *copy = &copy_of(copies, command, argument)->words;
    if (copy->count) {
        words_add_all(words, copy);
    } else if (argument->traits & IS_INPUT) {
        words_add_input(words, argument);
        if (argument->explicit_language &&
            argument + 1 < command->arguments.items + command->arguments.count)
            WORDS_ADD(words, "-x", "none");
    } else if (copies->alters_modules && starts_with(argument->word, "-J")) {
        WORDS_ADD(words, "-I", flag_value(argument, "-J"));
    } else if (strcmp(argument->word, "--") != 0 && !is_dropped(command, argument->word) &&
               !(starts_with(argument->word, "-x") && argument->traits)) {
        words_add_argument(words, argument);
    }
}

word_list probed_words(const struct command *command, const struct copies *copies, enum step step)
{
    bool has_dependencies = only_preprocessed_inputs(command, copies); /* written already */
    bool preprocessed = has_dependencies && !offloading_flag(command);
    bool is_front_end = step == FRONT_END_OF_COPIES;
    unsigned unwanted = is_front_end ? not_for_front_end(command) | IS_INPUT : 0;
    if (preprocessed)
        unwanted |= FOR_PREPROCESSOR;
    if (has_dependencies || step != COMPILE || copies->first_step)
        unwanted |= FOR_DEPENDENCIES;
    word_list words = {0};
    words_add_all(&words, &command->compiler);
    FOR_EACH (argument, command->arguments)
        if (argument_is_source(argument) || !(argument->traits & unwanted))
            add_probed_argument(&words, command, copies, argument);
    if (!preprocessed || !(command->stop_flag || is_front_end))
        words_add_all(&words, &command->added_flags);
    if (copies->alters_modules)
        WORDS_ADD(&words, "-J", scratch_path(""));
    add_openmp_flags(&words, command);
    words_add_all(&words, &copies->flags);
    if (step == SILENT_COMPILE)
        words_add(&words, "-w");
    /* A copy may earn warnings that its original does not, and those must not cost the compile. */
    else if (command_flag(command, "-Werror") && command->source_count == 1 &&
             !command_has(command, LANGUAGE_FORTRAN))
        words_add(&words, "-Wno-error");
    if (!is_front_end)
        add_runtime(&words, command);
    return words;
}

word_list front_end_words(const struct command *command, const struct copies *copies,
                          enum step step)
{
    word_list words = {0};
    if (step == FRONT_END_OF_COPIES) {
        words = probed_words(command, copies, step);
    } else if (copies->first_step && command->stop_flag) {
        /* The dependency files take their names from -c and -o. */
        words = plain_words(command);
    } else {
        words = command_flags_without(command, not_for_front_end(command) | FOR_DEPENDENCIES);
        FOR_EACH (source, command->arguments)
            if (step == FRONT_END_OF_ORIGINALS ? argument_is_source(source)
                                               : copy_of(copies, command, source)->hides_messages)
                words_add_input(&words, source);
    }
    words_add(&words, "-fsyntax-only");
    return words;
}

bool writes_to_stdout(const struct command *command)
{
    return command->output && is_listed(command->output, "- /dev/stdout");
}
