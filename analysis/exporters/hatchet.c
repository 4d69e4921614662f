/* What Hatchet's GraphFrame.from_json reads: the call tree of all ranks, and a row for each of its
   nodes on each rank. Hatchet expects every such row, so a path that a rank never took has zeros.
 */
#include "analysis/analyses/merge.h"
#include "analysis/exporters/digits.h"
#include "analysis/exporters/exporter.h"
#include "analysis/json/values.h"

#define LARGEST_DECIMAL 1e18

struct writing {
    struct run *run;
    FILE *out;
    struct merging all; /* it is never finished early, so that it can place each thread's nodes */
    struct profile thread;
    text_list labels;  /* for each node, the members that every row of it has */
    text_list columns; /* for each metric, the quoted names of its two */
};

/* A profile without call paths has its rows below a root. */
static void load_tree(struct writing *writing, const struct thread *thread)
{
    struct profile *profile = &writing->thread;
    profile_load(profile, writing->run, thread);
    if (!profile->nodes.count) {
        uint32_t root =
            run_add_region(writing->run, (struct region){KIND_ROOT, "(program)", "", 0, 0});
        profile_add_node(profile, (struct node){root, NONE, NONE, .calls = 1});
        FOR_EACH (row, profile->rows) {
            uint32_t node =
                profile_add_node(profile, (struct node){row->region, 0, root, .calls = row->calls});
            for (size_t m = 0; m < profile->metric_count; m++) {
                node_amounts(profile, node)[m] = row_amounts(profile, row)[m];
                node_amounts(profile, 0)[m].inclusive += row_amounts(profile, row)[m].exclusive;
            }
        }
    }
    merging_add(&writing->all, thread, profile);
}

static json_t *place_json(const struct region *region)
{
    return JSON_OF({"name", json_text(region->name)}, {"file", json_text(region->file)},
                   {"line", json_integer(region->line)});
}

static void put_graph(struct writing *writing)
{
    const struct profile *tree = &writing->all.sum;
    json_t *graph = must(json_object()), **children = NEW_ARRAY(json_t *, tree->nodes.count);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        const struct region *region = &writing->run->regions.items[node->region];
        const char *type = region->kind == KIND_LOOP ? "loop" : "function";
        char number[24], *label = json_encode(place_json(region), JSON_COMPACT);
        snprintf(number, sizeof number, "%zu", i);
        JSON_ADD(graph,
                 {number, JSON_OF({"data", JSON_ADD(place_json(region), {"type", json_text(type)})},
                                  {"children", children[i] = must(json_array())})});
        if (i)
            json_array_append_new(children[node->parent], json_integer((json_int_t)i));
        label[strlen(label) - 1] = '\0';
        APPEND(writing->labels, format_text("%s,\"node\":%zu,\"rank\":", label, i));
        free(label);
    }
    free(children);
    fputs("{\"graph\":[", writing->out);
    json_print_compact(writing->out, graph);
    fputs("],\n", writing->out);
}

/* Hatchet's own readers call wall time "time", and mark an inclusive metric with " (inc)". */
static void put_columns(struct writing *writing)
{
    json_t *lists[] = {must(json_array()), must(json_array())};
    FOR_EACH (metric, writing->run->metrics) {
        for (size_t is_inclusive = 0; is_inclusive < 2; is_inclusive++) {
            bool is_wall_time = metric == writing->run->metrics.items && metric->is_time;
            char *name = format_text("%s%s", is_wall_time ? "time" : metric->name,
                                     is_inclusive ? " (inc)" : "");
            APPEND(writing->columns, json_quoted(name));
            json_array_append_new(lists[is_inclusive], json_text_taken(name));
        }
    }
    json_print_members(writing->out,
                       JSON_OF({"dataframe_indices", must(json_pack("[ss]", "node", "rank"))},
                               {"exclusive_metrics", lists[0]}, {"inclusive_metrics", lists[1]}));
}

static void put_amount(FILE *out, const char *column, double amount, bool is_measured)
{
    putc_unlocked(',', out);
    fputs_unlocked(column, out);
    putc_unlocked(':', out);
    if (!is_measured)
        fputs_unlocked("null", out);
    else if (amount >= 0 && amount < LARGEST_DECIMAL)
        put_decimal(out, amount);
    else
        fprintf(out, "%.17g", amount);
}

/* The threads from `first` that are of one rank are added up. Returns the next. */
static const struct thread *put_rank(struct writing *writing, const struct thread *first)
{
    const struct run *run = writing->run;
    const struct thread *thread = first, *end = run->threads.items + run->threads.count;
    struct profile *sum = &writing->all.sum;
    FOR_EACH (node, sum->nodes) {
        zero_amounts(node_amounts(sum, (size_t)(node - sum->nodes.items)), sum->metric_count);
        node->calls = 0;
        node->flags &= NODE_RECURSIVE;
    }
    uint32_t metric_mask = 0;
    for (; thread < end && process_node(thread->process) == process_node(first->process);
         thread++) {
        load_tree(writing, thread);
        metric_mask |= thread->metric_mask;
    }
    FILE *out = writing->out;
    for (size_t i = 0; i < writing->labels.count; i++) {
        fputs_unlocked(i || first > run->threads.items ? ",\n" : "\n", out);
        fputs_unlocked(writing->labels.items[i], out);
        put_whole(out, (uint64_t)process_node(first->process));
        put_amount(out, "\"calls\"", (double)sum->nodes.items[i].calls, true);
        for (size_t m = 0; m < sum->metric_count; m++) {
            put_amount(out, writing->columns.items[2 * m], node_amounts(sum, i)[m].exclusive,
                       metric_mask >> m & 1);
            put_amount(out, writing->columns.items[2 * m + 1], node_amounts(sum, i)[m].inclusive,
                       metric_mask >> m & 1);
        }
        fputs_unlocked(sum->nodes.items[i].flags & (NODE_ESTIMATED | NODE_UNTIMED)
                           ? ",\"estimated\":true}"
                           : ",\"estimated\":false}",
                       out);
    }
    return thread;
}

static void write_hatchet(struct run *run, FILE *out)
{
    struct writing writing = {run, out, .all.run = run};
    FOR_EACH (thread, run->threads)
        load_tree(&writing, thread);
    put_graph(&writing);
    put_columns(&writing);
    fputs(",\n\"dataframe\":[", out);
    for (const struct thread *next = run->threads.items;
         next < run->threads.items + run->threads.count;)
        next = put_rank(&writing, next);
    fputs("]}\n", out);
    struct profile sum = merging_finish(&writing.all);
    profile_free(&sum);
    profile_free(&writing.thread);
    text_list_free(&writing.labels);
    text_list_free(&writing.columns);
}

static const struct exporter hatchet = {"hatchet", "the call tree by rank, for Hatchet's from_json",
                                        .write_stream = write_hatchet,
                                        .default_path = "profile.hatchet.json"};
REGISTER(exporter, hatchet);
