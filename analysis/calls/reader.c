/* Reads the sections on patched functions, as a run is opened. */
#include "analysis/calls/patched.h"
#include "analysis/calls/sizes.h"
#include "analysis/readers/open.h"
#include "analysis/symbols/symbols.h"
#include "runtime/format/call_sections.h"

#define ONLY_COUNTED "counted, but timed by samples only: it reads its return address"

struct reading {
    struct patched *patched;
    struct index patterns, libraries, functions;
};

static void read_patterns(struct reading *reading, struct cursor in)
{
    struct patched *patched = reading->patched;
    while (cursor_left(&in)) {
        const char *text = cursor_text(&in);
        uint32_t at = index_add(&reading->patterns, hash_text(1, text), patched->patterns.count);
        if (at == patched->patterns.count)
            APPEND(patched->patterns, (struct chosen_pattern){text, false});
        patched->patterns.items[at].has_matched |= cursor_number(&in) != 0;
    }
}

static bool is_new(struct index *seen, uint64_t key)
{
    size_t count = seen->count;
    return index_add(seen, key, count) == count;
}

/* Returns whether it was left alone. */
static bool read_function(struct reading *reading, const struct run *run,
                          const struct process *process, struct cursor *in, uint32_t number)
{
    struct patched *patched = reading->patched;
    struct patched_library *library = &patched->libraries.items[number];
    uint64_t known = cursor_number(in), key = hash_number(1, number);
    struct untimed_function function = {.library = number};
    if (known) {
        uint32_t region = process_region(process, known - 1);
        uint64_t start = cursor_number(in), size = cursor_number(in);
        bool is_counted = cursor_number(in);
        if (region == NONE || in->failed ||
            !is_new(&reading->functions, hash_number(hash_number(key, region), start)))
            return false;
        library->called++;
        index_add(&patched->library_by_region, hash_number(1, region), number);
        if (size)
            APPEND(library->functions, (struct range){start, start + size, region});
        function.name = run->regions.items[region].name;
        function.reason = is_counted ? ONLY_COUNTED : NULL;
    } else {
        function.name = cursor_text(in);
        function.reason = cursor_text(in);
        if (in->failed || !is_new(&reading->functions, hash_text(key, function.name)))
            return !in->failed;
    }
    if (function.reason)
        APPEND(patched->untimed, function);
    return !known;
}

static void read_functions(struct reading *reading, const struct run *run,
                           const struct process *process)
{
    struct patched *patched = reading->patched;
    for (const struct section *section = NULL;
         (section = process_section(process, SECTION_CHOSEN_FUNCTIONS, section));) {
        struct cursor in = section->content;
        struct code_module module = {.path = cursor_text(&in)};
        module.build_id = cursor_text(&in);
        uint32_t number =
            index_add(&reading->libraries, hash_text(hash_text(1, module.path), module.build_id),
                      patched->libraries.count);
        if (number == patched->libraries.count)
            APPEND(patched->libraries, (struct patched_library){.module = module});
        struct patched_library *library = &patched->libraries.items[number];
        size_t chosen = cursor_number(&in), refused = 0;
        while (cursor_left(&in))
            refused += read_function(reading, run, process, &in, number);
        library->chosen = chosen > library->chosen ? chosen : library->chosen;
        library->refused = refused > library->refused ? refused : library->refused;
    }
}

/* The runtime knows a function's name and its binary; the debugging information has its source. */
static void find_sources(struct run *run, struct patched_library *library)
{
    ranges_sort(&library->functions);
    FOR_EACH (function, library->functions) {
        struct region *region = &run->regions.items[function->value];
        const struct code_frame *frame = find_code(run, library->module, function->start).frames;
        if (!frame)
            continue;
        index_add(&library->region_by_frame, patched_frame_key(frame), function->value);
        if (frame->routine_line && !region->line) {
            region->file = frame->routine_file;
            region->line = region->last_line = frame->routine_line;
        }
        /* A Fortran program's own name is in no symbol. */
        if (!strcmp(region->name, "MAIN__"))
            region->name = frame->routine;
    }
    run_own(run, library->region_by_frame.slots);
    run_own(run, library->functions.items);
}

static void read_patched(struct run *run)
{
    struct reading reading = {0};
    FOR_EACH (process, run->processes) {
        if (!process_section(process, SECTION_CHOSEN_PATTERNS, NULL))
            continue;
        reading.patched = reading.patched ?: run_own(run, NEW_ARRAY(struct patched, 1));
        read_patterns(&reading, process_content(process, SECTION_CHOSEN_PATTERNS));
        read_functions(&reading, run, process);
    }
    index_free(&reading.patterns);
    index_free(&reading.libraries);
    index_free(&reading.functions);
    struct patched *patched = reading.patched;
    if (!patched)
        return;
    FOR_EACH (library, patched->libraries)
        find_sources(run, library);
    void *lists[] = {patched->libraries.items, patched->patterns.items, patched->untimed.items,
                     patched->library_by_region.slots};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        run_own(run, lists[i]);
    attach_patched(run, patched);
    /* This also names the callers, whose names are then saved with the rest. */
    thread_list threads = all_threads(run);
    sized_list sizes = call_sizes_of(run, &threads);
    FOR_EACH (calls, sizes)
        patched->sized_calls += calls->calls;
    free(sizes.items);
    free(threads.items);
    save_code_names(run);
}

/* This folder comes before sampling/ in the order of linking, and so in the registry. */
static const struct model_extension patched_functions = {.run_opened = read_patched};
REGISTER(model_extension, patched_functions);
