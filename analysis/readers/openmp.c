/* Reads the OpenMP section: gives constructs their places in the source, and closing barriers the
   waits that were still open. See doc/format/openmp.md. */
#include "analysis/analyses/threading.h"
#include "analysis/readers/open.h"
#include "analysis/symbols/symbols.h"

struct site {
    bool is_reported;       /* through OMPT */
    uint32_t region, outer; /* either may be NONE */
    uint64_t offset;
    struct code_module module;
};

struct place {
    const char *text;  /* "solve.c:12", or "solve #2" */
    const char *scope; /* the same without a number */
    const char *file;
    uint32_t line;
    bool lacks_line_in_table; /* the binary has lines, but none for this directive */
};

enum {
    LONGEST_CALL = 6 /* bytes of one instruction */
};

/* `site` holds the one before. False after the last. */
static bool read_site(struct cursor *in, const struct process *process, struct site *site)
{
    uint64_t region = cursor_number(in);
    if (!region)
        return false;
    uint64_t outer = cursor_number(in);
    site->region = process_region(process, region - 1);
    site->outer = outer ? process_region(process, outer - 1) : NONE;
    site->offset = cursor_number(in);
    const char *path = cursor_text(in), *build_id = cursor_text(in);
    if (*path || !site->module.path)
        site->module = (struct code_module){path, build_id};
    return !in->failed;
}

/* The sites of a run that have been placed. */
struct placing {
    struct run *run;
    LIST_OF(struct place) places;
    struct index by_address, by_region; /* positions in `places`; the latter by raw region */
    struct index by_scope;              /* positions in `counts` */
    LIST_OF(uint32_t) counts;           /* of the places numbered within each scope */
    struct index replacements;          /* from a raw region to the placed one */
};

static struct code_place code_at(struct run *run, const struct site *site, uint64_t back)
{
    return find_code(run, site->module, site->offset - back);
}

static struct code_frame innermost(struct code_place code)
{
    return code.frames[code.frame_count - 1];
}

/* The line is 0 unless it is the directive's own. gcc gives none to some of its calls, which then
   have that of whatever code precedes them. */
static struct code_frame directive_of(struct run *run, const struct site *site,
                                      enum construct construct)
{
    struct code_place code = code_at(run, site, 0);
    struct code_frame frame = innermost(code);
    if (site->is_reported)
        return frame;
    switch (construct) {
    case OMP_PARALLEL:
    case OMP_TASK:
        /* The address is where the outlined body starts. */
        frame = code.frames[0];
        if (frame.routine_line && *frame.routine_file)
            frame.file = frame.routine_file, frame.line = frame.routine_line;
        break;
    case OMP_BARRIER:
        if (site->offset > LONGEST_CALL &&
            frame.line == innermost(code_at(run, site, LONGEST_CALL)).line)
            frame.line = 0;
        break;
    case OMP_CRITICAL_WAIT:
    case OMP_LOCK_WAIT:
    case OMP_TASKWAIT:
        break;
    default:
        frame.line = 0;
    }
    return frame;
}

/* The routine, region or task that holds a site. Its scope is NULL if nothing is known. */
static struct place place_around(const struct placing *placing, const struct site *site,
                                 enum construct construct)
{
    struct run *run = placing->run;
    struct place place = {.file = ""};
    if (site->outer != NONE) {
        const struct region *outer = &run->regions.items[site->outer];
        uint32_t position = index_find(&placing->by_region, site->outer);
        place =
            position != NONE
                ? placing->places.items[position]
                : (struct place){.scope = outer->name, .file = outer->file, .line = outer->line};
    }
    /* A region may lie in a routine without a probe. clang's outlined bodies are named ".omp...".
     */
    struct code_place code = code_at(run, site, 0);
    const char *routine = innermost(code).routine;
    if (code.is_named && *routine != '.' &&
        (!place.scope || (construct == OMP_PARALLEL && strcmp(routine, place.scope) != 0)))
        place = (struct place){.scope = routine, .file = ""};
    return place;
}

/* By file and line, or else by a number within what holds it. */
static struct place find_place(struct placing *placing, const struct site *site,
                               enum construct construct)
{
    struct run *run = placing->run;
    struct code_frame directive = directive_of(run, site, construct);
    if (directive.line && *directive.file) {
        const char *text =
            run_own(run, format_text("%s:%u", basename(directive.file), directive.line));
        return (struct place){
            .text = text, .scope = text, .file = directive.file, .line = directive.line};
    }
    struct place place = place_around(placing, site, construct);
    place.lacks_line_in_table = innermost(code_at(run, site, 0)).line != 0;
    if (place.scope) {
        uint32_t at =
            index_add(&placing->by_scope, hash_text(hash_text(1, place.file), place.scope),
                      placing->counts.count);
        if (at == placing->counts.count)
            APPEND(placing->counts, 0);
        place.text = run_own(run, format_text("%s #%u", place.scope, ++placing->counts.items[at]));
    }
    return place;
}

static void place_site(struct placing *placing, const struct site *site)
{
    struct run *run = placing->run;
    if (index_find(&placing->by_region, site->region) != NONE)
        return;
    enum construct construct = construct_of(&run->regions.items[site->region]);
    if (construct == NO_CONSTRUCT)
        return;
    uint64_t address = hash_number(hash_text(1, site->module.path), site->offset);
    uint32_t position = index_add(&placing->by_address, address, placing->places.count);
    if (position == placing->places.count)
        APPEND(placing->places, find_place(placing, site, construct));
    index_add(&placing->by_region, site->region, position);
    const struct place *place = &placing->places.items[position];
    if (!place->scope)
        return;
    /* gcc ends a static loop or a single with the same call as an explicit barrier. */
    if (construct == OMP_BARRIER && !site->is_reported && place->lacks_line_in_table)
        construct = OMP_IMPLICIT_BARRIER;
    char *name =
        format_text("%s" CONSTRUCT_PLACE_MARK "%s", construct_label(construct), place->text);
    struct region region = {.kind = construct_kind(construct),
                            .name = run_own(run, name),
                            .file = place->file,
                            .line = place->line,
                            .last_line = place->line};
    index_add(&placing->replacements, site->region, run_add_region(run, region));
}

/* A worker's wait at a closing barrier, which its record still has as idle time. */
struct rest {
    uint64_t thread;        /* a thread_key */
    uint64_t idle, barrier; /* nodes */
    double time;
};

struct rests {
    LIST_OF(struct rest) all;
    struct index first_of_thread;
};

static const char rests_key;

static void read_rests(struct rests *rests, struct cursor *in, const struct run *run,
                       const struct process *process)
{
    while (cursor_left(in)) {
        struct rest rest = {.thread = thread_key(run, process, read_thread_number(in, process))};
        rest.idle = cursor_number(in);
        rest.barrier = cursor_number(in);
        rest.time = read_seconds(in);
        if (!in->failed)
            APPEND(rests->all, rest);
    }
}

static int by_thread(const void *left, const void *right)
{
    return COMPARE(((const struct rest *)left)->thread, ((const struct rest *)right)->thread);
}

static void attach_rests(struct run *run, struct rests *rests)
{
    SORT(rests->all, by_thread);
    for (size_t i = 0; i < rests->all.count; i++)
        index_add(&rests->first_of_thread, rests->all.items[i].thread, i);
    run_own(run, rests->all.items);
    run_own(run, rests->first_of_thread.slots);
    run_attach(run, &rests_key, rests);
}

/* Copies of a construct that the compiler made share a line, and so become one region. */
static void read_sections(struct run *run)
{
    struct placing placing = {.run = run};
    struct rests *rests = run_own(run, NEW_ARRAY(struct rests, 1));
    FOR_EACH (process, run->processes) {
        const struct section *section = process_section(process, SECTION_OPENMP, NULL);
        if (!section)
            continue;
        struct cursor in = section->content;
        for (struct site site = {.is_reported = cursor_number(&in)};
             read_site(&in, process, &site);)
            if (site.region != NONE)
                place_site(&placing, &site);
        read_rests(rests, &in, run, process);
    }
    attach_rests(run, rests);
    run_replace_regions(run, &placing.replacements);
    save_code_names(run);
    index_free(&placing.by_address);
    index_free(&placing.by_region);
    index_free(&placing.by_scope);
    index_free(&placing.replacements);
    free(placing.places.items);
    free(placing.counts.items);
}

static void finish_barriers(struct run *run, const struct thread *thread, struct profile *profile)
{
    const struct rests *rests = run_attachment(run, &rests_key);
    if (!rests)
        return;
    uint64_t key = thread_key(run, thread->process, thread->number);
    for (size_t i = index_find(&rests->first_of_thread, key);
         i < rests->all.count && rests->all.items[i].thread == key; i++) {
        const struct rest *rest = &rests->all.items[i];
        if (rest->idle >= profile->nodes.count || rest->barrier >= profile->nodes.count)
            continue;
        double *from = &node_amounts(profile, rest->idle)->exclusive;
        double time = rest->time < *from ? rest->time : *from;
        *from -= time;
        node_amounts(profile, rest->barrier)->exclusive += time;
    }
}

static const struct model_extension openmp_extension = {.run_opened = read_sections,
                                                        .thread_decoded = finish_barriers};
REGISTER(model_extension, openmp_extension);
