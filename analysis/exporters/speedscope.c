/* speedscope's own format: a profile for each thread, after one for their sum. Each is the call
   tree laid out as events, with the largest callee first, so its size is linear in the tree's. */
#include <math.h>

#include "analysis/analyses/merge.h"
#include "analysis/analyses/tree_outline.h"
#include "analysis/exporters/digits.h"
#include "analysis/exporters/exporter.h"
#include "analysis/json/values.h"

#define LARGEST_WHOLE 9e15 /* that JavaScript holds exactly */

struct writing {
    FILE *out;
    double scale;
    uint64_t now;
    bool has_events;
};

static void put_event(struct writing *writing, char type, uint32_t region)
{
    fputs_unlocked(writing->has_events ? ",{\"type\":\"" : "{\"type\":\"", writing->out);
    putc_unlocked(type, writing->out);
    fputs_unlocked("\",\"frame\":", writing->out);
    put_whole(writing->out, region);
    fputs_unlocked(",\"at\":", writing->out);
    put_whole(writing->out, writing->now);
    putc_unlocked('}', writing->out);
    writing->has_events = true;
}

static void open_frame(struct writing *writing, uint32_t region, const struct amount *amount)
{
    put_event(writing, 'O', region);
    writing->now +=
        (uint64_t)fmin(LARGEST_WHOLE, fmax(0, round(amount->exclusive * writing->scale)));
}

static void put_events(struct writing *writing, const struct profile *profile)
{
    struct tree_outline outline = tree_outline_of(profile, 0, SIZE_MAX);
    LIST_OF(struct outline_line) open = {0};
    for (size_t i = 0; i <= outline.lines.count; i++) {
        const struct outline_line *line = i < outline.lines.count ? &outline.lines.items[i] : NULL;
        while (open.count && (!line || open.items[open.count - 1].depth >= line->depth))
            put_event(writing, 'C', profile->nodes.items[open.items[--open.count].node].region);
        if (line && node_amounts(profile, line->node)->inclusive > 0) {
            APPEND(open, *line);
            open_frame(writing, profile->nodes.items[line->node].region,
                       node_amounts(profile, line->node));
        }
    }
    for (size_t i = 0; !profile->nodes.count && i < profile->rows.count; i++) {
        const struct row *row = &profile->rows.items[i];
        open_frame(writing, row->region, row_amounts(profile, row));
        put_event(writing, 'C', row->region);
    }
    free(open.items);
    free(outline.lines.items);
}

/* Frees the name. */
static void put_profile(const struct run *run, const struct profile *profile, char *name, FILE *out)
{
    bool is_time = run->metrics.items->is_time;
    struct writing writing = {out, .scale = is_time ? 1e9 : 1};
    char *quoted = json_quoted(name);
    fprintf(out, "{\"type\":\"evented\",\"name\":%s,\"unit\":\"%s\",\"events\":[", quoted,
            is_time ? "nanoseconds" : "none");
    put_events(&writing, profile);
    fprintf(out, "],\"startValue\":0,\"endValue\":%llu}", (unsigned long long)writing.now);
    free(quoted);
    free(name);
}

static char *name_of(const struct run *run, const struct thread *thread)
{
    const struct process *process = thread->process;
    return process_is_rank(process)
               ? format_text("rank %d, thread %u", process->rank, thread->number)
           : run->processes.count > 1
               ? format_text("process %d, thread %u", process->id, thread->number)
               : format_text("thread %u", thread->number);
}

static json_t *frame_json(const struct region *region)
{
    return JSON_OF({"name", json_text(region->name)},
                   {"file", *region->file ? json_text(region->file) : NULL},
                   {"line", region->line ? json_integer(region->line) : NULL});
}

static void write_speedscope(struct run *run, FILE *out)
{
    fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\"profiles\":[\n",
          out);
    struct profile profile = {0};
    if (run->threads.count > 1) {
        thread_list threads = all_threads(run);
        struct profile sum = merge_threads(run, &threads);
        put_profile(run, &sum, format_text("sum of %zu threads", threads.count), out);
        profile_free(&sum);
        free(threads.items);
    }
    FOR_EACH (thread, run->threads) {
        profile_load(&profile, run, thread);
        fputs(run->threads.count > 1 ? ",\n" : "", out);
        put_profile(run, &profile, name_of(run, thread), out);
    }
    profile_free(&profile);
    fputs("],\n", out);
    json_print_members(
        out,
        JSON_OF(
            {"name", json_text(*run_fact(run, "command") ? run_fact(run, "command") : run->path)},
            {"exporter", json_text("prof")},
            {"shared", JSON_OF({"frames", JSON_EACH(region, run->regions, frame_json(region))})}));
    fputs("}\n", out);
}

static const struct exporter speedscope = {"speedscope", "each rank's call tree, for speedscope",
                                           .write_stream = write_speedscope,
                                           .default_path = "profile.speedscope.json"};
REGISTER(exporter, speedscope);
