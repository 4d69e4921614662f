#include "analysis/waits/call_sites.h"

#include "analysis/symbols/symbols.h"
#include "runtime/format/sync_format.h"

static uint64_t section_key(const struct run *run, const struct process *process,
                            uint32_t thread_number, const char *tag)
{
    return hash_text(thread_key(run, process, thread_number), tag);
}

/* Found once for a run, since a process has several sections for each of its threads. */
static const struct index *index_sections(struct run *run)
{
    static const char key;
    const struct index *known = run_attachment(run, &key);
    if (known)
        return known;
    struct index *index = run_own(run, NEW_ARRAY(struct index, 1));
    FOR_EACH (process, run->processes) {
        FOR_EACH (section, process->own.sections) {
            struct cursor in = section->content;
            if (!strcmp(section->tag, SECTION_SYNCS) || !strcmp(section->tag, SECTION_CALL_SITES))
                index_add(index,
                          section_key(run, process, read_thread_number(&in, process), section->tag),
                          (size_t)(section - process->own.sections.items));
        }
    }
    run_own(run, index->slots);
    run_attach(run, &key, index);
    return index;
}

struct cursor thread_section(struct run *run, const struct process *process, const char *tag,
                             uint32_t thread_number)
{
    uint32_t at = index_find(index_sections(run), section_key(run, process, thread_number, tag));
    if (at >= process->own.sections.count)
        return (struct cursor){0};
    struct cursor in = process->own.sections.items[at].content;
    cursor_number(&in);
    return in;
}

void read_call_sites(site_list *sites, struct run *run, const struct process *process,
                     uint32_t thread_number)
{
    struct code_module module = {"", ""};
    sites->count = 0;
    for (struct cursor in = thread_section(run, process, SECTION_CALL_SITES, thread_number);
         cursor_left(&in);) {
        struct counted_site site = {.place.call = read_region(&in, process)};
        site.place.caller = read_region(&in, process);
        site.calls = (double)cursor_number(&in);
        site.seconds = read_seconds(&in);
        if ((site.place.offset = cursor_number(&in))) {
            const char *path = cursor_text(&in), *build_id = cursor_text(&in);
            site.place.module = module = *path ? (struct code_module){path, build_id} : module;
        }
        if (!in.failed)
            APPEND(*sites, site);
    }
}

uint64_t call_place_key(const struct call_place *place)
{
    uint64_t key =
        hash_number(hash_number(1, (uint64_t)place->call << 32 | place->caller), place->offset);
    return place->offset ? hash_text(key, place->module.path) : key;
}

struct region located_call(struct run *run, const struct call_place *place)
{
    struct region region = run->regions.items[place->call];
    if (!place->offset || !*place->module.path)
        return region;
    /* A binary that has been rebuilt costs only the line, so it is no damage to the run. */
    size_t damage = run->damage.count;
    struct code_place code = find_code(run, place->module, place->offset - 1);
    while (run->damage.count > damage)
        free(run->damage.items[--run->damage.count]);
    const struct code_frame *frame = &code.frames[code.frame_count - 1];
    if (frame->line && *frame->file) {
        region.file = frame->file;
        region.line = region.last_line = frame->line;
    }
    return region;
}

char *line_of_call(const struct run *run, const struct region *located)
{
    return located->kind == KIND_MPI && located->line
               ? format_text("%s:%u", relative_to_run(run, located->file), located->line)
               : NULL;
}

uint32_t place_of_call(struct run *run, const struct thread *thread, uint32_t call,
                       uint32_t routine)
{
    site_list sites = {0};
    read_call_sites(&sites, run, thread->process, thread->number);
    const struct counted_site *best = NULL;
    FOR_EACH (site, sites)
        if (site->place.call == call && (routine == NONE || site->place.caller == routine) &&
            (!best || site->seconds > best->seconds))
            best = site;
    struct region located = best ? located_call(run, &best->place) : run->regions.items[call];
    free(sites.items);
    return located.line ? run_add_region(run, located) : 0;
}
