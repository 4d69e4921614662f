#include "analysis/loops/watched.h"

#include <math.h>
#include <string.h>

#include "analysis/views/source_lines.h"
#include "instrumentor/support/strings.h"

/* What a line's contested writes must come to, and as a part of all its writes. */
#define LEAST_CONTESTED 500
#define LEAST_CONTESTED_PART 0.05

struct reading {
    struct watched_run watched;
    struct index by_write;
    const char *source_file;
    source_lines source;
};

static uint64_t place_key(const char *file, uint32_t line, uint32_t depth)
{
    return hash_text(hash_number(hash_number(1, line), depth), file);
}

static struct code_line read_line(struct cursor *in)
{
    const char *file = cursor_text(in);
    return (struct code_line){file, (uint32_t)cursor_number(in)};
}

/* A hook knows its file by the name that the compiler was given, and a loop by its full path. */
static const char *text_at(struct reading *r, struct code_line place)
{
    const char *file = place.file;
    FOR_EACH (loop, r->watched.loops)
        file = !strcmp(basename(loop->file), basename(place.file)) ? loop->file : file;
    if (!r->source_file || strcmp(r->source_file, file) != 0) {
        source_lines_free(&r->source);
        r->source = is_source_changed(r->watched.run, file) ? (source_lines){0} : read_source(file);
        r->source_file = file;
    }
    return place.line && place.line <= r->source.count ? r->source.items[place.line - 1] : "";
}

static const char *before_brackets(const char *start, const char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    for (int depth = 0; end > start && (depth || strchr(")]", end[-1])); end--)
        depth += (strchr(")]", end[-1]) != NULL) - (strchr("([", end[-1]) != NULL);
    return end;
}

/* What the line's last assignment or increment is to, without its subscripts; or "". */
static const char *target_on(struct run *run, const char *text)
{
    const char *end = NULL;
    int depth = 0;
    for (const char *at = text; *at && !after_any(at, "// /*") && (*at != '!' || depth); at++) {
        bool assigns = *at == '=' && at > text && at[1] != '=' && !strchr("=<>!", at[-1]);
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (!depth && (assigns || (after_any(at, "++ --") && !end)))
            end = assigns && strchr("+-*/|&^", at[-1]) ? at - 1 : at;
    }
    end = end ? before_brackets(text, end) : text;
    const char *start = end;
    while (start > text && (is_name_character(start[-1]) || strchr(".%", start[-1]) ||
                            (start - text > 1 && starts_with(start - 2, "->"))))
        start -= start[-1] == '>' ? 2 : 1;
    start += strspn(start, ".%->");
    return start < end ? run_own(run, must(strndup(start, (size_t)(end - start)))) : "";
}

static bool has_word(const char *text, const char *word)
{
    for (; *text; text += name_length(text) ?: 1)
        if (name_length(text) == strlen(word) && !strncasecmp(text, word, strlen(word)))
            return true;
    return false;
}

/* Memory that the loop does not name is called what the line that writes it calls it. */
static const char *name_of_use(struct reading *r, const struct variable_use *use, bool is_guess)
{
    if ((*use->name && !is_guess) || !use->distance)
        return use->name;
    const char *text = text_at(r, use->kind == USE_ANTI ? use->to : use->from);
    const char *target =
        *use->name && has_word(text, use->name) ? "" : target_on(r->watched.run, text);
    return *target ? target : use->name;
}

static void add_use(struct watched_loop *loop, struct variable_use use)
{
    FOR_EACH (old, loop->uses) {
        if (old->kind != use.kind || old->operation != use.operation ||
            strcmp(old->name, use.name) != 0)
            continue;
        use.farthest = use.farthest > old->farthest ? use.farthest : old->farthest;
        if (use.distance < old->distance)
            *old = use;
        old->farthest = use.farthest;
        return;
    }
    APPEND(loop->uses, use);
}

static void add_planned_uses(struct watched_loop *loop, char *uses)
{
    for (char *text; (text = strsep(&uses, " ")) && strlen(text) > 2;) {
        char *to = strrchr(text, ':'), *from = to ? memrchr(text, ':', (size_t)(to - text)) : NULL;
        if (!from || text[1] < '0' || text[1] >= '0' + OPERATIONS)
            continue;
        *from = '\0';
        add_use(loop, (struct variable_use){(enum use_kind)text[0],
                                            (enum operation)(text[1] - '0'),
                                            text + 2,
                                            text[0] == USE_FLOW,
                                            text[0] == USE_FLOW,
                                            {loop->file, (uint32_t)strtoul(from + 1, NULL, 10)},
                                            {loop->file, (uint32_t)strtoul(to + 1, NULL, 10)}});
    }
}

/* runtime/probe/watch.h has the form of a plan. Loops that share a place are taken as one. */
static struct watched_loop *loop_of_plan(struct watched_run *watched, const char *plan)
{
    char *rest = run_own(watched->run, copy_text(plan)), *fields[6];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fields[i] = strsep(&rest, ",");
    if (!rest)
        return NULL;
    struct watched_loop new = {rest,
                               (uint32_t)strtoul(fields[0], NULL, 10),
                               (uint32_t)strtoul(fields[1], NULL, 10),
                               (uint32_t)strtoul(fields[2], NULL, 10),
                               (uint32_t)strtoul(fields[4], NULL, 10),
                               .shape = (enum loop_shape) * fields[3]};
    uint32_t at = index_add(&watched->by_place, place_key(new.file, new.line, new.depth),
                            watched->loops.count);
    struct watched_loop *loop =
        at == watched->loops.count ? APPEND(watched->loops, new) : &watched->loops.items[at];
    loop->shape = loop->shape == SHAPE_COUNTED ? new.shape : loop->shape;
    add_planned_uses(loop, fields[5]);
    return loop;
}

/* A block that the loop does not name is most often a member, as in mesh->x[i] or g%u(i). */
static const char *name_of_block(struct reading *r, struct code_line used)
{
    const char *text = text_at(r, used), *found = NULL;
    size_t length = 0;
    bool is_only = true;
    for (const char *at = text, *end; *at && !after_any(at, "// /*");
         at = end > at ? end : at + 1) {
        const char *first = end = at + name_length(at);
        for (const char *next; end > at && (next = after_any(end, "-> . %")) && name_length(next);)
            end = next + name_length(next);
        if (end == first || *end != (memchr(at, '%', (size_t)(end - at)) ? '(' : '['))
            continue;
        is_only &= !found || ((size_t)(end - at) == length && !strncmp(at, found, length));
        found = at;
        length = (size_t)(end - at);
    }
    return run_own(r->watched.run, found && is_only ? must(strndup(found, length))
                                                    : format_text("what %s:%u uses",
                                                                  basename(used.file), used.line));
}

static void read_array(struct reading *r, struct watched_loop *loop, struct cursor *in)
{
    const char *name = cursor_text(in);
    struct code_line used = read_line(in);
    if (!*name && used.line)
        name = name_of_block(r, used);
    struct array_use *array = NULL;
    FOR_EACH (old, loop->arrays)
        array = !strcmp(old->name, name) ? old : array;
    array = array ?: APPEND(loop->arrays, (struct array_use){.name = name});
    array->bytes_used += (double)cursor_number(in);
    array->bytes_touched += (double)cursor_number(in);
}

static void read_loop(struct reading *r, struct cursor *in)
{
    struct watched_loop *loop = loop_of_plan(&r->watched, cursor_text(in));
    if (!loop) {
        cursor_fail(in);
        return;
    }
    double *const sums[] = {&loop->entries, &loop->watched_entries, &loop->compared_entries,
                            &loop->trips,   &loop->whole_trips,     &loop->cut_trips,
                            &loop->accesses};
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        *sums[i] += (double)cursor_number(in);
    loop->line_sampling = fmax(loop->line_sampling, exp2((double)cursor_index(in, 64)));
    loop->is_incomplete |= cursor_number(in) != 0;
    for (size_t count = cursor_count(in); count && !in->failed; count--) {
        struct variable_use use = {.kind = (enum use_kind)cursor_index(in, 128)};
        use.operation = (enum operation)cursor_index(in, OPERATIONS);
        bool is_guess = cursor_number(in);
        use.distance = cursor_number(in);
        use.farthest = cursor_number(in);
        use.name = cursor_text(in);
        use.from = read_line(in);
        use.to = read_line(in);
        use.name = name_of_use(r, &use, is_guess);
        add_use(loop, use);
    }
    for (size_t count = cursor_number(in); count && !in->failed; count--)
        read_array(r, loop, in);
    loop->is_incomplete |= in->failed;
}

static void read_write(struct reading *r, struct cursor *in)
{
    struct code_line place = read_line(in);
    size_t count = r->watched.false_sharing.count;
    uint32_t at = index_add(&r->by_write, place_key(place.file, place.line, 0), count);
    if (at == count)
        APPEND(r->watched.false_sharing, (struct shared_write){.place = place});
    r->watched.false_sharing.items[at].writes += (double)cursor_number(in);
    r->watched.false_sharing.items[at].contested += (double)cursor_number(in);
}

/* What the source does with a scalar stands in for what the run has not shown. */
static void settle_doubts(struct watched_loop *loop)
{
    bool is_whole = loop->watched_entries == loop->entries && loop->whole_trips == loop->trips;
    for (size_t i = loop->uses.count; i--;) {
        struct variable_use *doubt = &loop->uses.items[i];
        if (doubt->kind != USE_DOUBTFUL)
            continue;
        bool is_shown = false;
        FOR_EACH (use, loop->uses)
            is_shown |= use->kind != USE_DOUBTFUL && !strcmp(use->name, doubt->name) &&
                        (use->kind != USE_REDUCTION || doubt->operation);
        if (!is_shown && doubt->operation)
            doubt->kind = USE_REDUCTION;
        else if (is_shown || is_whole || !loop->compared_entries)
            memmove(doubt, doubt + 1, (--loop->uses.count - i) * sizeof *doubt);
    }
}

static int by_contest(const void *left, const void *right)
{
    return COMPARE(((const struct shared_write *)right)->contested,
                   ((const struct shared_write *)left)->contested);
}

static int by_traffic(const void *left, const void *right)
{
    const struct array_use *a = left, *b = right;
    return COMPARE(b->bytes_touched, a->bytes_touched) ?: strcmp(a->name, b->name);
}

static void keep_contested_writes(struct reading *r)
{
    size_t kept = 0;
    FOR_EACH (write, r->watched.false_sharing) {
        if (write->contested < LEAST_CONTESTED ||
            write->contested < LEAST_CONTESTED_PART * write->writes)
            continue;
        write->target = target_on(r->watched.run, text_at(r, write->place));
        r->watched.false_sharing.items[kept++] = *write;
    }
    r->watched.false_sharing.count = kept;
    SORT(r->watched.false_sharing, by_contest);
}

bool is_watched_run(const struct run *run)
{
    FOR_EACH (process, run->processes)
        if (process_section(process, SECTION_DEPENDENCES, NULL))
            return true;
    return false;
}

struct watched_run watched_run_of(struct run *run)
{
    struct reading r = {.watched.run = run};
    if (!run)
        return r.watched;
    FOR_EACH (process, run->processes) {
        for (struct cursor in = process_content(process, SECTION_DEPENDENCES); cursor_left(&in);)
            read_loop(&r, &in);
        for (struct cursor in = process_content(process, SECTION_FALSE_SHARING); cursor_left(&in);)
            read_write(&r, &in);
    }
    FOR_EACH (loop, r.watched.loops) {
        SORT(loop->arrays, by_traffic);
        settle_doubts(loop);
    }
    keep_contested_writes(&r);
    source_lines_free(&r.source);
    index_free(&r.by_write);
    return r.watched;
}

void watched_run_free(struct watched_run *watched)
{
    FOR_EACH (loop, watched->loops) {
        free(loop->uses.items);
        free(loop->arrays.items);
    }
    free(watched->loops.items);
    free(watched->false_sharing.items);
    index_free(&watched->by_place);
}

const struct watched_loop *watched_loop_at(const struct watched_run *watched, const char *file,
                                           uint32_t line, uint32_t depth)
{
    uint32_t at = index_find(&watched->by_place, place_key(file, line, depth));
    return at == NONE ? NULL : &watched->loops.items[at];
}
