/* The GPU's section of the summary, and its findings: data mapped again, bound by copies, tiny
   kernels, an idle device. */
#include "analysis/summary/summary.h"

#include <math.h>

#include "analysis/gpu/gpu.h"
#include "analysis/gpu/kernel_profile.h"

#define TINY_KERNEL 10e-6 /* seconds: about what a launch costs the host */
#define LONGEST_LAUNCH 20e-6
#define MANY_LAUNCHES 1000
#define LEAST_LAUNCH_SHARE 0.1
#define LEAST_COPY_SHARE 0.15
#define LEAST_MAPPING_SHARE 0.05
#define MANY_STEPS 5
#define LEAST_IDLE_SHARE 0.3

static const struct gpu_work *heaviest(const struct gpu_use *use, enum gpu_work_type type)
{
    FOR_EACH (work, use->works)
        if (work->type == type)
            return work;
    return NULL;
}

static const char *name_of(const struct survey *survey, uint32_t region)
{
    return survey->run->regions.items[region].name;
}

static void describe_work(const struct survey *survey, const struct gpu_use *use,
                          struct summary_section *section)
{
    double busy = 0, wall = 0, peak = 0;
    FOR_EACH (device, use->devices) {
        busy += fmax(device->busy, 0);
        wall += device->busy > 0 ? device->process->wall : 0;
        peak = fmax(peak, device->peak_memory);
    }
    if (wall > 0)
        add_figure(&section->result, "busy", "device busy", UNIT_FRACTION, busy / wall,
                   copy_text(use->devices.count > 1 ? "of the run, on average" : "of the run"));
    const struct gpu_figures *kernels = &use->totals[GPU_KERNEL], *copies = &use->totals[GPU_COPY];
    const struct gpu_work *top = heaviest(use, GPU_KERNEL);
    if (top)
        add_figure(&section->result, "kernels", "kernels", UNIT_SECONDS, gpu_time(kernels),
                   format_text("in %s launch%s; most in %s",
                               with_commas((double)kernels->count).text,
                               kernels->count > 1 ? "es" : "", name_of(survey, top->region)));
    if (copies->count)
        add_figure(&section->result, "copies", "copies", UNIT_SECONDS, gpu_time(copies),
                   copies->timed_count
                       ? format_text("%s at %s", as_bytes(copies->bytes).text,
                                     figure_text(UNIT_BYTES_PER_SECOND, gpu_bandwidth(copies)).text)
                       : copy_text(as_bytes(copies->bytes).text));
    add_figure(&section->result, "host", "host in GPU calls", UNIT_SECONDS, use->in_calls,
               use->launching + use->synchronising > 0
                   ? format_text("%s launching, %s synchronising", as_duration(use->launching).text,
                                 as_duration(use->synchronising).text)
                   : NULL);
    if (peak > 0)
        add_figure(&section->result, "memory", "peak device memory", UNIT_BYTES, peak, NULL);
}

static void add_note(struct summary_section *section, const char *sentence)
{
    char *earlier = section->result.note;
    section->result.note =
        format_text("%s%s%s", earlier ? earlier : "", earlier ? " " : "", sentence);
    free(earlier);
}

/* Of the longest kernel that has metrics. */
static void describe_limit(const struct survey *survey, const struct gpu_use *use,
                           struct summary_section *section)
{
    const struct gpu_work *kernel = NULL;
    FOR_EACH (work, use->works)
        kernel = kernel || !work->metrics ? kernel : work;
    char *limit = kernel ? kernel_limit(kernel->metrics, kernel->occupancy.waves) : NULL;
    if (!limit)
        return;
    char *sentence = format_text("%s: %s", name_of(survey, kernel->region), limit);
    add_note(section, sentence);
    free(sentence);
    free(limit);
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    struct gpu_use use = gpu_use_of(survey->run, &survey->threads);
    if (use.devices.count)
        describe_work(survey, &use, section);
    describe_limit(survey, &use, section);
    FOR_EACH (caution, use.cautions)
        add_note(section, *caution);
    gpu_use_free(&use);
}

static const struct summary_part gpu_part = {"gpu", "GPU, in all", 35, describe};
REGISTER(summary_part, gpu_part);

static void add_finding(finding_list *findings, const struct gpu_use *use, uint32_t region,
                        struct finding finding)
{
    finding.view = "gpu";
    finding.region = region;
    finding.routine = NONE;
    FOR_EACH (path, use->paths)
        if (path->region == region && finding.routine == NONE)
            finding.routine = path->routine;
    APPEND(*findings, finding);
}

static const struct gpu_path *longest_copy_by(const struct gpu_use *use, const char *construct)
{
    FOR_EACH (path, use->paths) {
        const char *step = path->type == GPU_COPY ? strstr(path->path, construct) : NULL;
        if (step && (!step[strlen(construct)] || step[strlen(construct)] == ' '))
            return path;
    }
    return NULL;
}

/* A further sentence, if the path says which variable was copied. */
static char *name_copy(const struct gpu_path *path)
{
    const char *text = path ? path->path : "";
    const char *step = strstr(text, "> " GPU_UPLOAD_OF) ?: strstr(text, "> " GPU_DOWNLOAD_OF);
    if (!step)
        return copy_text("");
    const char *end = strstr(step += strlen("> "), " => ") ?: step + strlen(step);
    return format_text(" Its longest is the %.*s.", (int)(end - step), step);
}

/* The copies' time is shared out by their bytes. */
static bool find_mapping(const struct survey *survey, const struct gpu_use *use,
                         finding_list *findings)
{
    const struct gpu_call *worst = NULL;
    double bytes = 0;
    FOR_EACH (call, use->calls) {
        if (call->mapped_again == 0 || call->calls < MANY_STEPS * use->process_count)
            continue;
        bytes += call->mapped_again;
        worst = worst && worst->mapped_again >= call->mapped_again ? worst : call;
    }
    const struct gpu_figures *copies = &use->totals[GPU_COPY];
    double seconds = copies->seconds * fmin(1, bytes / copies->bytes);
    double saving = seconds / (double)use->process_count;
    if (!worst || !is_notable(survey, saving, LEAST_MAPPING_SHARE, false))
        return false;
    const char *construct = name_of(survey, worst->region);
    const struct gpu_path *path = longest_copy_by(use, construct);
    char *longest = name_copy(path);
    struct finding finding = {
        "gpu-mapped-again",
        "Data copied again at every step",
        saving,
        path ? path->routine : NONE,
        worst->region,
        format_text(
            "Directives copy %s that they have copied before, which takes about %s. Most "
            "is by %s, which runs %s times and copies %s again each time.%s",
            as_bytes(bytes).text, as_duration(seconds).text, construct,
            with_commas((double)worst->calls).text,
            as_bytes(worst->mapped_again / (double)(worst->calls - use->process_count)).text,
            longest),
        starts_with(construct, "acc")
            ? "Put an `acc data` region around the loop of steps, so that the arrays stay on the "
              "device, and use `acc update` for what the host needs."
            : "Put an `omp target data` region around the loop of steps, so that the arrays stay "
              "on the device, and use `omp target update` for what the host needs.",
        .view = "gpu"};
    APPEND(*findings, finding);
    free(longest);
    return true;
}

static void find_copies(const struct survey *survey, const struct gpu_use *use,
                        finding_list *findings)
{
    const struct gpu_device *worst = use->devices.items;
    FOR_EACH (device, use->devices)
        if (isnan(worst->busy) || device->busy - device->computing > worst->busy - worst->computing)
            worst = device;
    const struct gpu_work *copy = heaviest(use, GPU_COPY);
    double exposed = worst->busy - worst->computing;
    if (!copy || use->totals[GPU_COPY].seconds < use->totals[GPU_MEMSET].seconds ||
        !is_notable(survey, exposed, LEAST_COPY_SHARE, false))
        return;
    add_finding(
        findings, use, copy->region,
        (struct finding){
            "gpu-copies", "GPU bound by copies", exposed,
            .evidence = format_text(
                "The device moves data with no kernel running for %s, against %s in kernels. The "
                "longest is %s: %s at %s.",
                as_duration(exposed).text, as_duration(worst->computing).text,
                name_of(survey, copy->region), as_bytes(copy->figures.bytes).text,
                figure_text(UNIT_BYTES_PER_SECOND, gpu_bandwidth(&copy->figures)).text),
            .advice = ends_with(name_of(survey, copy->region), GPU_PAGEABLE_SUFFIX)
                          ? "Keep the data on the device between kernels, or pin the host's memory "
                            "(cudaMallocHost), which is faster and lets copies overlap kernels."
                          : "Keep the data on the device between kernels, or overlap copies with "
                            "kernels on separate streams."});
}

/* Graphs launch tiny kernels at little cost to the host, and so are not blamed. */
static bool find_tiny_kernels(const struct survey *survey, const struct gpu_use *use,
                              finding_list *findings)
{
    const struct gpu_path *commonest = NULL;
    double all_launches = 0, launches = 0, seconds = 0, in_calls = 0;
    FOR_EACH (path, use->paths) {
        if (path->type != GPU_KERNEL || ends_with(path->path, "GraphLaunch"))
            continue;
        all_launches += (double)path->figures.count;
        if (!(gpu_mean_time(&path->figures) < TINY_KERNEL))
            continue;
        launches += (double)path->figures.count;
        seconds += path->figures.seconds;
        commonest = commonest && commonest->figures.count >= path->figures.count ? commonest : path;
    }
    FOR_EACH (call, use->calls) {
        const char *name = name_of(survey, call->region);
        in_calls += gpu_call_launches(name) && !ends_with(name, "GraphLaunch") ? call->seconds : 0;
    }
    /* A launch that takes longer is waiting for room in the queue, behind longer kernels. */
    double cost = launches * fmin(in_calls / all_launches, LONGEST_LAUNCH);
    double saving = cost / (double)use->process_count;
    if (!commonest || launches < MANY_LAUNCHES ||
        !is_notable(survey, saving, LEAST_LAUNCH_SHARE, false))
        return false;
    add_finding(
        findings, use, commonest->region,
        (struct finding){
            "gpu-tiny-kernels", "Tiny kernels", saving,
            .evidence = format_text(
                "%s launches run for %s on average, and cost the host about %s each. The "
                "commonest is %s.",
                with_commas(launches).text, as_duration(seconds / launches).text,
                as_duration(cost / launches).text, name_of(survey, commonest->region)),
            .advice = strstr(commonest->path, "clEnqueue")
                          ? "Fuse them, or give each more work."
                          : "Fuse them, give each more work, or launch them as a CUDA graph."});
    return true;
}

/* Judged by the least idle device, since the others may only be waiting for it. */
static void find_idle(const struct survey *survey, const struct gpu_use *use,
                      finding_list *findings)
{
    const struct gpu_device *busiest = use->devices.items;
    FOR_EACH (device, use->devices)
        busiest = isnan(busiest->busy) || device->busy > busiest->busy ? device : busiest;
    double idle = busiest->span - busiest->busy;
    if (idle < busiest->busy || !is_notable(survey, idle, LEAST_IDLE_SHARE, false))
        return;
    uint32_t hottest = hottest_region(survey, survey->slowest->thread);
    APPEND(*findings,
           (struct finding){
               "gpu-idle", "Idle GPU", idle,
               routine_using(survey, survey->slowest->thread, hottest), NONE,
               format_text("Between its first and last work, the device has none from %s for %s "
                           "(%.0f%%). The routine is the host's hottest.",
                           use->process_count > 1 ? "the busiest process" : "the program",
                           as_duration(idle).text, 100 * idle / busiest->span),
               "Move the host's work to the device, or overlap the two: launch first, and "
               "synchronise as late as possible.",
               .view = "gpu"});
}

static void find(const struct survey *survey, finding_list *findings)
{
    struct gpu_use use = gpu_use_of(survey->run, &survey->threads);
    if (use.totals[GPU_KERNEL].timed_count || use.totals[GPU_COPY].timed_count) {
        if (!find_mapping(survey, &use, findings))
            find_copies(survey, &use, findings);
        /* Work that was not recorded would look like idleness. */
        if (!find_tiny_kernels(survey, &use, findings) && !use.losses[LOSS_DROPPED])
            find_idle(survey, &use, findings);
    }
    gpu_use_free(&use);
}

static const struct finder gpu_finder = {find};
REGISTER(finder, gpu_finder);
