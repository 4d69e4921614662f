#include "analysis/sampling/samples.h"

#include "analysis/calls/patched.h"
#include "analysis/memory/allocating_line.h"
#include "analysis/python/cython.h"
#include "analysis/python/functions.h"
#include "analysis/sampling/probed_routines.h"
#include "analysis/support/progress.h"
#include "analysis/support/text.h"
#include "analysis/symbols/jit_places.h"
#include "runtime/format/jit_sections.h"
#include "runtime/format/sample_sections.h"

static const char attachment_key;
static bool names_all;

struct stored_frame {
    uint64_t distance, type, address, count;
    double running, in_kernel, blocked;
    uint64_t overflows[MAX_METRICS]; /* by the record's metrics */
};

struct head {
    uint64_t thread;
    uint32_t flags, metric_mask;
    double earlier;
};

static uint64_t site_key(uint32_t module, uint64_t offset)
{
    return hash_number(hash_number(1, module), offset);
}

static struct head read_head(struct cursor *in)
{
    struct head head = {.thread = cursor_number(in)};
    head.flags = (uint32_t)cursor_number(in);
    head.earlier = (double)cursor_number(in) / 1e6;
    if (head.flags & SAMPLES_OF_COUNTERS)
        head.metric_mask = (uint32_t)cursor_index(in, 1U << MAX_METRICS);
    return head;
}

/* `position` frames came before it. False at the end, and at damage. */
static bool read_frame(struct cursor *in, size_t position, const uint32_t *modules,
                       uint32_t metric_mask, struct stored_frame *frame)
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
    for (; metric_mask; metric_mask &= metric_mask - 1)
        frame->overflows[__builtin_ctz(metric_mask)] = frame->count ? cursor_number(in) : 0;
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
        sampled->has_julia |= !strcmp(module.path, JULIA_MODULE);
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

bool is_system_header(const char *file)
{
    return starts_with(file, "/usr/include/") || strstr(file, "/include/c++/") ||
           strstr(file, "/lib/gcc/") || strstr(file, "/lib/clang/") ||
           strstr(file, "/include/python3") || (*file != '/' && ends_with(file, ".jl"));
}

/* The system's own have paths that are relative, below /usr or Python's. */
bool is_users_file(const char *path)
{
    return *path == '/' && !starts_with(path, "/usr/") && !strstr(path, "/lib/python3") &&
           !is_system_header(path);
}

bool is_library(const char *path)
{
    return ends_with(path, ".so") || strstr(basename(path), ".so.");
}

bool is_installed_library(const struct run *run, const char *path)
{
    /* Python's environments often lie within the project. */
    return is_library(path) &&
           (relative_to_run(run, path) == path || strstr(path, "/lib/python3")) &&
           (strstr(path, "/lib/") || strstr(path, "/lib64/"));
}

bool is_of_installed_library(const struct run *run, uint32_t region)
{
    const struct sampled_run *sampled = samples_of_run(run);
    return sampled && index_find(&sampled->installed_regions, hash_number(1, region)) != NONE;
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
    if (sampled->has_julia && is_julia_runtime(module))
        return run_add_region(run, (struct region){KIND_SAMPLE, ROW_OF_JULIA, "", 0, 0});
    const char *file = *frame->routine_file    ? frame->routine_file
                       : *frame->file          ? frame->file
                       : is_jit_module(module) ? ""
                                               : module;
    uint32_t number =
        region_by_stem(run, sampled, (struct region){KIND_SAMPLE, frame->routine, file, 0, 0},
                       frame->routine_line);
    struct region *region = &run->regions.items[number];
    if (is_installed_library(run, module))
        index_add(&sampled->installed_regions, hash_number(1, number), 0);
    if (frame->routine_line && (!region->line || frame->routine_line < region->line))
        region->line = region->last_line = frame->routine_line;
    return number;
}

static void name_frames(struct run *run, struct sampled_run *sampled,
                        const struct probed_routines *probed, struct site *site)
{
    const struct code_frame *frames = site->place.frames;
    size_t most = site->place.frame_count, count = 0;
    struct code_frame *kept = run_own(run, NEW_ARRAY(struct code_frame, most - 1));
    uint32_t *regions = run_own(run, NEW_ARRAY(uint32_t, 2 * most)), *routines = regions + most;
    for (size_t i = 0; i < most; i++) {
        uint32_t patched = i ? NONE : patched_function_at(run, site->module, site->offset, frames);
        routines[count] = patched != NONE ? patched : find_probed_routine(probed, &frames[i]);
        if (i && routines[count] == NONE &&
            (is_system_header(frames[i].routine_file) ||
             after_any(frames[i].routine, "__prof_ Py_ _Py")))
            continue;
        kept[count] = frames[i];
        char *in_python = cython_name(frames[i].routine);
        if (in_python)
            kept[count].routine = run_own(run, in_python);
        regions[count] =
            sampled->has_detail ? region_of(run, sampled, &kept[count], site->module.path) : NONE;
        site->has_routine |= routines[count++] != NONE;
    }
    site->place.frames = kept;
    site->place.frame_count = count;
    site->regions = regions;
    site->routines = routines;
}

/* Its name, file and line are exact, so they alone say whether PROF_CALLS has counted it. */
static void name_python_frame(struct run *run, const struct sampled_run *sampled, struct site *site)
{
    struct code_frame *frame = run_own(run, NEW_ARRAY(struct code_frame, 1));
    *frame = python_frame_at(run, site->offset);
    struct region region = {KIND_ROUTINE, frame->routine, frame->routine_file, frame->routine_line,
                            frame->routine_line};
    uint32_t *regions = run_own(run, NEW_ARRAY(uint32_t, 2));
    regions[1] = run_find_region(run, region);
    region.kind = KIND_SAMPLE;
    regions[0] = sampled->has_detail ? run_add_region(run, region) : NONE;
    site->place = (struct code_place){.frames = frame, .frame_count = 1, .is_named = true};
    site->regions = regions;
    site->routines = regions + 1;
    site->has_routine = regions[1] != NONE;
}

static const struct code_place julia_compiler_place = {
    &(const struct code_frame){.routine = ROW_OF_COMPILER, .routine_file = "", .file = ""}, 1,
    true};

static void add_site(struct run *run, struct sampled_run *sampled,
                     const struct probed_routines *probed, struct code_module module,
                     uint64_t offset, bool is_of_event)
{
    struct site site = {
        .module = module, .offset = offset, .role = role_of(module.path), .callee = NONE};
    if ((site.is_python = is_python_module(module.path))) {
        name_python_frame(run, sampled, APPEND(sampled->sites, site));
        return;
    }
    bool is_counted = index_find(&sampled->counted_modules, hash_text(1, module.path)) != NONE;
    if ((sampled->has_detail || is_counted || names_all || is_of_event) &&
        site.role != CODE_OF_PROF && site.role != CODE_OF_KERNEL &&
        !strstr(module.path, "/lib/prof/"))
        site.place = sampled->has_julia && is_julia_compiler(module.path)
                         ? julia_compiler_place
                         : find_code(run, module, offset);
    site.is_blind = is_counted && !site.place.is_named;
    /* A static program holds the runtime. */
    if (site.place.frame_count && after_any(site.place.frames->routine, "prof0 __prof_ profrt_"))
        site =
            (struct site){.module = module, .offset = offset, .role = CODE_OF_PROF, .callee = NONE};
    else if (site.place.frame_count)
        name_frames(run, sampled, probed, &site);
    /* Asked now, so that it is saved before the source changes. */
    for (size_t i = 0; is_of_event && i < site.place.frame_count; i++)
        if (is_users_file(site.place.frames[i].file))
            allocating_line(run, module, &site.place.frames[i]);
    site.is_stripped = site.place.frame_count && !site.place.is_named && is_library(module.path);
    APPEND(sampled->sites, site);
}

/* An exported function may jump on to code that has no name, and so leave no frame of its own. */
static void name_callee(struct run *run, struct sampled_run *sampled, struct site *caller,
                        const struct site *callee)
{
    if (!sampled->has_detail || !callee->is_stripped || caller->callee != NONE ||
        !caller->place.frame_count || caller->module.path == callee->module.path)
        return;
    struct code_frame frame = {find_callee(run, caller->module, caller->offset), "", "", 0, 0};
    if (*frame.routine)
        caller->callee = region_of(run, sampled, &frame, callee->module.path);
}

static void read_sites(struct run *run, struct sampled_run *sampled,
                       const struct probed_routines *probed, const struct process *process,
                       const uint32_t *modules, bool of_events)
{
    const char *tag = of_events ? SECTION_CALL_STACKS : SECTION_SAMPLES;
    for (const struct section *section = NULL;
         (section = process_section(process, tag, section));) {
        struct cursor in = section->content;
        struct head head = read_head(&in);
        index_add(of_events ? &sampled->call_stacks_by_thread : &sampled->section_by_thread,
                  thread_key(run, process, process_thread_number(process, head.thread)),
                  (size_t)(section - process->own.sections.items));
        struct stored_frame frame;
        LIST_OF(uint32_t) sites = {0};
        for (size_t position = 0; read_frame(&in, position, modules, head.metric_mask, &frame);
             position++) {
            APPEND(sites, NONE);
            if (frame.type < STACK_FIRST_MODULE)
                continue;
            if (position % 64 == 0)
                progress_show("naming the samples",
                              (size_t)(process - run->processes.items) * 100 + 100 -
                                  100 * cursor_left(&in) / cursor_left(&section->content),
                              run->processes.count * 100);
            uint32_t module = module_of(modules, &frame);
            size_t count = sampled->sites.count;
            uint32_t site =
                index_add(&sampled->site_by_key, site_key(module, frame.address), count);
            if (site == count)
                add_site(run, sampled, probed, sampled->modules.items[module], frame.address,
                         of_events);
            sites.items[position] = site;
            uint32_t caller = sites.items[position - frame.distance];
            if (caller != NONE)
                name_callee(run, sampled, &sampled->sites.items[caller],
                            &sampled->sites.items[site]);
        }
        free(sites.items);
        if (in.failed)
            APPEND(run->damage, format_text("Samples of process %d are damaged.", process->id));
    }
}

bool has_sampled_rows(const struct process *process)
{
    struct cursor in = process_content(process, SECTION_SAMPLES);
    return cursor_left(&in) && !(read_head(&in).flags & SAMPLES_ONLY_FOR_ESTIMATES);
}

/* Returns whether the process has anything to estimate from, or to estimate. */
static bool survey_process(const struct run *run, struct sampled_run *sampled,
                           const struct process *process)
{
    sampled->has_detail |= has_sampled_rows(process);
    bool has_any = false;
    FOR_EACH (section, process->own.sections) {
        struct cursor in = section->content;
        bool is_untimed = !strcmp(section->tag, SECTION_UNTIMED);
        if (!strcmp(section->tag, SECTION_SAMPLES)) {
            has_any = true;
        } else if (is_untimed || !strcmp(section->tag, SECTION_EVENT_STACKS)) {
            index_add(is_untimed ? &sampled->untimed_by_thread : &sampled->event_stacks_by_thread,
                      thread_key(run, process, read_thread_number(&in, process)),
                      (size_t)(section - process->own.sections.items));
            has_any = true;
        } else if (!strcmp(section->tag, SECTION_COUNTED_MODULES)) {
            for (; cursor_left(&in); cursor_text(&in))
                index_add(&sampled->counted_modules, hash_text(1, cursor_text(&in)), 0);
        }
    }
    return has_any;
}

/* Each list holds those before it. */
static struct cursor last_modules(const struct process *process)
{
    struct cursor content = {0};
    for (const struct section *section = NULL;
         (section = process_section(process, SECTION_SAMPLED_MODULES, section));)
        content = section->content;
    return content;
}

static void read_run(struct run *run, struct sampled_run *sampled)
{
    struct probed_routines probed = probed_routines_of(run);
    sampled->modules_of_process = run_own(run, NEW_ARRAY(uint32_t *, run->processes.count));
    uint32_t **modules = sampled->modules_of_process;
    /* Events come first, since their sites need names even where samples' do not. */
    for (size_t i = 0; i < run->processes.count; i++) {
        modules[i] = run_own(run, read_modules(sampled, last_modules(&run->processes.items[i])));
        read_sites(run, sampled, &probed, &run->processes.items[i], modules[i], true);
    }
    for (size_t i = 0; i < run->processes.count; i++)
        read_sites(run, sampled, &probed, &run->processes.items[i], modules[i], false);
    probed_routines_free(&probed);
    progress_end();
}

void sampled_run_open(struct run *run)
{
    python_functions_read(run);
    struct sampled_run *sampled = run_own(run, NEW_ARRAY(struct sampled_run, 1));
    bool has_any = false;
    FOR_EACH (process, run->processes)
        has_any |= survey_process(run, sampled, process);
    run_own(run, sampled->counted_modules.slots);
    if (!has_any)
        return;
    read_run(run, sampled);
    run_attach(run, &attachment_key, sampled);
    sampled->measurement_region =
        run_add_region(run, (struct region){KIND_SAMPLE, "(measurement)", "", 0, 0});
    sampled->gap_region =
        run_add_region(run, (struct region){KIND_SAMPLE, "(unknown callers)", "", 0, 0});
    sampled->kernel_region =
        run_add_region(run, (struct region){KIND_SAMPLE, "(kernel)", "", 0, 0});
    sampled->blocked_region =
        run_add_region(run, (struct region){KIND_WAIT, "(blocked)", "", 0, 0});
    if (sampled->has_julia) {
        sampled->collector_region =
            run_add_region(run, (struct region){KIND_SAMPLE, ROW_OF_COLLECTOR, "", 0, 0});
        sampled->compiler_region =
            run_add_region(run, (struct region){KIND_SAMPLE, ROW_OF_COMPILER, "", 0, 0});
        sampled->julia_region =
            run_add_region(run, (struct region){KIND_SAMPLE, ROW_OF_JULIA, "", 0, 0});
    }
    void *lists[] = {sampled->sites.items,
                     sampled->modules.items,
                     sampled->module_by_key.slots,
                     sampled->site_by_key.slots,
                     sampled->region_by_stem.slots,
                     sampled->section_by_thread.slots,
                     sampled->installed_regions.slots,
                     sampled->call_stacks_by_thread.slots,
                     sampled->event_stacks_by_thread.slots,
                     sampled->untimed_by_thread.slots};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        run_own(run, lists[i]);
    save_code_names(run);
}

void name_all_samples(void)
{
    names_all = true;
}

const struct sampled_run *samples_of_run(const struct run *run)
{
    return run_attachment(run, &attachment_key);
}

const struct sampled_run *sampled_run_of(const struct run *run)
{
    const struct sampled_run *sampled = samples_of_run(run);
    return sampled && sampled->has_detail ? sampled : NULL;
}

static struct cursor section_of(const struct run *run, const struct index *sections,
                                const struct thread *thread)
{
    uint32_t at = index_find(sections, thread_key(run, thread->process, thread->number));
    return at == NONE ? (struct cursor){0} : thread->process->own.sections.items[at].content;
}

static struct cursor past_thread_number(struct cursor in)
{
    if (cursor_left(&in))
        cursor_number(&in);
    return in;
}

struct cursor untimed_section_of(const struct run *run, const struct thread *thread)
{
    return past_thread_number(section_of(run, &samples_of_run(run)->untimed_by_thread, thread));
}

struct cursor event_stacks_section_of(const struct run *run, const struct thread *thread)
{
    return past_thread_number(
        section_of(run, &samples_of_run(run)->event_stacks_by_thread, thread));
}

static void add_overflows(struct thread_samples *samples, const struct run *run,
                          const struct process *process, uint32_t stored_mask,
                          const struct stored_frame *stored)
{
    size_t first = samples->overflows.count;
    for (size_t m = 0; m < run->metrics.count; m++)
        APPEND(samples->overflows, 0.0);
    for (; stored_mask; stored_mask &= stored_mask - 1) {
        uint32_t metric = process->metrics[__builtin_ctz(stored_mask)];
        if (metric == NONE)
            continue;
        samples->overflows.items[first + metric] =
            (double)stored->overflows[__builtin_ctz(stored_mask)];
        samples->metric_mask |= 1U << metric;
    }
}

static bool load_stacks(struct thread_samples *samples, const struct run *run,
                        const struct thread *thread, bool of_events)
{
    const struct sampled_run *sampled = samples_of_run(run);
    const struct process *process = thread->process;
    struct cursor in = sampled ? section_of(run,
                                            of_events ? &sampled->call_stacks_by_thread
                                                      : &sampled->section_by_thread,
                                            thread)
                               : (struct cursor){0};
    samples->frames.count = samples->overflows.count = samples->metric_mask = 0;
    if (!cursor_left(&in))
        return false;
    const uint32_t *modules = sampled->modules_of_process[process - run->processes.items];
    struct head head = read_head(&in);
    samples->flags = head.flags;
    samples->earlier = head.earlier;
    samples->lacks_sleep = thread->flags & THREAD_OF_RUNTIME;
    struct stored_frame stored;
    for (size_t position = 0; read_frame(&in, position, modules, head.metric_mask, &stored);
         position++) {
        struct stack_frame frame = {
            .parent = NONE, .probe = (uint32_t)stored.address, .site = NONE};
        if (stored.distance) {
            frame = samples->frames.items[position - stored.distance];
            frame.parent = (uint32_t)(position - stored.distance);
            frame.site = NONE;
        }
        if (stored.type >= STACK_FIRST_MODULE) {
            frame.site = index_find(&sampled->site_by_key,
                                    site_key(module_of(modules, &stored), stored.address));
            const struct site *site = &sampled->sites.items[frame.site];
            frame.has_routine |= site->has_routine;
            frame.is_blind = !frame.has_routine && (frame.is_blind || site->is_blind);
        }
        frame.count = stored.count;
        frame.running = stored.running;
        frame.in_kernel = stored.in_kernel;
        frame.blocked = samples->lacks_sleep ? 0 : stored.blocked;
        frame.first_overflow = (uint32_t)samples->overflows.count;
        if (head.metric_mask && stored.count)
            add_overflows(samples, run, process, head.metric_mask, &stored);
        APPEND(samples->frames, frame);
    }
    return samples->frames.count;
}

bool thread_samples_load(struct thread_samples *samples, const struct run *run,
                         const struct thread *thread)
{
    return load_stacks(samples, run, thread, false);
}

bool call_stacks_load(struct thread_samples *stacks, const struct run *run,
                      const struct thread *thread)
{
    return load_stacks(stacks, run, thread, true);
}

void thread_samples_free(struct thread_samples *samples)
{
    free(samples->frames.items);
    free(samples->overflows.items);
}
