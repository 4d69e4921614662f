/* Reads the OpenMP section: gives constructs their places in the source, and closing barriers the
   waits that were still open. See doc/format/openmp.md. */
#include "analysis/analyses/threading.h"
#include "analysis/readers/open.h"
#include "analysis/symbols/symbols.h"

struct site {
    uint32_t region, routine; /* either may be NONE */
    uint64_t offset;
    struct code_module module;
};

/* `site` holds the one before. False after the last. */
static bool read_site(struct cursor *in, const struct process *process, struct site *site)
{
    uint64_t region = cursor_number(in);
    if (!region)
        return false;
    uint64_t routine = cursor_number(in);
    site->region = process_region(process, region - 1);
    site->routine = routine ? process_region(process, routine - 1) : NONE;
    site->offset = cursor_number(in);
    const char *path = cursor_text(in), *build_id = cursor_text(in);
    if (*path || !site->module.path)
        site->module = (struct code_module){path, build_id};
    return !in->failed;
}

/* By file and line if they are known; else by the routine, and the offset to tell sites apart. */
static uint32_t placed_region(struct run *run, const struct site *site)
{
    struct region region = run->regions.items[site->region];
    enum construct construct = construct_of(&region);
    if (construct == NO_CONSTRUCT)
        return site->region;
    struct code_place place = find_code(run, site->module, site->offset);
    const struct code_frame *frame = &place.frames[place.frame_count - 1];
    const struct region *probed = site->routine == NONE ? NULL : &run->regions.items[site->routine];
    const char *label = construct_label(construct);
    char *name;
    if (frame->line && *frame->file) {
        name = format_text("%s" CONSTRUCT_PLACE_MARK "%s:%u", label, basename(frame->file),
                           frame->line);
        region.file = frame->file;
        region.line = region.last_line = frame->line;
    } else if (place.is_named || probed) {
        const char *routine = place.is_named ? frame->routine : probed->name;
        name = format_text("%s" CONSTRUCT_PLACE_MARK "%s [0x%llx]", label, routine,
                           (unsigned long long)site->offset);
        if (probed && !strcmp(routine, probed->name)) {
            region.file = probed->file;
            region.line = probed->line;
            region.last_line = probed->last_line;
        }
    } else {
        return site->region;
    }
    region.name = run_own(run, name);
    return run_add_region(run, region);
}

static void renumber(const struct glossary *glossary, const struct index *placed)
{
    FOR_EACH (region, glossary->regions) {
        uint32_t replacement = index_find(placed, *region);
        if (replacement != NONE)
            *region = replacement;
    }
}

/* Copies of a construct that the compiler made share a line, and so become one region. */
static void place_constructs(struct run *run)
{
    struct index placed = {0};
    FOR_EACH (process, run->processes) {
        const struct section *section = process_section(process, SECTION_OPENMP, NULL);
        if (!section)
            continue;
        struct cursor in = section->content;
        for (struct site site = {0}; read_site(&in, process, &site);)
            if (site.region != NONE && index_find(&placed, site.region) == NONE)
                index_add(&placed, site.region, placed_region(run, &site));
    }
    const struct glossary *shared = NULL;
    FOR_EACH (process, run->processes) {
        if (!placed.count)
            break;
        renumber(&process->own, &placed);
        if (process->shared && process->shared != shared)
            renumber(shared = process->shared, &placed);
    }
    index_free(&placed);
}

static void finish_barriers(struct run *run, const struct thread *thread, struct profile *profile)
{
    const struct section *section = process_section(thread->process, SECTION_OPENMP, NULL);
    if (!section || !run->metrics.count)
        return;
    struct cursor in = section->content;
    for (struct site site = {0}; read_site(&in, thread->process, &site);)
        continue;
    while (cursor_left(&in)) {
        uint64_t number = cursor_number(&in), idle = cursor_number(&in);
        uint64_t barrier = cursor_number(&in);
        double time = (double)cursor_number(&in) / 1e9;
        if (in.failed || number != thread->number || idle >= profile->nodes.count ||
            barrier >= profile->nodes.count)
            continue;
        double *from = &node_amounts(profile, idle)->exclusive;
        time = time < *from ? time : *from;
        *from -= time;
        node_amounts(profile, barrier)->exclusive += time;
    }
}

static const struct model_extension openmp_extension = {.run_opened = place_constructs,
                                                        .thread_decoded = finish_barriers};
REGISTER(model_extension, openmp_extension);
