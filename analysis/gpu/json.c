/* prof export --format gpu-json */
#include "analysis/gpu/json.h"

#include <math.h>

#include "analysis/exporters/exporter.h"
#include "analysis/gpu/kernel_profile.h"

static json_t *count_json(uint64_t count)
{
    return json_figure((double)count);
}

static json_t *name_json(const struct run *run, uint32_t region)
{
    return json_text(run->regions.items[region].name);
}

static json_t *stream_json(uint32_t stream)
{
    return json_figure(stream == GPU_OTHER_STREAMS ? NAN : (double)stream);
}

static json_t *figures_json(const struct gpu_figures *figures)
{
    double if_timed = figures->timed_count ? 1 : NAN;
    return JSON_OF(
        {"count", count_json(figures->count)}, {"seconds", json_figure(gpu_time(figures))},
        {"mean", json_figure(gpu_mean_time(figures))},
        {"min", json_figure(if_timed * figures->shortest)},
        {"max", json_figure(if_timed * figures->longest)}, {"bytes", json_figure(figures->bytes)},
        {"bandwidth", json_figure(gpu_bandwidth(figures))});
}

static json_t *sides_json(const uint64_t *sides)
{
    return json_figures((double[]){(double)sides[0], (double)sides[1], (double)sides[2]}, 3);
}

static json_t *profile_json(const struct gpu_work *kernel)
{
    struct kernel_profile profile = kernel_profile_of(kernel->metrics);
    json_t *precisions = json_array(), *levels = json_array(), *stalls = json_array();
    for (const struct kernel_precision *each = profile.precisions;
         each < profile.precisions + PRECISION_COUNT; each++)
        json_array_append_new(precisions,
                              JSON_OF({"name", json_text(each->name)},
                                      {"operations", json_figure(each->operations)},
                                      {"peak_flops_per_second", json_figure(each->peak_rate)}));
    for (const struct kernel_level *each = profile.levels; each < profile.levels + LEVEL_COUNT;
         each++)
        json_array_append_new(levels, JSON_OF({"name", json_text(each->name)},
                                              {"bytes", json_figure(each->bytes)},
                                              {"hit_rate", json_figure(each->hit_rate)},
                                              {"throughput", json_figure(each->throughput)}));
    for (const struct kernel_stall *each = profile.stalls;
         each < profile.stalls + profile.stall_count; each++)
        json_array_append_new(stalls, JSON_OF({"reason", json_text(each->reason)},
                                              {"share", json_figure(each->share)}));
    char *limit = kernel_limit(kernel->metrics, kernel->occupancy.waves);
    json_t *json = JSON_OF({"seconds", json_figure(profile.seconds)},
                           {"operations", json_figure(profile.operations)},
                           {"flops_per_second", json_figure(profile.rate)},
                           {"intensity", json_figure(profile.intensity)},
                           {"roof_flops_per_second", json_figure(profile.roof)},
                           {"peak_bytes_per_second", json_figure(profile.peak_bandwidth)},
                           {"tensor_use", json_figure(kernel->metrics[METRIC_TENSOR_USE])},
                           {"active_threads", json_figure(kernel->metrics[METRIC_ACTIVE_THREADS])},
                           {"precisions", precisions}, {"levels", levels}, {"stalls", stalls},
                           {"limit", json_text(limit ?: "")});
    free(limit);
    return json;
}

static json_t *work_json(const struct run *run, const struct gpu_work *work)
{
    json_t *json = JSON_ADD(figures_json(&work->figures), {"name", name_json(run, work->region)},
                            {"type", json_text(gpu_work_type_name(work->type))});
    if (work->type != GPU_KERNEL)
        return json;
    const double *metrics = work->metrics;
    JSON_ADD(
        json,
        {"achieved_occupancy", json_figure(metrics ? metrics[METRIC_ACHIEVED_OCCUPANCY] : NAN)},
        {"compute_throughput", json_figure(metrics ? metrics[METRIC_COMPUTE_THROUGHPUT] : NAN)},
        {"memory_throughput", json_figure(metrics ? metrics[METRIC_MEMORY_THROUGHPUT] : NAN)});
    if (metrics)
        JSON_ADD(json, {"first_launch", profile_json(work)});
    if (!work->shape[SHAPE_GRID])
        return json;
    return JSON_ADD(
        json, {"grid", sides_json(work->shape + SHAPE_GRID)},
        {"block",
         work->shape[SHAPE_BLOCK] ? sides_json(work->shape + SHAPE_BLOCK) : json_figure(NAN)},
        {"registers",
         json_figure(work->shape[SHAPE_REGISTERS] ? (double)work->shape[SHAPE_REGISTERS] : NAN)},
        {"static_shared", count_json(work->shape[SHAPE_STATIC_SHARED])},
        {"dynamic_shared", count_json(work->shape[SHAPE_DYNAMIC_SHARED])},
        {"local", count_json(work->shape[SHAPE_LOCAL])},
        {"shape_varies", json_boolean(work->shape_varies)},
        {"occupancy", json_figure(work->occupancy.share)},
        {"occupancy_limit", json_text(work->occupancy.limit)},
        {"waves", json_figure(work->occupancy.waves)});
}

static json_t *device_json(const struct gpu_device *device)
{
    return JSON_OF(
        {"rank", json_figure(process_node(device->process))},
        {"pid", json_figure(device->process->id)}, {"device", count_json(device->number)},
        {"name", json_text(device->name)}, {"busy", json_figure(device->busy)},
        {"in_kernels", json_figure(device->computing)}, {"span", json_figure(device->span)},
        {"wall", json_figure(device->process->wall)},
        {"peak_memory", json_figure(device->peak_memory)},
        {"held_memory", json_figure(device->held_memory)});
}

static json_t *path_json(const struct run *run, const struct gpu_path *path)
{
    return JSON_ADD(figures_json(&path->figures), {"path", json_text(path->path)},
                    {"name", name_json(run, path->region)},
                    {"type", json_text(gpu_work_type_name(path->type))},
                    {"device", count_json(path->device)}, {"stream", stream_json(path->stream)});
}

void put_gpu_use(struct json_document *to, const struct run *run, const struct gpu_use *use,
                 size_t most)
{
    JSON_PUT(to, {"processes", count_json(use->process_count)},
             {"cautions", JSON_EACH(caution, use->cautions, json_text(*caution))},
             {"dropped", count_json(use->losses[LOSS_DROPPED])},
             {"untimed", count_json(use->losses[LOSS_UNTIMED])},
             {"unplaced", count_json(use->losses[LOSS_UNPLACED])});
    JSON_PUT_EACH(to, "devices", device, FIRST_OF(use->devices, most), device_json(device));
    JSON_PUT_EACH(to, "work", work, FIRST_OF(use->works, most), work_json(run, work));
    JSON_PUT_EACH(to, "paths", path, FIRST_OF(use->paths, most), path_json(run, path));
    JSON_PUT_EACH(to, "streams", stream, FIRST_OF(use->streams, most),
                  JSON_OF({"device", count_json(stream->device)},
                          {"stream", stream_json(stream->stream)},
                          {"kernels", figures_json(&stream->kernels)},
                          {"transfers", figures_json(&stream->transfers)}));
    JSON_PUT_EACH(to, "calls", call, FIRST_OF(use->calls, most),
                  JSON_OF({"name", name_json(run, call->region)},
                          {"calls", count_json(call->calls)},
                          {"seconds", json_figure(call->seconds)},
                          {"mapped_again", json_figure(call->mapped_again)}));
}

static void write_gpu_json(struct run *run, FILE *out)
{
    thread_list threads = all_threads(run);
    struct gpu_use use = gpu_use_of(run, &threads);
    struct json_document document = json_begin(out);
    put_gpu_use(&document, run, &use, SIZE_MAX);
    json_end(&document);
    gpu_use_free(&use);
    free(threads.items);
}

static const struct exporter gpu_json = {"gpu-json", "the figures of pprof --gpu",
                                         .write_stream = write_gpu_json};
REGISTER(exporter, gpu_json);
