#include "analysis/sampling/probed_routines.h"

#include "analysis/calls/patched.h"
#include "analysis/symbols/cxx_names.h"
#include "instrumentor/support/strings.h"

/* Compilers put a routine's line at its type, its name or its brace. */
enum {
    LINES_OF_HEADING = 2
};

uint64_t bare_name_key(const char *name)
{
    const char *start = name, *at = name;
    size_t length = 0;
    for (int depth = 0; *at && (depth || *at != '(' || at == start); at++) {
        if (!depth && at[0] == ':' && at[1] == ':') {
            start = ++at + 1;
            length = 0;
            continue;
        }
        depth += (strchr("<([{", *at) != NULL) - (depth && strchr(">)]}", *at));
        length += !depth && start + length == at;
    }
    uint64_t key = 1;
    while (length--)
        key = hash_number(key, (unsigned char)start[length]);
    return key;
}

bool is_same_routine(const struct run *run, uint32_t a, uint32_t b)
{
    if (a == b || b == NONE)
        return a == b;
    const struct region *one = &run->regions.items[a], *other = &run->regions.items[b];
    return one->line == other->line && one->line && one->kind == other->kind &&
           (strchr(one->name, '<') || strchr(other->name, '<')) &&
           !strcmp(one->file, other->file) &&
           bare_name_key(one->name) == bare_name_key(other->name);
}

/* The two may spell a file's directory differently. */
static uint64_t file_key(const char *path)
{
    return hash_text(1, basename(path));
}

/* Where there are no lines, a lambda is known only by the routine that it lies in. */
static uint64_t name_key(const char *name)
{
    const char *lambda = lambda_part(name);
    uint64_t key = lambda ? 2 : bare_name_key(name);
    for (; lambda && name < lambda; name++)
        key = hash_number(key, (unsigned char)*name);
    return key;
}

static void link_region(struct index *first, uint32_t *next, uint64_t key, uint32_t region)
{
    uint32_t head = index_add(first, key, region);
    next[region] = head == region ? NONE : next[head];
    if (head != region)
        next[head] = region;
}

struct probed_routines probed_routines_of(const struct run *run)
{
    struct probed_routines routines = {run, .next_in_file = NEW_ARRAY(uint32_t, run->regions.count),
                                       .next_of_name = NEW_ARRAY(uint32_t, run->regions.count)};
    for (uint32_t i = 0; i < run->regions.count; i++) {
        const struct region *region = &run->regions.items[i];
        if (patched_binary(run, i) || region->kind != KIND_ROUTINE)
            continue;
        if (region->line)
            link_region(&routines.first_by_file, routines.next_in_file, file_key(region->file), i);
        link_region(&routines.first_by_name, routines.next_of_name, name_key(region->name), i);
    }
    return routines;
}

void probed_routines_free(struct probed_routines *routines)
{
    index_free(&routines->first_by_file);
    index_free(&routines->first_by_name);
    free(routines->next_in_file);
    free(routines->next_of_name);
}

/* Of a routine whose lines hold the frame's. It may yet be one within it that has no probe. */
static int likeness(const struct region *region, const struct code_frame *frame)
{
    bool is_lambda = lambda_part(region->name) && is_call_operator(frame->routine) &&
                     !strchr(frame->routine, '@');
    bool has_name = is_lambda || bare_name_key(region->name) == bare_name_key(frame->routine);
    return 2 * has_name + (frame->routine_line == region->line) +
           (has_name && frame->routine_line == region->line);
}

static uint32_t find_by_place(const struct probed_routines *routines,
                              const struct code_frame *frame)
{
    bool is_declared = frame->routine_line && *frame->routine_file;
    uint32_t line = is_declared ? frame->routine_line : frame->line, best = NONE;
    int most = 0;
    const struct region *regions = routines->run->regions.items;
    for (uint32_t i = index_find(&routines->first_by_file,
                                 file_key(is_declared ? frame->routine_file : frame->file));
         i != NONE; i = routines->next_in_file[i]) {
        if (line + LINES_OF_HEADING < regions[i].line || line > regions[i].last_line)
            continue;
        int its = likeness(&regions[i], frame);
        bool is_nearer = best != NONE && regions[i].line <= line &&
                         (regions[best].line > line || regions[i].line > regions[best].line);
        if (its > most || (its && its == most && is_nearer)) {
            most = its;
            best = i;
        }
    }
    return best;
}

uint32_t find_probed_routine(const struct probed_routines *routines, const struct code_frame *frame)
{
    bool has_place = frame->line || frame->routine_line;
    uint32_t found = has_place ? find_by_place(routines, frame) : NONE;
    const struct region *regions = routines->run->regions.items;
    uint32_t first = index_find(&routines->first_by_name, name_key(frame->routine));
    bool is_only = true;
    for (uint32_t i = first; found == NONE && is_only && i != NONE; i = routines->next_of_name[i])
        is_only = is_same_routine(routines->run, first, i);
    for (uint32_t i = first; found == NONE && i != NONE; i = routines->next_of_name[i]) {
        bool is_named_alike = !strcmp(regions[i].name, frame->routine);
        if (has_place && regions[i].line ? is_only && is_named_alike && !frame->routine_line
                                         : is_only || is_named_alike)
            found = i;
    }
    return found;
}
