#include "wrappers/loops/notes.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "instrumentor/notes_file.h"

/* The link finds pending records by this first line, also in an archive. */
#define LOOP_NOTES_PENDING_MARK "These loops await link-time optimisation by prof.\n"

/* The loops by file and first line, outer ones first, and then in the order of the notes. */
struct place {
    struct noted_loop *loop;
    const struct place *longer; /* the last before it, in its file, that ends later */
};
typedef LIST_OF(struct place) place_list;

/* A pending record has had the compile's verdict added to its note. */
void read_notes(noted_loops *loops, char *text, const char *off)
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

void read_pending_notes(noted_loops *loops, const char *path)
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

static int compare_lines(const struct noted_loop *a, const struct noted_loop *b)
{
    int order = strcmp(a->file, b->file) ?: COMPARE(a->line, b->line);
    return order ? order : COMPARE(b->last_line, a->last_line);
}

static int by_place(const void *left, const void *right)
{
    const struct noted_loop *a = ((const struct place *)left)->loop,
                            *b = ((const struct place *)right)->loop;
    return compare_lines(a, b) ?: COMPARE(a, b);
}

/* The innermost loop that reaches `line`, of this one and those before it. */
static const struct place *reaching(const struct place *place, const char *file, unsigned line)
{
    if (strcmp(place->loop->file, file) != 0)
        return NULL;
    while (place && place->loop->last_line < line)
        place = place->longer;
    return place;
}

static place_list place_loops(const noted_loops *loops)
{
    place_list places = {must(calloc(loops->count, sizeof(struct place))), .count = loops->count};
    for (size_t i = 0; i < loops->count; i++)
        places.items[i].loop = &loops->items[i];
    qsort(places.items, places.count, sizeof *places.items, by_place);
    for (struct place *at = places.items + 1; at < places.items + places.count; at++)
        at->longer = reaching(at - 1, at->loop->file, at->loop->last_line + 1);
    return places;
}

/* Of loops that share a line, the innermost is meant. */
static struct noted_loop *loop_at(const place_list *places, const struct remark *remark)
{
    struct noted_loop wanted = {.file = remark->file, .line = remark->line};
    size_t begun =
        COUNT_WHILE(i, places->count, compare_lines(places->items[i].loop, &wanted) <= 0);
    const struct place *place =
        begun ? reaching(&places->items[begun - 1], remark->file, remark->line) : NULL;
    return place ? place->loop : NULL;
}

/* A loop may be compiled several times, as when it is inlined. Its widest version counts, or else
   the last reason, since the loops around it are tried first. */
static bool says_more(const struct remark *remark, const struct remark *old)
{
    if (!old->file)
        return true;
    return remark->reason
               ? old->reason && !old->is_replaced && *remark->reason
               : remark->bits + remark->lanes > (old->reason ? 0 : old->bits + old->lanes);
}

/* An innermost loop of which the vectoriser says nothing has been unrolled. If it is all the work
   of the loop around it, and its statements were put into vectors, it counts as vectorised. */
static bool is_unrolled(const noted_loops *loops, const struct noted_loop *loop)
{
    const struct noted_loop *outer = loop->depth ? loop - 1 : NULL;
    bool has_inner = loop + 1 < loops->items + loops->count && loop[1].depth > loop->depth;
    return !loop->remark.file && !loop->off && !has_inner &&
           (!outer || (outer->depth < loop->depth && *outer->accesses != NOTE_OF_ACCESS));
}

void apply_remarks(noted_loops *loops, const remark_list *remarks)
{
    if (!loops->count)
        return;
    place_list places = place_loops(loops);
    struct noted_loop *loop;
    FOR_EACH (remark, *remarks)
        if (!remark->is_of_statements && (loop = loop_at(&places, remark)) &&
            says_more(remark, &loop->remark))
            loop->remark = *remark;
    FOR_EACH (remark, *remarks)
        if (remark->is_of_statements && (loop = loop_at(&places, remark)) &&
            is_unrolled(loops, loop))
            loop->remark = *remark;
    /* Loops with the same lines cannot be told apart, and the last has taken their remarks. */
    for (const struct place *at = places.items + places.count - 1; at > places.items; at--)
        if (!compare_lines(at[-1].loop, at->loop))
            at[-1].loop->remark = at->loop->remark;
    free(places.items);
}

/* Where the compiler blames control flow, the note says which branch that is. */
static const char *with_branch(const char *reason, const char *notes)
{
    const char *branch =
        *notes == NOTE_OF_BRANCH ? notes : strstr(notes, (char[]){'\n', NOTE_OF_BRANCH, '\0'});
    bool blames_branch = strstr(reason, "control flow") || strstr(reason, "multiple exits") ||
                         strstr(reason, "switch statement");
    bool blames_exit =
        strstr(reason, "number of loop iterations") || strstr(reason, "number of iterations");
    char *rest = NULL;
    unsigned long line = branch ? strtoul(strchr(branch, '\t'), &rest, 10) : 0;
    bool exits = rest && strtoul(rest, &rest, 10);
    if (!blames_branch && !(blames_exit && exits))
        return reason;
    return rest ? format_text("%s (the %s at line %lu: %.*s)", reason, exits ? "exit" : "branch",
                              line, (int)strcspn(rest + 1, "\n"), rest + 1)
                : format_text("%s (a branch in what it calls, or a check that the compiler adds, "
                              "as it does to sqrt without -fno-math-errno)",
                              reason);
}

bool write_records(const char *path, const noted_loops *loops, bool is_pending)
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
        reason = with_branch(reason, loop->accesses);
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
