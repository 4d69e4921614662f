#include "analysis/gpu/recorded.h"

#include <math.h>

#include "analysis/readers/open.h"
#include "analysis/support/text.h"
#include "analysis/symbols/demangle.h"

typedef void item_reader(struct gpu_recorded *recorded, const struct process *process,
                         struct cursor *in);

void gpu_add_figures(struct gpu_figures *sum, const struct gpu_figures *more)
{
    if (more->timed_count)
        sum->shortest = sum->timed_count ? fmin(sum->shortest, more->shortest) : more->shortest;
    sum->longest = fmax(sum->longest, more->longest);
    sum->count += more->count;
    sum->timed_count += more->timed_count;
    sum->seconds += more->seconds;
    sum->bytes += more->bytes;
}

static void read_numbers(struct cursor *in, uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = cursor_number(in);
}

static void read_device(struct gpu_recorded *recorded, const struct process *process,
                        struct cursor *in)
{
    struct gpu_device device = {process, .name = cursor_text(in)};
    device.number = (uint32_t)cursor_number(in);
    device.busy = read_seconds(in);
    device.computing = read_seconds(in);
    device.span = read_seconds(in);
    device.peak_memory = (double)cursor_number(in);
    device.held_memory = (double)cursor_number(in);
    read_numbers(in, device.limits, GPU_LIMIT_COUNT);
    if (device.span == 0)
        device.busy = device.computing = device.span = NAN;
    if (!in->failed)
        APPEND(recorded->devices, device);
    in->next = in->end; /* later versions may add to it */
}

static void read_tally(struct gpu_recorded *recorded, const struct process *process,
                       struct cursor *in)
{
    struct gpu_tally tally = {.type = (enum gpu_work_type)cursor_index(in, GPU_WORK_TYPE_COUNT)};
    tally.region = read_region(in, process);
    tally.device = (uint32_t)cursor_number(in);
    tally.stream = (uint32_t)cursor_number(in) - 1;
    tally.figures.count = cursor_number(in);
    tally.figures.timed_count = cursor_number(in);
    tally.figures.seconds = read_seconds(in);
    tally.figures.shortest = read_seconds(in);
    tally.figures.longest = read_seconds(in);
    tally.figures.bytes = (double)cursor_number(in);
    uint64_t thread = cursor_number(in);
    tally.thread = thread ? process_thread_number(process, thread - 1) : NONE;
    tally.node = (uint32_t)cursor_number(in);
    tally.first_caller = recorded->callers.count;
    tally.caller_count = cursor_index(in, cursor_left(in));
    for (size_t i = 0; i < tally.caller_count; i++)
        APPEND(recorded->callers, read_region(in, process));
    if (tally.type == GPU_KERNEL) {
        tally.shape_varies = cursor_number(in);
        read_numbers(in, tally.shape, SHAPE_FIELD_COUNT);
    }
    tally.python_stack = (uint32_t)cursor_number(&recorded->stacks);
    if (!in->failed && tally.figures.count)
        APPEND(recorded->tallies, tally);
}

static void read_values(struct gpu_recorded *recorded, struct cursor *in, uint32_t region,
                        size_t count)
{
    struct gpu_measurement measurement = {.region = region};
    for (size_t i = 0; i < count || i < GPU_METRIC_COUNT; i++) {
        double value = i < count ? cursor_real(in) : NAN;
        if (i < GPU_METRIC_COUNT) /* later versions may have more */
            measurement.values[i] = value >= 0 && isfinite(value) ? value : NAN;
    }
    if (!in->failed)
        APPEND(recorded->measurements, measurement);
}

static void read_first_metrics(struct gpu_recorded *recorded, const struct process *process,
                               struct cursor *in)
{
    read_values(recorded, in, read_region(in, process), FIRST_GPU_METRIC_COUNT);
}

static void read_counters(struct gpu_recorded *recorded, const struct process *process,
                          struct cursor *in)
{
    uint32_t region = read_region(in, process);
    read_values(recorded, in, region, cursor_index(in, cursor_left(in)));
}

static void read_items(struct gpu_recorded *recorded, const struct process *process,
                       const char *tag, item_reader *read_item)
{
    for (const struct section *section = NULL;
         (section = process_section(process, tag, section));) {
        struct cursor in = section->content;
        while (cursor_left(&in))
            read_item(recorded, process, &in);
        recorded->is_damaged |= in.failed;
    }
}

static int by_thread(const void *left, const void *right)
{
    return COMPARE(((const struct gpu_tally *)left)->thread,
                   ((const struct gpu_tally *)right)->thread);
}

static int by_number(const void *left, const void *right)
{
    return COMPARE(((const struct gpu_device *)left)->number,
                   ((const struct gpu_device *)right)->number);
}

bool gpu_recorded_read(struct gpu_recorded *recorded, const struct process *process)
{
    const struct section *head = process_section(process, SECTION_GPU, NULL);
    if (!head)
        return false;
    struct cursor in = head->content;
    *recorded = (struct gpu_recorded){.failure = cursor_text(&in)};
    recorded->metrics_failure = cursor_text(&in);
    read_numbers(&in, recorded->losses, GPU_LOSS_COUNT);
    recorded->is_damaged = in.failed;
    read_items(recorded, process, SECTION_GPU_DEVICE, read_device);
    recorded->stacks = process_content(process, SECTION_GPU_STACKS);
    read_items(recorded, process, SECTION_GPU_WORK, read_tally);
    read_items(recorded, process, SECTION_GPU_METRICS, read_first_metrics);
    read_items(recorded, process, SECTION_GPU_COUNTERS, read_counters);
    SORT(recorded->devices, by_number);
    SORT(recorded->tallies, by_thread);
    return true;
}

void gpu_recorded_free(struct gpu_recorded *recorded)
{
    free(recorded->devices.items);
    free(recorded->tallies.items);
    free(recorded->callers.items);
    free(recorded->measurements.items);
}

static void name_kernels(struct run *run)
{
    FOR_EACH (region, run->regions)
        if (region->kind == KIND_GPU_DEVICE && starts_with(region->name, "_Z"))
            region->name = run_own(run, demangle(region->name, false));
}

static const struct model_extension kernel_names = {.run_opened = name_kernels};
REGISTER(model_extension, kernel_names);
