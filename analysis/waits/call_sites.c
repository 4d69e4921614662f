#include "analysis/waits/call_sites.h"

#include "analysis/symbols/symbols.h"
#include "runtime/format/sync_format.h"

struct cursor thread_section(const struct process *process, const char *tag, uint32_t thread_number)
{
    for (const struct section *section = NULL;
         (section = process_section(process, tag, section));) {
        struct cursor in = section->content;
        if (read_thread_number(&in, process) == thread_number && !in.failed)
            return in;
    }
    return (struct cursor){0};
}

void read_call_sites(site_list *sites, const struct process *process, uint32_t thread_number)
{
    struct code_module module = {"", ""};
    sites->count = 0;
    for (struct cursor in = thread_section(process, SECTION_CALL_SITES, thread_number);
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
    read_call_sites(&sites, thread->process, thread->number);
    const struct counted_site *best = NULL;
    FOR_EACH (site, sites)
        if (site->place.call == call && (routine == NONE || site->place.caller == routine) &&
            (!best || site->seconds > best->seconds))
            best = site;
    struct region located = best ? located_call(run, &best->place) : run->regions.items[call];
    free(sites.items);
    return located.line ? run_add_region(run, located) : 0;
}
