/* The instrumentors describe the loops, and the compiler writes its vectoriser's remarks to a file,
   so the user sees no new messages. The two are joined in a section of the output, which the linker
   carries along; each binary thus has the records of its own build. */
#include "wrappers/loops/records.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "instrumentor/notes_file.h"
#include "instrumentor/support/files.h"
#include "wrappers/command/compiler.h"
#include "wrappers/compile/build.h"
#include "wrappers/compile/steps.h"
#include "wrappers/loops/family.h"
#include "wrappers/loops/notes.h"
#include "wrappers/process/child.h"
#include "wrappers/process/scratch.h"

/* In an object for link-time optimisation, whose loops are vectorised by the link. */
#define LOOP_NOTES_PENDING_SECTION ".prof_loops_pending"

/* gcc appends to a file. LLVM would empty one for each source, so it gets a named pipe. */
struct collector {
    const char *path;
    int writer, text;
    pid_t reader;
};

static bool start_collecting(struct collector *collector)
{
    if (mkfifo(collector->path, 0600) ||
        (collector->writer = open(collector->path, O_RDWR | O_CLOEXEC)) < 0)
        return false;
    struct streams streams = {.in = open(collector->path, O_RDONLY | O_CLOEXEC),
                              .out = collector->text = capture_new()};
    word_list words = {0};
    words_add(&words, "cat");
    collector->reader = child_start(&words, streams);
    close(streams.in);
    return true;
}

static char *finish_collecting(const struct collector *collector)
{
    close(collector->writer);
    child_wait(collector->reader);
    return capture_text(collector->text);
}

/* Why no loop of this command can be vectorised; NULL if some may be. */
static const char *vectoriser_off(const struct command *command, enum family family)
{
    const char *off = NULL, *level = "-O0";
    /* flang vectorises at every level of optimisation. */
    bool is_asked = family == FAMILY_LLVM && command_has(command, LANGUAGE_FORTRAN);
    FOR_EACH (argument, command->arguments) {
        const char *word = argument->word;
        if (is_listed(word, "-fno-tree-vectorize -fno-tree-loop-vectorize -fno-vectorize"))
            off = word;
        if (is_listed(word, "-ftree-vectorize -ftree-loop-vectorize -fvectorize")) {
            off = NULL;
            is_asked = true;
        }
        level = starts_with(word, "-O") ? word : level;
    }
    if (!off && is_listed(level, is_asked ? "-O0" : "-O0 -O -O1 -Og"))
        off = level;
    return off ? format_text("vectorisation is turned off by %s", off) : NULL;
}

/* Of the objects and archives that a link names, and the archives in its -L directories. */
static noted_loops pending_notes(const struct command *command)
{
    noted_loops loops = {0};
    FOR_EACH (input, command->arguments) {
        if (input->traits & IS_INPUT) {
            if (!argument_is_source(input) && !strstr(basename(input->word), ".so"))
                read_pending_notes(&loops, input->word);
        } else if (starts_with(input->word, "-l")) {
            FOR_EACH (flag, command->arguments)
                if (starts_with(flag->word, "-L"))
                    read_pending_notes(&loops, format_text("%s/lib%s.a", flag_value(flag, "-L"),
                                                           flag_value(input, "-l")));
        }
    }
    return loops;
}

/* If this fails, the output stays as it is, and `prof loops` says what it lacks. */
static void add_section(const char *output, const char *section, const char *records)
{
    if (!is_regular_file(output) || !resolve_program("objcopy"))
        return;
    word_list words = {0};
    WORDS_ADD(&words, "objcopy", "--add-section", format_text("%s=%s", section, records), "--",
              output);
    child_output(&words, NULL);
}

static void add_to_outputs(const struct command *command, const char *records, bool is_pending)
{
    if (!command->stop_flag) {
        add_section(command->output ? command->output : "a.out", LOOP_NOTES_LINKED_SECTION,
                    records);
        return;
    }
    FOR_EACH (source, command->arguments)
        if (argument_is_source(source))
            add_section(command->output ? command->output
                                        : base_name_with_suffix(source->word, ".o"),
                        is_pending ? LOOP_NOTES_PENDING_SECTION : LOOP_NOTES_SECTION, records);
}

static bool can_hold_records(const struct command *command)
{
    return !(command->traits & MAKES_NO_CODE) && !command->lacks_value && !command->options.off &&
           (!command->stop_flag || !strcmp(command->stop_flag, "-c"));
}

static bool leaves_code_to_the_link(const struct command *command)
{
    const struct argument *on = command_flag_starting(command, "-flto"),
                          *off = command_flag(command, "-fno-lto");
    return command->stop_flag && on && (!off || off < on);
}

/* A compiler writes its remarks to one place, and the user's choice of it comes first. */
static bool asks_for_remarks(const struct command *command)
{
    return command_flag_starting(command, "-fopt-info") ||
           command_flag_starting(command, "-fsave-optimization-record") ||
           command_flag_starting(command, "-foptimization-record");
}

static int link_and_return(const struct command *command)
{
    word_list words = plain_words(command);
    return child_run(&words, (struct streams){0});
}

int build_with_loop_records(const struct command *command)
{
    if (!can_hold_records(command))
        return build(command);
    noted_loops loops = command->stop_flag ? (noted_loops){0} : pending_notes(command);
    if (!command->source_count && !loops.count)
        return build(command);
    const char *notes = scratch_path("notes");
    setenv(LOOP_NOTES_VARIABLE, notes, 1);
    struct collector collector = {.path = scratch_path("remarks")};
    enum family family = asks_for_remarks(command) ? FAMILY_OTHER : family_of(command);
    if (family == FAMILY_LLVM && !start_collecting(&collector))
        family = FAMILY_OTHER;
    struct command asking = *command;
    if (family == FAMILY_GNU)
        WORDS_ADD(&asking.remark_flags,
                  format_text("-fopt-info-vec-optimized-missed-internals=%s", collector.path),
                  format_text("-fopt-info-loop-optimized=%s", collector.path));
    if (family == FAMILY_LLVM && command->source_count)
        WORDS_ADD(&asking.remark_flags,
                  "-foptimization-record-passes=loop-vectorize|slp-vectorizer",
                  format_text("-foptimization-record-file=%s", collector.path));

    int status = command->source_count ? build(&asking) : link_and_return(&asking);
    remark_list remarks = {0};
    if (family == FAMILY_GNU)
        remarks = read_gcc_remarks(read_file(collector.path, NULL));
    if (family == FAMILY_LLVM)
        remarks = read_llvm_remarks(finish_collecting(&collector));
    read_notes(&loops, read_file(notes, NULL),
               family == FAMILY_OTHER ? NULL : vectoriser_off(command, family));
    bool is_pending = leaves_code_to_the_link(command);
    apply_remarks(&loops, &remarks);
    if (!status && loops.count && write_records(notes, &loops, is_pending))
        add_to_outputs(command, notes, is_pending);
    return status;
}
