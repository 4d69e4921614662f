/* pprof --gpu */
#include "analysis/views/view.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/gpu/gpu.h"
#include "analysis/gpu/kernel_profile.h"

static struct figure or_dash(struct figure (*as_text)(double), double value)
{
    return isfinite(value) ? as_text(value) : (struct figure){"-"};
}

static struct figure as_stream(uint32_t device, uint32_t stream)
{
    struct figure figure;
    if (stream == GPU_OTHER_STREAMS)
        snprintf(figure.text, sizeof figure.text, "%u/-", device);
    else
        snprintf(figure.text, sizeof figure.text, "%u/%u", device, stream);
    return figure;
}

static void end_with_region(const struct report *report, uint32_t region)
{
    fputs("  ", stdout);
    print_region(report->run, region, false);
    putchar('\n');
}

/* Prints the title before the first row. False for a row past the limit. */
static bool begin_row(const struct report *report, size_t *count, const char *heading)
{
    if (!*count)
        printf("\n%s\n", heading);
    return ++*count <= report->row_limit;
}

static void print_devices(const struct report *report, const struct gpu_use *use)
{
    size_t count = 0;
    FOR_EACH (device, use->devices) {
        if (!begin_row(
                report, &count,
                "DEVICES (overlapping work counts once):\n"
                "  Node Device       Busy  Of run In kernels  First-last  Peak memory  Name"))
            continue;
        printf("%6d %6u %10s %7s %10s %11s %12s  ", process_node(device->process), device->number,
               or_dash(as_duration, device->busy).text,
               or_dash(as_percentage, device->busy / device->process->wall).text,
               or_dash(as_duration, device->computing).text,
               or_dash(as_duration, device->span).text, as_bytes(device->peak_memory).text);
        print_name(stdout, device->name);
        putchar('\n');
    }
    print_left_out(report->row_limit, count);
}

static void print_sides(const char *label, const uint64_t *sides)
{
    printf("%s %" PRIu64, label, sides[0]);
    for (int i = 1; i < 3; i++)
        if (sides[i] > 1 || sides[2] > 1)
            printf("x%" PRIu64, sides[i]);
}

static void print_arithmetic(const struct kernel_profile *profile, const double *metrics)
{
    if (!isfinite(profile->operations))
        return;
    printf("    arithmetic: %s operations", with_commas(profile->operations).text);
    for (const struct kernel_precision *each = profile->precisions;
         each < profile->precisions + PRECISION_COUNT; each++)
        if (each->operations > 0)
            printf(", %s %s", as_percentage(each->operations / profile->operations).text,
                   each->name);
    if (metrics[METRIC_TENSOR_USE] > 0)
        printf("; tensor cores busy %s", as_percentage(metrics[METRIC_TENSOR_USE]).text);
    if (isfinite(metrics[METRIC_ACTIVE_THREADS]))
        printf("; %.1f threads active in a warp", metrics[METRIC_ACTIVE_THREADS]);
    putchar('\n');
    if (profile->roof > 0)
        printf("    roofline: %.0f GFLOP/s at %.3g operations per byte of DRAM, %s of the %s roof "
               "of %.0f GFLOP/s\n",
               profile->rate / 1e9, profile->intensity,
               as_percentage(profile->rate / profile->roof).text,
               profile->roof < profile->peak_rate ? "memory" : "arithmetic", profile->roof / 1e9);
}

static void print_metrics(const struct gpu_work *kernel)
{
    const double *metrics = kernel->metrics;
    struct kernel_profile profile = kernel_profile_of(metrics);
    printf("    first launch: achieved occupancy %s, compute throughput %s, memory throughput %s\n",
           or_dash(as_percentage, metrics[METRIC_ACHIEVED_OCCUPANCY]).text,
           or_dash(as_percentage, metrics[METRIC_COMPUTE_THROUGHPUT]).text,
           or_dash(as_percentage, metrics[METRIC_MEMORY_THROUGHPUT]).text);
    print_arithmetic(&profile, metrics);
    for (const struct kernel_level *level = profile.levels; level < profile.levels + LEVEL_COUNT;
         level++) {
        if (!isfinite(level->bytes))
            continue;
        printf("    %s: %s, %s of peak", level->name, as_bytes(level->bytes).text,
               or_dash(as_percentage, level->throughput).text);
        if (isfinite(level->hit_rate))
            printf(", %s hits", as_percentage(level->hit_rate).text);
        putchar('\n');
    }
    for (size_t i = 0; i < profile.stall_count; i++)
        printf("%s %s (%s)%s", i ? "," : "    warps wait for", profile.stalls[i].reason,
               as_percentage(profile.stalls[i].share).text,
               i + 1 == profile.stall_count ? "\n" : "");
    char *limit = kernel_limit(metrics, kernel->occupancy.waves);
    if (limit)
        printf("    %s\n", limit);
    free(limit);
}

static void print_kernel_details(const struct gpu_work *kernel)
{
    const uint64_t *shape = kernel->shape;
    double shared = (double)shape[SHAPE_STATIC_SHARED] + (double)shape[SHAPE_DYNAMIC_SHARED];
    if (shape[SHAPE_GRID]) {
        print_sides(kernel->shape_varies ? "    longest launch: grid" : "    grid",
                    shape + SHAPE_GRID);
        if (shape[SHAPE_BLOCK])
            print_sides(", block", shape + SHAPE_BLOCK);
        else
            fputs(", block chosen by the runtime", stdout);
        if (shape[SHAPE_REGISTERS])
            printf(", %" PRIu64 " registers", shape[SHAPE_REGISTERS]);
        if (shape[SHAPE_REGISTERS] || shared > 0)
            printf(", %s shared", as_bytes(shared).text);
        if (shape[SHAPE_LOCAL])
            printf(", %s local", as_bytes((double)shape[SHAPE_LOCAL]).text);
        putchar('\n');
    }
    if (isfinite(kernel->occupancy.waves))
        printf("    theoretical occupancy %s%s%s; %.2f waves\n",
               as_percentage(kernel->occupancy.share).text,
               *kernel->occupancy.limit ? ", limited by " : "", kernel->occupancy.limit,
               kernel->occupancy.waves);
    if (kernel->metrics)
        print_metrics(kernel);
}

static void print_kernels(const struct report *report, const struct gpu_use *use)
{
    size_t count = 0;
    FOR_EACH (work, use->works) {
        if (work->type != GPU_KERNEL ||
            !begin_row(
                report, &count,
                "KERNELS:\n %Time       Time    Launches       Mean        Min        Max  Name"))
            continue;
        const struct gpu_figures *figures = &work->figures;
        printf("%6s %10s %11s %10s %10s %10s",
               or_dash(as_percentage, gpu_time(figures) / use->totals[GPU_KERNEL].seconds).text,
               or_dash(as_duration, gpu_time(figures)).text,
               with_commas((double)figures->count).text,
               or_dash(as_duration, gpu_mean_time(figures)).text,
               or_dash(as_duration, figures->timed_count ? figures->shortest : NAN).text,
               or_dash(as_duration, figures->timed_count ? figures->longest : NAN).text);
        end_with_region(report, work->region);
        print_kernel_details(work);
    }
    print_left_out(report->row_limit, count);
}

static void print_figures(const struct gpu_figures *figures)
{
    printf("%10s %11s %17s", or_dash(as_duration, gpu_time(figures)).text,
           with_commas((double)figures->count).text,
           or_dash(with_commas, figures->bytes > 0 ? figures->bytes : NAN).text);
}

#define FIGURE_HEADINGS "      Time       Count             Bytes"

static void print_transfers(const struct report *report, const struct gpu_use *use)
{
    size_t count = 0;
    FOR_EACH (work, use->works) {
        if (work->type == GPU_KERNEL ||
            !begin_row(report, &count,
                       "COPIES, MEMSETS AND ALLOCATIONS:\n" FIGURE_HEADINGS "    Bytes/s  Name"))
            continue;
        print_figures(&work->figures);
        printf(" %10s", or_dash(as_bytes, gpu_bandwidth(&work->figures)).text);
        end_with_region(report, work->region);
    }
    print_left_out(report->row_limit, count);
}

static void print_streams(const struct report *report, const struct gpu_use *use)
{
    size_t count = 0;
    FOR_EACH (stream, use->streams)
        if (begin_row(report, &count,
                      "STREAMS:\nDevice/stream     Kernels       Time   Transfers       Time"))
            printf("%13s %11s %10s %11s %10s\n", as_stream(stream->device, stream->stream).text,
                   with_commas((double)stream->kernels.count).text,
                   or_dash(as_duration, gpu_time(&stream->kernels)).text,
                   with_commas((double)stream->transfers.count).text,
                   or_dash(as_duration, gpu_time(&stream->transfers)).text);
    print_left_out(report->row_limit, count);
}

static void print_paths(const struct report *report, const struct gpu_use *use, bool of_allocations)
{
    size_t count = 0;
    FOR_EACH (path, use->paths) {
        if ((path->type == GPU_ALLOCATION) != of_allocations ||
            !begin_row(report, &count,
                       of_allocations
                           ? "ALLOCATIONS BY CALL PATH:\n" FIGURE_HEADINGS " Device/stream  Path"
                           : "DEVICE WORK BY CALL PATH:\n" FIGURE_HEADINGS " Device/stream  Path"))
            continue;
        print_figures(&path->figures);
        printf(" %13s  ", as_stream(path->device, path->stream).text);
        print_call_path(*path->path ? path->path : "(unknown path)", report->row_limit);
        fputs(" => ", stdout);
        print_region(report->run, path->region, false);
        putchar('\n');
    }
    print_left_out(report->row_limit, count);
}

static void print_calls(const struct report *report, const struct gpu_use *use)
{
    size_t count = 0;
    FOR_EACH (call, use->calls) {
        if (!begin_row(
                report, &count,
                "CALLS AND CONSTRUCTS (host time):\n      Time       Calls       Mean  Name"))
            continue;
        printf("%10s %11s %10s", as_duration(call->seconds).text,
               with_commas((double)call->calls).text,
               or_dash(as_duration, call->seconds / (double)call->calls).text);
        end_with_region(report, call->region);
    }
    print_left_out(report->row_limit, count);
}

static void print_gpu(const struct report *report, const char *value)
{
    (void)value;
    struct gpu_use use = gpu_use_of(report->run, &report->threads);
    if (!use.process_count)
        puts("No GPU activity was recorded. If the program uses a device, prof doctor says why.");
    else
        printf("GPU activity of %s process%s. Device time is apart from the host's, and overlaps "
               "it.\n",
               with_commas((double)use.process_count).text,
               use.process_count > 1 ? "es, summed" : "");
    FOR_EACH (caution, use.cautions) {
        print_name(stdout, *caution);
        putchar('\n');
    }
    print_devices(report, &use);
    print_kernels(report, &use);
    print_transfers(report, &use);
    print_streams(report, &use);
    print_paths(report, &use, false);
    print_paths(report, &use, true);
    print_calls(report, &use);
    gpu_use_free(&use);
}

static const struct view gpu = {"gpu", NULL,
                                "kernels, copies and the calls behind them, on any device",
                                print_gpu, .follows_metric = false};
REGISTER(view, gpu);
