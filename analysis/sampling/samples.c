#include "analysis/sampling/samples.h"

#include "analysis/support/progress.h"
#include "analysis/support/text.h"
#include "runtime/format/sample_sections.h"

static const char attachment_key;

struct stored_frame {
    uint64_t distance, type, address, count;
    double running, in_kernel, blocked;
};

static uint64_t site_key(uint32_t module, uint64_t offset)
{
    return hash_number(hash_number(1, module), offset);
}

static uint64_t read_head(struct cursor *in, struct thread_samples *samples)
{
    uint64_t thread = cursor_number(in);
    samples->flags = (uint32_t)cursor_number(in);
    samples->earlier = (double)cursor_number(in) / 1e6;
    return thread;
}

/* `position` frames came before it. False at the end, and at damage. */
static bool read_frame(struct cursor *in, size_t position, const uint32_t *modules,
                       struct stored_frame *frame)
{
    if (!cursor_left(in))
        return false;
    frame->distance = cursor_index(in, position + 1);
    frame->type = cursor_index(in, (uint64_t)STACK_FIRST_MODULE + modules[0]);
    frame->address = cursor_number(in);
    frame->count = cursor_number(in);
    frame->running = frame->count ? (double)cursor_number(in) / 1e6 : 0;
    frame->in_kernel = frame->count ? (double)cursor_number(in) / 1e6 : 0;
    frame->blocked = frame->count ? (double)cursor_number(in) / 1e6 : 0;
    if (!frame->distance != (frame->type == STACK_PROBE))
        cursor_fail(in);
    return !in->failed;
}

/* The record lists its modules from the last to the first. */
static uint32_t module_of(const uint32_t *modules, const struct stored_frame *frame)
{
    return modules[modules[0] - (frame->type - STACK_FIRST_MODULE)];
}

static uint32_t *read_modules(struct sampled_run *sampled, struct cursor in)
{
    LIST_OF(uint32_t) numbers = {0};
    APPEND(numbers, 0U);
    while (cursor_left(&in)) {
        struct code_module module = {.path = cursor_text(&in)};
        module.build_id = cursor_text(&in);
        uint64_t key = hash_text(hash_text(1, module.path), module.build_id);
        if (*APPEND(numbers, index_add(&sampled->module_by_key, key, sampled->modules.count)) ==
            sampled->modules.count)
            APPEND(sampled->modules, module);
    }
    numbers.items[0] = (uint32_t)numbers.count - 1;
    return numbers.items;
}

static enum code_role role_of(const char *path)
{
    const char *name = basename(path);
    if (starts_with(name, "libgomp") || starts_with(name, "libomp") ||
        starts_with(name, "libiomp") || ends_with(path, "/lib/prof/openmp.so"))
        return CODE_OF_OPENMP;
    if (is_module_of_prof(path))
        return CODE_OF_PROF;
    if (starts_with(name, "libc.so") || starts_with(name, "libc-2") ||
        starts_with(name, "libpthread"))
        return CODE_OF_C_LIBRARY;
    return strcmp(path, "[vdso]") != 0 ? CODE_OF_PROGRAM : CODE_OF_KERNEL;
}

static bool is_system_header(const char *file)
{
    return starts_with(file, "/usr/include/") || strstr(file, "/include/c++/") ||
           strstr(file, "/lib/gcc/") || strstr(file, "/lib/clang/");
}

/* Where a static C++ routine is inlined, its name lacks the parameters that it has elsewhere. */
static uint32_t region_by_stem(struct run *run, struct sampled_run *sampled, struct region wanted,
                               uint32_t line)
{
    char *stem = must(strndup(wanted.name, strcspn(wanted.name, "(")));
    uint64_t key = hash_text(hash_text(1, stem), wanted.file);
    bool is_bare = !wanted.name[strlen(stem)];
    free(stem);
    uint32_t number = index_find(&sampled->region_by_stem, key);
    struct region *known = number == NONE ? NULL : &run->regions.items[number];
    if (known && (!line || !known->line || line == known->line)) {
        if (!is_bare && !strchr(known->name, '('))
            known->name = wanted.name;
        if (is_bare || !strcmp(known->name, wanted.name))
            return number;
    }
    number = run_add_region(run, wanted);
    index_add(&sampled->region_by_stem, key, number);
    return number;
}

/* A routine's outlined parts may not say where it starts, so the line is no part of its identity.
 */
static uint32_t region_of(struct run *run, struct sampled_run *sampled,
                          const struct code_frame *frame, const char *module)
{
    const char *file = *frame->routine_file ? frame->routine_file
                       : *frame->file       ? frame->file
                                            : module;
    uint32_t number =
        region_by_stem(run, sampled, (struct region){KIND_SAMPLE, frame->routine, file, 0, 0},
                       frame->routine_line);
    struct region *region = &run->regions.items[number];
    if (frame->routine_line && (!region->line || frame->routine_line < region->line))
        region->line = region->last_line = frame->routine_line;
    return number;
}

static void add_site(struct run *run, struct sampled_run *sampled, struct code_module module,
                     uint64_t offset)
{
    struct site site = {.module = module, .offset = offset, .role = role_of(module.path)};
    bool is_named = site.role != CODE_OF_PROF && site.role != CODE_OF_KERNEL &&
                    !strstr(module.path, "/lib/prof/");
    if (is_named)
        site.place = find_code(run, module, offset);
    /* A Fortran program holds its own copy of two probes. */
    if (is_named && starts_with(site.place.frames->routine, "prof0")) {
        site = (struct site){.module = module, .offset = offset, .role = CODE_OF_PROF};
    } else if (is_named) {
        const struct code_frame *frames = site.place.frames;
        struct code_frame *kept = NEW_ARRAY(struct code_frame, site.place.frame_count - 1);
        uint32_t *regions = NEW_ARRAY(uint32_t, site.place.frame_count - 1);
        size_t count = 0;
        for (size_t i = 0; i < site.place.frame_count; i++) {
            if (i && (is_system_header(frames[i].routine_file) ||
                      starts_with(frames[i].routine, "__prof_")))
                continue;
            kept[count] = frames[i];
            regions[count] = region_of(run, sampled, &kept[count], module.path);
            count++;
        }
        site.place.frames = run_own(run, kept);
        site.place.frame_count = count;
        site.regions = run_own(run, regions);
    }
    APPEND(sampled->sites, site);
}

static void read_sites(struct run *run, struct sampled_run *sampled, const struct process *process,
                       const uint32_t *modules)
{
    for (const struct section *section = NULL;
         (section = process_section(process, SECTION_SAMPLES, section));) {
        struct cursor in = section->content;
        uint64_t thread = read_head(&in, &(struct thread_samples){0});
        index_add(&sampled->section_by_thread, thread_key(run, process, thread),
                  (size_t)(section - process->own.sections.items));
        struct stored_frame frame;
        for (size_t position = 0; read_frame(&in, position, modules, &frame); position++) {
            if (frame.type < STACK_FIRST_MODULE)
                continue;
            if (position % 64 == 0)
                progress_show("naming the samples",
                              (size_t)(process - run->processes.items) * 100 + 100 -
                                  100 * cursor_left(&in) / cursor_left(&section->content),
                              run->processes.count * 100);
            uint32_t module = module_of(modules, &frame);
            size_t count = sampled->sites.count;
            if (index_add(&sampled->site_by_key, site_key(module, frame.address), count) == count)
                add_site(run, sampled, sampled->modules.items[module], frame.address);
        }
        if (in.failed)
            APPEND(run->damage, format_text("Samples of process %d are damaged.", process->id));
    }
}

static struct sampled_run *read_run(struct run *run)
{
    struct sampled_run *sampled = NULL;
    FOR_EACH (process, run->processes) {
        const struct section *section = process_section(process, SECTION_SAMPLED_MODULES, NULL);
        if (!section)
            continue;
        if (!sampled) {
            sampled = run_own(run, NEW_ARRAY(struct sampled_run, 1));
            sampled->modules_of_process = run_own(run, NEW_ARRAY(uint32_t *, run->processes.count));
        }
        uint32_t *modules = run_own(run, read_modules(sampled, section->content));
        sampled->modules_of_process[process - run->processes.items] = modules;
        read_sites(run, sampled, process, modules);
    }
    return sampled;
}

void sampled_run_open(struct run *run)
{
    struct sampled_run *sampled = read_run(run);
    progress_end();
    if (!sampled)
        return;
    run_attach(run, &attachment_key, sampled);
    sampled->measurement_region =
        run_add_region(run, (struct region){KIND_SAMPLE, "(measurement)", "", 0, 0});
    sampled->gap_region =
        run_add_region(run, (struct region){KIND_SAMPLE, "(unknown callers)", "", 0, 0});
    sampled->kernel_region =
        run_add_region(run, (struct region){KIND_SAMPLE, "(kernel)", "", 0, 0});
    sampled->blocked_region =
        run_add_region(run, (struct region){KIND_WAIT, "(blocked)", "", 0, 0});
    void *lists[] = {sampled->sites.items,          sampled->modules.items,
                     sampled->module_by_key.slots,  sampled->site_by_key.slots,
                     sampled->region_by_stem.slots, sampled->section_by_thread.slots};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        run_own(run, lists[i]);
    save_code_names(run);
}

const struct sampled_run *sampled_run_of(const struct run *run)
{
    return run_attachment(run, &attachment_key);
}

bool thread_samples_load(struct thread_samples *samples, const struct run *run,
                         const struct thread *thread)
{
    const struct sampled_run *sampled = sampled_run_of(run);
    const struct process *process = thread->process;
    uint32_t section =
        sampled ? index_find(&sampled->section_by_thread, thread_key(run, process, thread->number))
                : NONE;
    samples->frames.count = 0;
    if (section == NONE)
        return false;
    const uint32_t *modules = sampled->modules_of_process[process - run->processes.items];
    struct cursor in = process->own.sections.items[section].content;
    read_head(&in, samples);
    struct stored_frame stored;
    for (size_t position = 0; read_frame(&in, position, modules, &stored); position++) {
        struct stack_frame frame = {NONE,          (uint32_t)stored.address, NONE,
                                    stored.count,  stored.running,           stored.in_kernel,
                                    stored.blocked};
        if (stored.distance) {
            frame.parent = (uint32_t)(position - stored.distance);
            frame.probe = samples->frames.items[frame.parent].probe;
        }
        if (stored.type >= STACK_FIRST_MODULE)
            frame.site = index_find(&sampled->site_by_key,
                                    site_key(module_of(modules, &stored), stored.address));
        APPEND(samples->frames, frame);
    }
    return samples->frames.count;
}
