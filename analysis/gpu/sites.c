/* Gives the directives that were recorded by their addresses their places in the source. */
#include "analysis/readers/open.h"
#include "analysis/symbols/symbols.h"
#include "runtime/format/constructs.h"
#include "runtime/format/gpu_sections.h"

/* Without a line, the routine stands before the address. Copies that the compiler made of a
   directive share a line, and so become one region. */
static struct region placed(struct run *run, struct region region, struct code_place code)
{
    const char *mark = strstr(region.name, CONSTRUCT_PLACE_MARK);
    const struct code_frame *frame = &code.frames[code.frame_count - 1];
    if (!mark)
        return region;
    int label = (int)(mark - region.name + strlen(CONSTRUCT_PLACE_MARK));
    if (frame->line && *frame->file) {
        region.name = run_own(
            run, format_text("%.*s%s:%u", label, region.name, basename(frame->file), frame->line));
        region.file = frame->file;
        region.line = region.last_line = frame->line;
    } else if (code.is_named) {
        region.name = run_own(run, format_text("%.*s%s (%s)", label, region.name, frame->routine,
                                               region.name + label));
    }
    return region;
}

static void place_sites(struct run *run)
{
    struct index replacements = {0};
    FOR_EACH (process, run->processes) {
        for (struct cursor in = process_content(process, SECTION_GPU_SITES); cursor_left(&in);) {
            uint32_t region = read_region(&in, process);
            uint64_t offset = cursor_number(&in);
            struct code_module module = {.path = cursor_text(&in)};
            module.build_id = cursor_text(&in);
            if (!in.failed && index_find(&replacements, region) == NONE)
                index_add(&replacements, region,
                          run_add_region(run, placed(run, run->regions.items[region],
                                                     find_code(run, module, offset))));
        }
    }
    run_replace_regions(run, &replacements);
    save_code_names(run);
    index_free(&replacements);
}

static const struct model_extension gpu_sites = {.run_opened = place_sites};
REGISTER(model_extension, gpu_sites);
