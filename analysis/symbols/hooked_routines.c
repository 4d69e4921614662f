/* Routines measured through -finstrument-functions are recorded under their linker names, with
   their module for a file. This gives them their names in the source, and their lines if it can. */
#include "analysis/calls/patched.h"
#include "analysis/readers/open.h"
#include "analysis/symbols/binary.h"
#include "analysis/symbols/demangle.h"
#include "analysis/symbols/symbols.h"

static void name_hooked_routine(struct run *run, struct region *region)
{
    struct code_module module = {*region->file ? region->file : run_fact(run, "executable"), ""};
    struct binary *binary = binary_of_run(run, module, &(const char *){NULL});
    uint64_t offset = binary ? binary_find_routine(binary, region->name) : 0;
    if (!offset) {
        bool uses_fortran = strstr(run_fact(run, "libraries"), "/libgfortran");
        region->name = run_own(run, demangle(region->name, uses_fortran));
        return;
    }
    const struct code_frame *frame = find_code(run, module, offset).frames;
    region->name = frame->routine;
    if (frame->routine_line) {
        region->file = frame->routine_file;
        region->line = region->last_line = frame->routine_line;
    }
}

static void name_hooked_routines(struct run *run)
{
    if (!*run_fact(run, "executable")) /* a foreign profile keeps its own names */
        return;
    FOR_EACH (region, run->regions)
        if (region->kind == KIND_ROUTINE && !region->line &&
            !patched_binary(run, (uint32_t)(region - run->regions.items)))
            name_hooked_routine(run, region);
    save_code_names(run);
}

static const struct model_extension hooked_routines = {.run_opened = name_hooked_routines};
REGISTER(model_extension, hooked_routines);
