#include "wrappers/compile/attempts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/descriptor.h"
#include "wrappers/compile/c_family.h"
#include "wrappers/compile/fortran.h"
#include "wrappers/compile/offloading.h"
#include "wrappers/compile/probe_flags.h"
#include "wrappers/compile/steps.h"
#include "wrappers/loops/watched.h"
#include "wrappers/process/child.h"
#include "wrappers/process/scratch.h"

static const struct attempt {
    const char *name;
    const char *instrumentor_flags; /* NULL if the sources are compiled as they are */
    const char *compiler_flags;
    enum {
        WITH_REMARKS,  /* it asks for the vectoriser's remarks, in a --prof-loops build */
        DROPS_REMARKS, /* it differs from the one before only in not asking */
        WITHOUT_REMARKS
    } remarks;
    const char *loss; /* what the user is told that the file has; NULL if it is measured in full */
} attempts[] = {
    {"the usual probes", "", "", WITH_REMARKS, NULL},
    {"portable probes", "--portable", "", WITH_REMARKS, NULL},
    {"no vectoriser's remarks", "--portable", "", DROPS_REMARKS, NULL},
    {"routines only", "--portable --cautious", "", WITHOUT_REMARKS,
     "probes only in whole routines, and in none that is constexpr"},
    {"the compiler's probes", NULL, "-finstrument-functions", WITHOUT_REMARKS,
     "the compiler's probes, which cost more"},
    {"no probes", NULL, "", WITHOUT_REMARKS, "no probes"},
};

/* For the instrumentors, which record where each routine is. */
static void export_prefix_maps(const struct command *command)
{
    const char *prefix = "-ffile-prefix-map=", *maps = "";
    FOR_EACH (flag, command->arguments)
        if (starts_with(flag->word, prefix))
            maps = format_text("%s%s\n", maps, flag->word + strlen(prefix));
    setenv(PREFIX_MAPS_VARIABLE, maps, 1);
}

static void keep_copy(const struct copy *copy)
{
    const char *file = copy->words.items[copy->words.count - 1];
    word_list words = {0};
    WORDS_ADD(&words, "cp", "--", file,
              base_name_with_suffix(file, format_text(".prof%s", strrchr(file, '.'))));
    child_run(&words, (struct streams){0});
}

static struct copies rewrite(const struct command *command, const struct attempt *attempt,
                             bool writes_dependencies)
{
    struct copies copies = copies_new(command);
    copies.writes_dependencies = writes_dependencies;
    copies.flags = words_of(attempt->compiler_flags);
    if (attempt->remarks == WITH_REMARKS && !command->options.dependences)
        words_add_all(&copies.flags, &command->remark_flags);
    if (!attempt->instrumentor_flags || command->options.compiler_probes)
        return copies;
    copies.instrumentor_flags = words_of(attempt->instrumentor_flags);
    if ((copies.is_watched = command->options.dependences && attempt == attempts))
        copies.instrumentor_flags = words_of(watching_flags(command));
    if (!attempt->loss)
        add_line_tables(&copies.flags, command);
    export_prefix_maps(command);
    FOR_EACH (source, command->arguments) {
        if (!argument_is_source(source))
            continue;
        copies.failure = source->language == LANGUAGE_FORTRAN
                             ? rewrite_fortran(command, source, &copies)
                             : rewrite_c_family(command, source, &copies);
        if (copies.failure)
            break;
        if (command->options.keep)
            keep_copy(copy_of(&copies, command, source));
    }
    return copies;
}

static const struct attempt *first_attempt(const struct command *command)
{
    const struct attempt *attempt = attempts;
    while (command->options.compiler_probes && attempt->instrumentor_flags)
        attempt++;
    return attempt;
}

struct copies rewrite_for_first_attempt(const struct command *command, bool writes_dependencies)
{
    return rewrite(command, first_attempt(command), writes_dependencies);
}

/* Returns NULL, or why it failed. */
static const char *compile_silently(const struct command *command, const struct copies *copies)
{
    if (copies->failure)
        return copies->failure;
    if (copies->is_watched)
        return compile_watched(command, copies);
    word_list words = probed_words(command, copies, SILENT_COMPILE);
    int messages = capture_new();
    int status = child_run(&words, (struct streams){.out = writes_to_stdout(command) ? 0 : messages,
                                                    .errors = messages});
    /* Only quoted for the user: in another language than English, it is the first line. */
    char *text = capture_text(messages), *error = strcasestr(text, "error") ?: text;
    close(messages);
    if (status)
        return format_text("the compiler rejected the probes (%.*s)", (int)strcspn(error, "\n"),
                           error);
    fputs(copies->notes, stderr);
    return NULL;
}

static int compile_one_source(const struct command *command, const struct copies *first)
{
    const char *file = NULL, *first_failure = NULL;
    FOR_EACH (source, command->arguments)
        file = argument_is_source(source) ? source->word : file;
    const struct attempt *start = first_attempt(command);
    for (const struct attempt *attempt = start; attempt < attempts + COUNT_OF(attempts);
         attempt++) {
        /* Plainer probes do not help where the instrumentor itself has failed. */
        if ((attempt != start && attempt->instrumentor_flags && first->failure) ||
            (attempt->remarks == DROPS_REMARKS && !command->remark_flags.count))
            continue;
        /* The compiler would put its own into the devices' code too. */
        if (*attempt->compiler_flags && offloading_flag(command))
            continue;
        struct copies copies = attempt == start ? *first : rewrite(command, attempt, false);
        const char *failure = compile_silently(command, &copies);
        if (!failure && first_failure && attempt->loss)
            fprintf(stderr, "prof: %s: %s; it has %s\n", file, first_failure, attempt->loss);
        else if (!failure && first_failure && first->is_watched)
            fprintf(stderr, "prof: %s: %s; its dependences cannot be found\n", file, first_failure);
        if (!failure)
            return 0;
        if (command->options.verbose)
            fprintf(stderr, "prof: %s: the attempt with %s failed: %s\n", file, attempt->name,
                    failure);
        first_failure = first_failure ?: failure;
    }
    warn("%s: %s, and then failed without them too", file, first_failure);
    return EXIT_TROUBLE;
}

/* The command that compiles one of the sources alone, to `object` unless that is NULL. */
static struct command command_for_source(const struct command *command,
                                         const struct argument *source, const char *object)
{
    word_list words = {0};
    FOR_EACH (flag, command->arguments)
        if (!(flag->traits & (IS_INPUT | FOR_LINKER | FOR_OUTPUT | FOR_DEPENDENCIES)))
            words_add_argument(&words, flag);
    words_add_all(&words, &command->probe_words);
    words_add(&words, command->stop_flag ?: "-c");
    if (object)
        WORDS_ADD(&words, "-o", object);
    words_add_input(&words, source);
    struct command single = command_parse(command->wrapper, &command->compiler, &words);
    single.added_flags = command->added_flags;
    single.remark_flags = command->remark_flags;
    return single;
}

/* So that only the source at fault loses its probes. */
static int compile_one_by_one(const struct command *command)
{
    struct copies objects = copies_new(command);
    FOR_EACH (source, command->arguments) {
        if (!argument_is_source(source))
            continue;
        const char *object =
            command->stop_flag ? NULL : scratch_path(base_name_with_suffix(source->word, ".o"));
        const struct command single = command_for_source(command, source, object);
        const struct copies first = rewrite_for_first_attempt(&single, false);
        int status = compile_one_source(&single, &first);
        if (status)
            return status;
        replace_source(&objects, command, source, object);
    }
    if (command->stop_flag)
        return 0;
    word_list words = probed_words(command, &objects, SILENT_COMPILE);
    return child_run(&words, (struct streams){0});
}

int compile_by_attempts(const struct command *command, const struct copies *first)
{
    if (command->source_count == 1 && (command->stop_flag || !first->is_watched))
        return compile_one_source(command, first);
    return first->is_watched || compile_silently(command, first) ? compile_one_by_one(command) : 0;
}
