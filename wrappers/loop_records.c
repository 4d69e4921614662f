/* The instrumentors describe the loops, and the compiler writes its vectoriser's remarks to a file,
   so the user sees no new messages. The two are joined in a section of the output, which the linker
   carries along; each binary thus has the records of its own build. */
#include "wrappers/loop_records.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/format/loop_notes.h"
#include "wrappers/build.h"
#include "wrappers/child.h"
#include "wrappers/installation.h"
#include "wrappers/loop_remarks.h"
#include "wrappers/scratch.h"

enum family {
    FAMILY_OTHER,
    FAMILY_GNU,
    FAMILY_LLVM
};

struct noted_loop {
    const char *note, *accesses, *file;
    unsigned line, last_line;
    struct remark remark; /* its file is NULL if there was none */
};
typedef LIST_OF(struct noted_loop) noted_loops;

/* gcc appends to a file. LLVM would empty one for each source, so it gets a named pipe. */
struct collector {
    const char *path;
    int writer, text;
    pid_t reader;
};

static enum family family_of(const struct command *command)
{
    word_list words = {0};
    words_add_all(&words, &command->compiler);
    words_add(&words, "--version");
    int answer = capture_new();
    child_run(&words, (struct streams){.out = answer, .errors = answer});
    const char *text = capture_text(answer);
    close(answer);
    return strstr(text, "lang version") || strstr(text, "lang-new version") ? FAMILY_LLVM
           : strstr(text, "Free Software Foundation")                       ? FAMILY_GNU
                                                                            : FAMILY_OTHER;
}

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
static const char *vectoriser_off(const struct command *command)
{
    const char *off = NULL, *level = "-O0";
    bool is_asked = false;
    FOR_EACH (argument, command->arguments) {
        const char *word = argument->word;
        if (is_one_of(word, strlen(word),
                      "-fno-tree-vectorize -fno-tree-loop-vectorize -fno-vectorize"))
            off = word;
        if (is_one_of(word, strlen(word), "-ftree-vectorize -ftree-loop-vectorize -fvectorize")) {
            off = NULL;
            is_asked = true;
        }
        level = starts_with(word, "-O") ? word : level;
    }
    if (!off && is_one_of(level, strlen(level), is_asked ? "-O0" : "-O0 -O -O1 -Og"))
        off = level;
    return off ? format_text("vectorisation is turned off by %s", off) : NULL;
}

static noted_loops read_notes(char *text)
{
    noted_loops loops = {0};
    while (text && *text == NOTE_OF_LOOP) {
        char *next = strstr(text, (char[]){'\n', NOTE_OF_LOOP, '\0'});
        if (next)
            *next++ = '\0';
        struct noted_loop loop = {.note = strsep(&text, "\n")};
        char *end;
        loop.accesses = text ? text : "";
        loop.line = (unsigned)strtoul(loop.note + 1, &end, 10);
        loop.last_line = (unsigned)strtoul(end, NULL, 10);
        loop.file = basename(strrchr(loop.note, '\t') + 1);
        APPEND(loops, loop);
        text = next;
    }
    return loops;
}

/* Inner loops come later. Of loops that share a line, the innermost is meant. */
static const struct noted_loop *loop_at(const noted_loops *loops, const struct remark *remark)
{
    const struct noted_loop *found = NULL;
    FOR_EACH (loop, *loops)
        if (loop->line <= remark->line && remark->line <= loop->last_line &&
            (!found || loop->line >= found->line) && !strcmp(loop->file, remark->file))
            found = loop;
    return found;
}

/* A loop may be compiled several times, as when it is inlined. Its widest version counts, or else
   the last reason, since the loops around it are tried first. */
static void apply_remark(noted_loops *loops, const struct remark *remark)
{
    const struct noted_loop *meant = loop_at(loops, remark);
    FOR_EACH (loop, *loops) {
        if (!meant || loop->line != meant->line || loop->last_line != meant->last_line ||
            strcmp(loop->file, meant->file) != 0)
            continue;
        const struct remark *old = &loop->remark;
        if (remark->reason
                ? !old->file || (old->reason && *remark->reason)
                : remark->bits + remark->lanes > (old->reason ? 0 : old->bits + old->lanes))
            loop->remark = *remark;
    }
}

static bool write_records(const char *path, const noted_loops *loops, const char *off)
{
    FILE *out = fopen(path, "w");
    if (!out)
        return false;
    FOR_EACH (loop, *loops) {
        const struct remark *remark = &loop->remark;
        bool is_vectorised = remark->file && !remark->reason;
        const char *reason = is_vectorised ? "" : off ? off : remark->reason ? remark->reason : "";
        fprintf(out, "%s\t%c\t%u\t%u\t%.*s\n%s\n", loop->note,
                is_vectorised         ? VERDICT_VECTORISED
                : remark->file || off ? VERDICT_SCALAR
                                      : VERDICT_NONE,
                remark->bits, is_vectorised ? remark->lanes : 0, (int)strcspn(reason, "\t\n"),
                reason, loop->accesses);
    }
    return !fclose(out);
}

/* If this fails, the output stays as it is, and `prof loops` says what it lacks. */
static void add_section(const char *output, const char *section, const char *records)
{
    struct stat status;
    if (stat(output, &status) || !S_ISREG(status.st_mode) || !resolve_program("objcopy"))
        return;
    word_list words = {0};
    WORDS_ADD(&words, "objcopy", "--add-section", format_text("%s=%s", section, records), "--",
              output);
    int discard = capture_new();
    child_run(&words, (struct streams){.out = discard, .errors = discard});
    close(discard);
}

static void add_to_outputs(const struct command *command, const char *records)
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
                        LOOP_NOTES_SECTION, records);
}

static bool can_hold_records(const struct command *command)
{
    if (!command->source_count || (command->traits & MAKES_NO_CODE) || command->options.off)
        return false;
    return !command->stop_flag ||
           (!strcmp(command->stop_flag, "-c") && !command_flag_starting(command, "-flto"));
}

/* A compiler writes its remarks to one place, and the user's choice of it comes first. */
static bool asks_for_remarks(const struct command *command)
{
    return command_flag_starting(command, "-fopt-info") ||
           command_flag_starting(command, "-fsave-optimization-record") ||
           command_flag_starting(command, "-foptimization-record");
}

int build_with_loop_records(struct command *command)
{
    if (!can_hold_records(command))
        return build(command);
    const char *notes = scratch_path("notes");
    setenv(LOOP_NOTES_VARIABLE, notes, 1);
    struct collector collector = {.path = scratch_path("remarks")};
    enum family family = asks_for_remarks(command) ? FAMILY_OTHER : family_of(command);
    if (family == FAMILY_LLVM && !start_collecting(&collector))
        family = FAMILY_OTHER;
    if (family == FAMILY_GNU)
        words_add(&command->rewritten_flags,
                  format_text("-fopt-info-vec-optimized-missed-internals=%s", collector.path));
    if (family == FAMILY_LLVM)
        WORDS_ADD(&command->rewritten_flags, "-foptimization-record-passes=loop-vectorize",
                  format_text("-foptimization-record-file=%s", collector.path));

    int status = build(command);
    remark_list remarks = {0};
    if (family == FAMILY_GNU)
        remarks = read_gcc_remarks(read_file(collector.path, NULL));
    if (family == FAMILY_LLVM)
        remarks = read_llvm_remarks(finish_collecting(&collector));
    noted_loops loops = read_notes(read_file(notes, NULL));
    FOR_EACH (remark, remarks)
        apply_remark(&loops, remark);
    const char *off = family == FAMILY_OTHER ? NULL : vectoriser_off(command);
    if (!status && loops.count && write_records(notes, &loops, off))
        add_to_outputs(command, notes);
    return status;
}
