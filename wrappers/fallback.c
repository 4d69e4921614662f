#include "wrappers/fallback.h"

#include <string.h>
#include <unistd.h>

#include "wrappers/child.h"
#include "wrappers/openmp.h"
#include "wrappers/rewrite.h"
#include "wrappers/scratch.h"
#include "wrappers/steps.h"

/* Returns NULL, or the compiler's first error. */
static const char *run_silently(const struct command *command)
{
    word_list words = probed_words(command, true);
    int messages = capture_new();
    int status = child_run(&words, (struct streams){.out = writes_to_stdout(command) ? 0 : messages,
                                                    .errors = messages});
    char *text = capture_text(messages), *error = strcasestr(text, "error");
    close(messages);
    error = error ? error : text;
    return status ? format_text("the compiler rejected the probes (%.*s)",
                                (int)strcspn(error, "\n"), error)
                  : NULL;
}

/* Compiles each source by itself, so that only the one at fault falls back. */
static int build_one_by_one(struct command *command)
{
    FOR_EACH (source, command->arguments) {
        if (!argument_is_source(source))
            continue;
        word_list words = {0};
        FOR_EACH (flag, command->arguments)
            if (!(flag->traits & (IS_INPUT | FOR_LINKER | FOR_OUTPUT | FOR_DEPENDENCIES)))
                words_add_argument(&words, flag);
        words_add_all(&words, &command->probe_words);
        words_add(&words, command->stop_flag ? command->stop_flag : "-c");
        source->replacement.count = 0;
        if (!command->stop_flag) {
            words_add(&source->replacement,
                      scratch_path(base_name_with_suffix(source->word, ".o")));
            WORDS_ADD(&words, "-o", source->replacement.items[0]);
        }
        words_add_input(&words, source);
        struct command single = {.wrapper = command->wrapper,
                                 .compiler = command->compiler,
                                 .added_flags = command->added_flags,
                                 .remark_flags = command->remark_flags,
                                 .has_given_notes = command->has_given_notes};
        command_parse(&single, &words);
        add_openmp_flags(&single);
        int status = build_silently(&single, rewrite_sources(&single, capture_new(), false));
        if (status)
            return status;
    }
    command->rewritten_flags.count = command->remark_flags.count = 0;
    word_list words = probed_words(command, true);
    return command->stop_flag ? 0 : child_run(&words, (struct streams){0});
}

/* Forgets the rewritten copy of a command's one source, and returns that source's name. */
static const char *discard_copy(struct command *command)
{
    const char *file = NULL;
    FOR_EACH (source, command->arguments) {
        source->replacement.count = 0;
        file = argument_is_source(source) ? source->word : file;
    }
    command->rewritten_flags.count = 0;
    add_openmp_flags(command);
    return file;
}

static bool build_again(struct command *command)
{
    discard_copy(command);
    if (rewrite_sources(command, capture_new(), false))
        return false;
    return !run_silently(command);
}

/* An old or unknown compiler may take plainer probes where it has rejected the usual ones. Portable
   ones measure the same, so they need no mention. */
static bool build_cautiously(struct command *command, const char *failure)
{
    command->is_portable = true;
    if (build_again(command))
        return true;
    /* An old compiler may not know how to give remarks. */
    if (command->remark_flags.count) {
        command->remark_flags.count = 0;
        if (build_again(command))
            return true;
    }
    const char *file = discard_copy(command);
    command->is_cautious = true;
    command->traits |= WANTS_CALLS_OUT;
    if (!build_again(command))
        return false;
    fprintf(stderr, "prof: %s: %s; it has probes only in whole routines%s\n", file, failure,
            command_has(command, LANGUAGE_FORTRAN) ? "" : " that are not constexpr");
    return true;
}

static int fall_back(struct command *command, const char *failure)
{
    const char *file = discard_copy(command);
    command->remark_flags.count = 0;
    words_add(&command->rewritten_flags, "-finstrument-functions");
    const char *second_failure = run_silently(command);
    if (*failure || second_failure)
        fprintf(stderr, "prof: %s: %s; it has %s\n", file, *failure ? failure : second_failure,
                second_failure ? "no probes" : "the compiler's probes, which cost more");
    if (!second_failure)
        return 0;
    command->rewritten_flags.count = 0;
    word_list words = probed_words(command, true);
    return child_run(&words, (struct streams){0});
}

int build_silently(struct command *command, const char *failure)
{
    if (!failure) {
        failure = run_silently(command);
        if (failure && command->source_count == 1 && build_cautiously(command, failure))
            return 0;
    }
    if (!failure)
        return 0;
    return command->source_count > 1 ? build_one_by_one(command) : fall_back(command, failure);
}
