/* The usual case is one compile: the user's command, with rewritten copies for its sources. If the
   compiler says anything at all, the plain command runs for the user to see, and the probed one
   then runs again, silently. */
#include "wrappers/build.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "instrumentor/descriptor.h"
#include "instrumentor/selection.h"
#include "wrappers/child.h"
#include "wrappers/link.h"
#include "wrappers/openmp.h"
#include "wrappers/rewrite.h"
#include "wrappers/scratch.h"
#include "wrappers/warnings.h"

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

static bool writes_to_stdout(const struct command *command)
{
    return command->output && is_one_of(command->output, strlen(command->output), "- /dev/stdout");
}

/* A build system's trial of the compiler must get the plain compiler's answer. */
static bool is_trial(const char *path)
{
    return starts_with(basename(path), "conftest.") || strstr(path, "/CMakeTmp/") ||
           strstr(path, "/CMakeScratch/") || strstr(path, "/meson-private/") ||
           (starts_with(basename(path), "CMake") && strstr(basename(path), "Compiler"));
}

static const char *reason_for_no_probes(const struct command *command)
{
    if ((command->traits & MAKES_NO_CODE) || !command->source_count)
        return "nothing is compiled from a source file";
    if (command->options.off)
        return "--prof-off";
    if (command->output && !strcmp(command->output, "/dev/null"))
        return "the output is thrown away";
    if (command->stop_flag && command->output && command->source_count > 1)
        return "the command is in error";
    FOR_EACH (argument, command->arguments) {
        if (argument_is_source(argument) && is_trial(argument->word))
            return "it is a build system's trial";
        if ((argument->traits & IS_INPUT) &&
            (!strcmp(argument->word, "-") || starts_with(argument->word, "/dev/")))
            return "an input can be read only once";
    }
    return NULL;
}

static const char *flag_that_forbids_probes(const struct command *command)
{
    FOR_EACH (argument, command->arguments)
        if (argument->traits & FORBIDS_PROBES)
            return argument->word;
    bool is_program =
        !command->stop_flag && !command_flag(command, "-shared") && !command_flag(command, "-r");
    return !is_program                              ? NULL
           : command_flag(command, "-nostdlib")     ? "-nostdlib"
           : command_flag(command, "-nostartfiles") ? "-nostartfiles"
                                                    : NULL;
}

static bool needs_plain_run(const struct command *command)
{
    return (command_flag(command, "-fpreprocessed") && !command_has(command, LANGUAGE_FORTRAN)) ||
           (command->traits & NEEDS_PLAIN_RUN) || writes_to_stdout(command) ||
           ((command->traits & FOR_DEPENDENCIES) && !command->stop_flag) ||
           getenv("DEPENDENCIES_OUTPUT") || getenv("SUNPRO_DEPENDENCIES");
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

static word_list probed_words(const struct command *command, bool silent)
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
    if (silent)
        words_add(&words, "-w");
    add_runtime(&words, command);
    return words;
}

/* Returns NULL, or the compiler's first error. */
static const char *run_silently(const struct command *command, const word_list *words)
{
    int messages = capture_new();
    int status = child_run(words, (struct streams){.out = writes_to_stdout(command) ? 0 : messages,
                                                   .errors = messages});
    char *text = capture_text(messages), *error = strcasestr(text, "error");
    close(messages);
    error = error ? error : text;
    return status ? format_text("the compiler rejected the probes (%.*s)",
                                (int)strcspn(error, "\n"), error)
                  : NULL;
}

static void keep_copy(const struct argument *source)
{
    const char *copy = source->replacement.items[source->replacement.count - 1];
    word_list words = {0};
    WORDS_ADD(&words, "cp", "--", copy,
              base_name_with_suffix(copy, format_text(".prof%s", strrchr(copy, '.'))));
    child_run(&words, (struct streams){0});
}

/* Returns NULL, or why a source could not be rewritten. */
static const char *rewrite_sources(struct command *command, int messages, bool with_dependencies)
{
    if (command->options.compiler_probes)
        return "";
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

static int build_silently(struct command *command, const char *failure);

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
                                 .has_given_notes = command->has_given_notes};
        command_parse(&single, &words);
        add_openmp_flags(&single);
        int status = build_silently(&single, rewrite_sources(&single, capture_new(), false));
        if (status)
            return status;
    }
    command->rewritten_flags.count = 0;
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
    word_list words = probed_words(command, true);
    return !run_silently(command, &words);
}

/* An old or unknown compiler may take plainer probes where it has rejected the usual ones. Portable
   ones measure the same, so they need no mention. */
static bool build_cautiously(struct command *command, const char *failure)
{
    command->is_portable = true;
    if (build_again(command))
        return true;
    const char *file = discard_copy(command);
    command->is_cautious = true;
    command->traits |= WANTS_CALLS_OUT;
    if (!build_again(command))
        return false;
    fprintf(stderr, "prof: %s: %s; it has probes only in whole routines that are not constexpr\n",
            file, failure);
    return true;
}

static int fall_back(struct command *command, const char *failure)
{
    const char *file = discard_copy(command);
    words_add(&command->rewritten_flags, "-finstrument-functions");
    word_list words = probed_words(command, true);
    const char *second_failure = run_silently(command, &words);
    if (*failure || second_failure)
        fprintf(stderr, "prof: %s: %s; it has %s\n", file, *failure ? failure : second_failure,
                second_failure ? "no probes" : "the compiler's probes, which cost more");
    if (!second_failure)
        return 0;
    command->rewritten_flags.count = 0;
    words = probed_words(command, true);
    return child_run(&words, (struct streams){0});
}

/* Replaces what the plain compile has made. `failure` is what rewriting returned. */
static int build_silently(struct command *command, const char *failure)
{
    if (!failure) {
        word_list words = probed_words(command, true);
        failure = run_silently(command, &words);
        if (failure && command->source_count == 1 && !command_has(command, LANGUAGE_FORTRAN) &&
            build_cautiously(command, failure))
            return 0;
    }
    if (!failure)
        return 0;
    return command->source_count > 1 ? build_one_by_one(command) : fall_back(command, failure);
}

/* The one regular file that the command has made, or NULL. */
static const char *only_output(const struct command *command)
{
    const char *output = command->output ? command->output : command->stop_flag ? NULL : "a.out";
    FOR_EACH (source, command->arguments)
        if (!output && argument_is_source(source))
            output =
                base_name_with_suffix(source->word, !strcmp(command->stop_flag, "-c")   ? ".o"
                                                    : !strcmp(command->stop_flag, "-S") ? ".s"
                                                                                        : ".pcm");
    struct stat status;
    return output && (command->source_count == 1 || !command->stop_flag) &&
                   !command_flag(command, "-emit-llvm") && !lstat(output, &status) &&
                   S_ISREG(status.st_mode)
               ? output
               : NULL;
}

/* Has the plain command speak, and keeps what the probed one has made. False if it cannot. */
static bool speak_and_keep(const struct command *command, const word_list *plain, int *status)
{
    const char *output = only_output(command);
    const char *aside = output ? format_text("%s.prof-%d", output, getpid()) : NULL;
    if (!aside || rename(output, aside))
        return false;
    scratch_adopt(aside);
    *status = child_run(plain, (struct streams){0});
    if (!*status && rename(aside, output))
        fail("cannot write %s: %s", output, strerror(errno));
    return true;
}

/* For the instrumentors, which record where each routine is. */
static void export_prefix_maps(const struct command *command)
{
    const char *prefix = "-ffile-prefix-map=", *maps = "";
    FOR_EACH (flag, command->arguments)
        if (starts_with(flag->word, prefix))
            maps = format_text("%s%s\n", maps, flag->word + strlen(prefix));
    setenv(PREFIX_MAPS_VARIABLE, maps, 1);
}

static void finish_side_checks(struct command *command)
{
    while (command->side_checks.count)
        child_wait(command->side_checks.items[--command->side_checks.count]);
}

int build(struct command *command)
{
    word_list plain = plain_words(command);
    const char *reason = reason_for_no_probes(command);
    const char *forbidding_flag = reason ? NULL : flag_that_forbids_probes(command);
    if (reason && command->options.verbose)
        fprintf(stderr, "prof: no probes: %s\n", reason);
    FOR_EACH (source, command->arguments)
        if (forbidding_flag && argument_is_source(source))
            fprintf(stderr,
                    "prof: %s: the runtime cannot serve code built with %s; it has no probes\n",
                    source->word, forbidding_flag);
    if (reason || forbidding_flag)
        child_become(&plain);

    struct selection selection = selection_load(&command->options);
    selection_report_ignored(&selection);
    export_prefix_maps(command);

    int messages = capture_new();
    bool is_careful = needs_plain_run(command);
    const char *failure = is_careful ? NULL : rewrite_sources(command, messages, true);
    if (!is_careful && !failure &&
        (!command_has(command, LANGUAGE_FORTRAN) || capture_is_empty(messages))) {
        word_list words = probed_words(command, false);
        int status = child_run(&words, (struct streams){.out = messages, .errors = messages});
        finish_side_checks(command);
        if (!status && ((capture_is_empty(messages) && !originals_have_warnings()) ||
                        show_front_end_warnings(command, capture_text(messages))))
            return 0;
        if (!status && speak_and_keep(command, &plain, &status))
            return status;
    }
    finish_side_checks(command);

    int discard = writes_to_stdout(command) ? open("/dev/null", O_WRONLY | O_CLOEXEC) : 0;
    int status = child_run(&plain, (struct streams){.out = discard});
    if (status)
        return status;
    unsetenv("DEPENDENCIES_OUTPUT");
    unsetenv("SUNPRO_DEPENDENCIES");
    return build_silently(command,
                          is_careful ? rewrite_sources(command, messages, false) : failure);
}
