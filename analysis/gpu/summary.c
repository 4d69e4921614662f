/* The GPU's section of the summary, and its findings: bound by copies, tiny kernels, an idle
 * device.
 */
#include "analysis/summary/summary.h"

#include <math.h>

#include "analysis/gpu/gpu.h"

#define TINY_KERNEL 10e-6 /* seconds: about what a launch costs the host */
#define LONGEST_LAUNCH 20e-6
#define MANY_LAUNCHES 1000
#define LEAST_LAUNCH_SHARE 0.1
#define LEAST_COPY_SHARE 0.15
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
        busy += device->busy;
        wall += device->process->wall;
        peak = fmax(peak, device->peak_memory);
    }
    add_figure(&section->result, "busy", "device busy", UNIT_FRACTION, busy / wall,
               copy_text(use->devices.count > 1 ? "of the run, on average" : "of the run"));
    const struct gpu_figures *kernels = &use->totals[GPU_KERNEL], *copies = &use->totals[GPU_COPY];
    const struct gpu_work *top = heaviest(use, GPU_KERNEL);
    if (top)
        add_figure(&section->result, "kernels", "kernels", UNIT_SECONDS, kernels->seconds,
                   format_text("in %s launch%s; most in %s",
                               with_commas((double)kernels->count).text,
                               kernels->count > 1 ? "es" : "", name_of(survey, top->region)));
    if (copies->count)
        add_figure(&section->result, "copies", "copies", UNIT_SECONDS, copies->seconds,
                   format_text("%s at %s", as_bytes(copies->bytes).text,
                               figure_text(UNIT_BYTES_PER_SECOND, gpu_bandwidth(copies)).text));
    add_figure(&section->result, "host", "host in CUDA calls", UNIT_SECONDS, use->in_calls,
               format_text("%s launching, %s synchronising", as_duration(use->launching).text,
                           as_duration(use->synchronising).text));
    add_figure(&section->result, "memory", "peak device memory", UNIT_BYTES, peak, NULL);
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    struct gpu_use use = gpu_use_of(survey->run, &survey->threads);
    if (use.devices.count)
        describe_work(survey, &use, section);
    FOR_EACH (caution, use.cautions) {
        char *earlier = section->result.note;
        section->result.note =
            format_text("%s%s%s", earlier ? earlier : "", earlier ? " " : "", *caution);
        free(earlier);
    }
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

static void find_copies(const struct survey *survey, const struct gpu_use *use,
                        finding_list *findings)
{
    const struct gpu_device *worst = use->devices.items;
    FOR_EACH (device, use->devices)
        worst = device->busy - device->computing > worst->busy - worst->computing ? device : worst;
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
        in_calls += strstr(name, "Launch") && !ends_with(name, "GraphLaunch") ? call->seconds : 0;
    }
    /* A launch that takes longer is waiting for room in the queue, behind longer kernels. */
    double cost = launches * fmin(in_calls / all_launches, LONGEST_LAUNCH);
    double saving = cost / (double)use->process_count;
    if (!commonest || launches < MANY_LAUNCHES ||
        !is_notable(survey, saving, LEAST_LAUNCH_SHARE, false))
        return false;
    add_finding(findings, use, commonest->region,
                (struct finding){
                    "gpu-tiny-kernels", "Tiny kernels", saving,
                    .evidence = format_text(
                        "%s launches run for %s on average, and cost the host about %s each. The "
                        "commonest is %s.",
                        with_commas(launches).text, as_duration(seconds / launches).text,
                        as_duration(cost / launches).text, name_of(survey, commonest->region)),
                    .advice = "Fuse them, give each more work, or launch them as a CUDA graph."});
    return true;
}

/* Judged by the least idle device, since the others may only be waiting for it. */
static void find_idle(const struct survey *survey, const struct gpu_use *use,
                      finding_list *findings)
{
    const struct gpu_device *busiest = use->devices.items;
    FOR_EACH (device, use->devices)
        busiest = device->busy > busiest->busy ? device : busiest;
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
    if (use.devices.count) {
        find_copies(survey, &use, findings);
        /* Work that was not recorded would look like idleness. */
        if (!find_tiny_kernels(survey, &use, findings) && !use.losses[LOSS_DROPPED])
            find_idle(survey, &use, findings);
    }
    gpu_use_free(&use);
}

static const struct finder gpu_finder = {find};
REGISTER(finder, gpu_finder);
