/* The instrumentors describe the loops, and the compiler writes its vectoriser's remarks to a file,
   so the user sees no new messages. The two are joined in a section of the output, which the linker
   carries along; each binary thus has the records of its own build. */
#include "wrappers/loop_records.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "instrumentor/strides.h"
#include "wrappers/build.h"
#include "wrappers/child.h"
#include "wrappers/installation.h"
#include "wrappers/loop_remarks.h"
#include "wrappers/scratch.h"

/* In an object for link-time optimisation, whose loops are vectorised by the link. The link finds
   it by its first line, also in an archive. */
#define LOOP_NOTES_PENDING_SECTION ".prof_loops_pending"
#define LOOP_NOTES_PENDING_MARK "These loops await link-time optimisation by prof.\n"

enum family {
    FAMILY_OTHER,
    FAMILY_GNU,
    FAMILY_LLVM
};

struct noted_loop {
    const char *note, *accesses, *file;
    const char *off; /* why its compile could vectorise nothing; or NULL */
    unsigned line, last_line, depth;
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
static const char *vectoriser_off(const struct command *command, enum family family)
{
    const char *off = NULL, *level = "-O0";
    /* flang vectorises at every level of optimisation. */
    bool is_asked = family == FAMILY_LLVM && command_has(command, LANGUAGE_FORTRAN);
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

/* A pending record has had the compile's verdict added to its note. */
static void read_notes(noted_loops *loops, char *text, const char *off)
{
    while (text && *text == NOTE_OF_LOOP) {
        char *next = strstr(text, (char[]){'\n', NOTE_OF_LOOP, '\0'});
        if (next)
            *next++ = '\0';
        char *note = strsep(&text, "\n"), *file = note, *end;
        for (int field = 0; field < 4 && file; field++)
            file = strchr(file + 1, '\t');
        if (!file)
            return;
        char *verdict = strchr(file + 1, '\t');
        struct noted_loop loop = {note, text ? text : "", .off = off};
        if (verdict) {
            loop.off = verdict[1] == VERDICT_SCALAR ? strrchr(verdict, '\t') + 1 : NULL;
            *verdict = '\0';
        }
        loop.line = (unsigned)strtoul(note + 1, &end, 10);
        loop.last_line = (unsigned)strtoul(end, &end, 10);
        loop.depth = loops->count ? (unsigned)strtoul(end, NULL, 10) : 0;
        loop.file = basename(file + 1);
        APPEND(*loops, loop);
        text = next;
    }
}

static void read_pending_notes(noted_loops *loops, const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    size_t size = !fstat(file, &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0), *at = bytes;
    close(file);
    if (bytes == MAP_FAILED)
        return;
    size_t mark = strlen(LOOP_NOTES_PENDING_MARK);
    while ((at = memmem(at, size - (size_t)(at - bytes), LOOP_NOTES_PENDING_MARK, mark))) {
        at += mark;
        read_notes(loops, must(strndup(at, size - (size_t)(at - bytes))), NULL);
    }
    munmap(bytes, size);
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
                    read_pending_notes(&loops, format_text("%s/lib%s.a", short_flag_value(flag),
                                                           short_flag_value(input)));
        }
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
        if (remark->reason ? !old->file || (old->reason && !old->is_replaced && *remark->reason)
                           : !old->file || remark->bits + remark->lanes >
                                               (old->reason ? 0 : old->bits + old->lanes))
            loop->remark = *remark;
    }
}

/* An innermost loop of which the vectoriser says nothing has been unrolled. If it is all the work
   of the loop around it, and its statements were put into vectors, it counts as vectorised. */
static void apply_to_unrolled(noted_loops *loops, const struct remark *remark)
{
    struct noted_loop *loop = (struct noted_loop *)loop_at(loops, remark);
    if (!loop || loop->remark.file || loop->off)
        return;
    const struct noted_loop *outer = loop->depth ? loop - 1 : NULL;
    bool has_inner = loop + 1 < loops->items + loops->count && loop[1].depth > loop->depth;
    if (!has_inner && (!outer || (outer->depth < loop->depth && !*outer->accesses)))
        apply_remark(loops, remark);
}

static bool write_records(const char *path, const noted_loops *loops, bool is_pending)
{
    FILE *out = fopen(path, "w");
    if (!out)
        return false;
    fputs(is_pending ? LOOP_NOTES_PENDING_MARK : "", out);
    FOR_EACH (loop, *loops) {
        const struct remark *remark = &loop->remark;
        const char *off = remark->is_replaced ? NULL : loop->off;
        bool is_vectorised = remark->file && !remark->reason;
        const char *reason = is_vectorised ? "" : off ? off : remark->reason ? remark->reason : "";
        fprintf(out, "%s\t%c\t%u\t%u\t%.*s\n%s\n", loop->note,
                is_vectorised                                   ? VERDICT_VECTORISED
                : (remark->file && !remark->is_replaced) || off ? VERDICT_SCALAR
                                                                : VERDICT_NONE,
                remark->bits, is_vectorised ? remark->lanes : 0, (int)strcspn(reason, "\t\n"),
                reason, loop->accesses);
    }
    if (is_pending)
        fputc('\0', out);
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

int build_with_loop_records(struct command *command)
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
    /* A link has no rewritten sources. */
    word_list *flags = command->source_count ? &command->rewritten_flags : &command->added_flags;
    if (family == FAMILY_GNU)
        WORDS_ADD(flags,
                  format_text("-fopt-info-vec-optimized-missed-internals=%s", collector.path),
                  format_text("-fopt-info-loop-optimized=%s", collector.path));
    if (family == FAMILY_LLVM)
        WORDS_ADD(&command->rewritten_flags,
                  "-foptimization-record-passes=loop-vectorize|slp-vectorizer",
                  format_text("-foptimization-record-file=%s", collector.path));

    int status = command->source_count ? build(command) : link_and_return(command);
    remark_list remarks = {0};
    if (family == FAMILY_GNU)
        remarks = read_gcc_remarks(read_file(collector.path, NULL));
    if (family == FAMILY_LLVM)
        remarks = read_llvm_remarks(finish_collecting(&collector));
    read_notes(&loops, read_file(notes, NULL),
               family == FAMILY_OTHER ? NULL : vectoriser_off(command, family));
    bool is_pending = leaves_code_to_the_link(command);
    FOR_EACH (remark, remarks)
        if (!remark->is_of_statements)
            apply_remark(&loops, remark);
    FOR_EACH (remark, remarks)
        if (remark->is_of_statements)
            apply_to_unrolled(&loops, remark);
    if (!status && loops.count && write_records(notes, &loops, is_pending))
        add_to_outputs(command, notes, is_pending);
    return status;
}
