#include "analysis/loops/notes.h"

#include <math.h>
#include <string.h>

#include "analysis/symbols/binary.h"
#include "analysis/symbols/run_binaries.h"

static const char *next_field(char **line)
{
    const char *field = strsep(line, "\t");
    return field ? field : "";
}

static uint32_t next_number(char **line)
{
    return (uint32_t)strtoul(next_field(line), NULL, 10);
}

static uint64_t place_key(const char *file, uint32_t line)
{
    return hash_text(hash_number(1, line), file);
}

static void add_loop(struct loop_notes *notes, char *line)
{
    struct source_loop loop = {.line = next_number(&line), .sampled_share = NAN};
    loop.last_line = next_number(&line);
    loop.depth = next_number(&line);
    loop.file = next_field(&line);
    char verdict = *next_field(&line);
    loop.verdict =
        verdict == VERDICT_SCALAR || verdict == VERDICT_VECTORISED ? verdict : VERDICT_NONE;
    loop.bits = next_number(&line);
    loop.lanes = next_number(&line);
    loop.reason = next_field(&line);
    if (!loop.depth)
        index_add(&notes->nest_by_place, place_key(loop.file, loop.line), notes->loops.count);
    APPEND(notes->loops, loop);
}

static void add_access(struct source_loop *loop, char *line)
{
    uint32_t pattern = next_number(&line);
    struct access access = {next_field(&line),
                            pattern < ACCESS_PATTERNS ? pattern : ACCESS_UNKNOWN};
    FOR_EACH (known, loop->accesses)
        if (known->pattern == access.pattern && !strcmp(known->text, access.text))
            return;
    APPEND(loop->accesses, access);
}

void loop_notes_add(struct loop_notes *notes, char *text)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        char kind = *next_field(&line);
        if (kind == NOTE_OF_LOOP)
            add_loop(notes, line);
        else if (kind == NOTE_OF_ACCESS && notes->loops.count)
            add_access(&notes->loops.items[notes->loops.count - 1], line);
    }
}

static void add_binary(struct loop_notes *notes, struct run *run, const char *path, bool is_program)
{
    static const char *const sections[] = {LOOP_NOTES_SECTION, LOOP_NOTES_LINKED_SECTION};
    const char *reason;
    struct binary *binary = binary_of_run(run, (struct code_module){path, ""}, &reason);
    if (!binary && is_program)
        notes->problem = run_own(run, format_text("%s %s", path, reason));
    for (size_t i = 0; binary && i < COUNT_OF(sections); i++) {
        struct cursor bytes = binary_section(binary, sections[i]);
        if (cursor_left(&bytes))
            loop_notes_add(
                notes, run_own(run, must(strndup((const char *)bytes.next, cursor_left(&bytes)))));
    }
}

struct loop_notes loop_notes_of(struct run *run)
{
    struct loop_notes notes = {0};
    run_binary_list binaries = run_binaries(run);
    FOR_EACH (binary, binaries)
        add_binary(&notes, run, binary->path, binary->is_program);
    free(binaries.items);
    return notes;
}

const struct source_loop *loop_notes_find(const struct loop_notes *notes, const struct region *loop,
                                          size_t *count)
{
    uint32_t first = index_find(&notes->nest_by_place, place_key(loop->file, loop->line));
    *count = first != NONE;
    if (first == NONE)
        return NULL;
    while (first + *count < notes->loops.count && notes->loops.items[first + *count].depth)
        ++*count;
    return &notes->loops.items[first];
}

void loop_notes_free(struct loop_notes *notes)
{
    FOR_EACH (loop, notes->loops)
        free(loop->accesses.items);
    free(notes->loops.items);
    index_free(&notes->nest_by_place);
}

const char *access_pattern_name(enum access_pattern pattern)
{
    static const char *const names[] = {"invariant", "unit stride", "constant stride",
                                        "unknown",   "indirect",    "none"};
    return names[pattern];
}
