#include "analysis/analyses/phases.h"

#include <ctype.h>
#include <math.h>

#include "analysis/analyses/merge.h"

/* What a phase's name says: "step[7]", "step[120-129]" and "Iteration 7" are instances. */
struct instance {
    char *stem; /* NULL if the name has no number */
    uint64_t first, last;
    bool is_bracketed;
};

struct building {
    const struct run *run;
    const struct profile *tree;
    size_t metric;
    struct instance *instances; /* by region */
    struct phases phases;       /* in order of first use */
    struct index by_name, iterations, rows;
};

static const char *digits_before(const char *name, const char *end)
{
    const char *start = end;
    while (start > name && end - start < 18 && isdigit((unsigned char)start[-1]))
        start--;
    return start;
}

static struct instance parse_instance(const char *name)
{
    const char *end = name + strlen(name);
    struct instance instance = {.is_bracketed = end > name && end[-1] == ']'};
    end -= instance.is_bracketed;
    const char *start = digits_before(name, end);
    if (start == end)
        return instance;
    instance.first = instance.last = strtoull(start, NULL, 10);
    if (instance.is_bracketed) {
        if (start > name && start[-1] == '-') {
            start = digits_before(name, start - 1);
            instance.first = strtoull(start, NULL, 10);
        }
        if (start == name || *--start != '[' || instance.first > instance.last)
            return instance;
    }
    while (start > name && strchr(" _#", start[-1]))
        start--;
    if (start > name)
        instance.stem = must(strndup(name, (size_t)(start - name)));
    return instance;
}

/* A bare number makes a series only in company: "level 1" and "level 2" are two phases. */
static struct instance *find_instances(const struct run *run)
{
    enum {
        FEWEST_IN_SERIES = 3
    };
    struct instance *instances = NEW_ARRAY(struct instance, run->regions.count);
    struct index stems = {0};
    uint32_t *first_with_stem = NEW_ARRAY(uint32_t, run->regions.count);
    size_t *members = NEW_ARRAY(size_t, run->regions.count);
    for (size_t i = 0; i < run->regions.count; i++) {
        struct instance *instance = &instances[i];
        if (run->regions.items[i].kind == KIND_PHASE)
            *instance = parse_instance(run->regions.items[i].name);
        if (instance->stem)
            members[first_with_stem[i] = index_add(&stems, hash_text(0, instance->stem), i)]++;
    }
    for (size_t i = 0; i < run->regions.count; i++) {
        struct instance *instance = &instances[i];
        if (!instance->is_bracketed && members[first_with_stem[i]] < FEWEST_IN_SERIES) {
            free(instance->stem);
            instance->stem = NULL;
        }
    }
    index_free(&stems);
    free(first_with_stem);
    free(members);
    return instances;
}

static void renumber(const struct glossary *glossary, const uint32_t *joined, size_t count)
{
    FOR_EACH (region, glossary->regions)
        *region = *region < count ? joined[*region] : *region;
}

void join_phase_instances(struct run *run)
{
    size_t count = run->regions.count;
    struct instance *instances = find_instances(run);
    uint32_t *joined = NEW_ARRAY(uint32_t, count);
    bool has_any = false;
    for (uint32_t i = 0; i < count; i++) {
        joined[i] = i;
        if (!instances[i].stem)
            continue;
        struct region all = run->regions.items[i];
        all.name = run_own(run, format_text("%s[*]", instances[i].stem));
        joined[i] = run_add_region(run, all);
        has_any = true;
        free(instances[i].stem);
    }
    const struct glossary *shared = NULL;
    for (size_t i = 0; has_any && i < run->processes.count; i++) {
        const struct process *process = &run->processes.items[i];
        renumber(&process->own, joined, count);
        if (process->shared && process->shared != shared)
            renumber(shared = process->shared, joined, count);
    }
    free(instances);
    free(joined);
}

static uint32_t find_phase(struct building *building, uint32_t parent, const char *name)
{
    struct phases *phases = &building->phases;
    uint32_t position =
        index_add(&building->by_name, hash_text(hash_number(1, parent), name), phases->list.count);
    if (position == phases->list.count)
        APPEND(phases->list,
               (struct phase){
                   .name = copy_text(name),
                   .parent = parent,
                   .depth = parent == NONE ? 0 : phases->list.items[parent].depth + 1,
                   .flat = {.metric_count = building->tree->metric_count, .current = NONE}});
    return position;
}

static uint32_t enter_phase(struct building *building, uint32_t outer, size_t index)
{
    const struct node *node = &building->tree->nodes.items[index];
    const struct instance *instance = &building->instances[node->region];
    const char *name = building->run->regions.items[node->region].name;
    uint32_t position = find_phase(building, outer, instance->stem ? instance->stem : name);
    struct phase *phase = &building->phases.list.items[position];
    double inclusive = node_amounts(building->tree, index)[building->metric].inclusive;
    phase->calls += node->calls;
    phase->inclusive += inclusive;
    if (!instance->stem)
        return position;
    uint32_t at = index_add(&building->iterations,
                            hash_number(hash_number(position, instance->first), instance->last),
                            phase->iterations.count);
    if (at == phase->iterations.count)
        APPEND(phase->iterations, (struct iteration){instance->first, instance->last, 0, 0});
    phase->iterations.items[at].calls += node->calls;
    phase->iterations.items[at].inclusive += inclusive;
    return position;
}

static int by_first(const void *left, const void *right)
{
    const struct iteration *a = left, *b = right;
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->last, b->last);
}

/* The instances of a series share one row, under a region that bears the stem. */
static uint32_t region_for_row(struct run *run, const struct instance *instances, uint32_t region)
{
    if (!instances[region].stem)
        return region;
    struct region stem = {KIND_PHASE, run_own(run, copy_text(instances[region].stem)), "", 0, 0};
    return run_add_region(run, stem);
}

static void add_row(struct building *building, uint32_t phase, uint32_t region, size_t index,
                    uint64_t child_calls)
{
    const struct profile *tree = building->tree;
    const struct node *node = &tree->nodes.items[index];
    struct profile *flat = &building->phases.list.items[phase].flat;
    uint32_t at = index_add(&building->rows, (uint64_t)phase << 32 | region, flat->rows.count);
    struct row *row =
        at < flat->rows.count ? &flat->rows.items[at] : profile_append_row(flat, region);
    row->calls += node->calls;
    row->child_calls += child_calls;
    row->flags |= figure_flags_of(node->flags);
    for (size_t m = 0; m < tree->metric_count; m++) {
        struct amount *sum = &row_amounts(flat, row)[m], more = node_amounts(tree, index)[m];
        sum->exclusive += more.exclusive;
        sum->inclusive += node->flags & NODE_RECURSIVE ? 0 : more.inclusive;
    }
}

static void assign_nodes(struct building *building, struct run *run)
{
    const struct profile *tree = building->tree;
    uint32_t *phase_of = NEW_ARRAY(uint32_t, tree->nodes.count);
    uint64_t *child_calls = count_child_calls(tree);
    find_phase(building, NONE, "main");
    building->phases.list.items->calls = tree->nodes.items->calls;
    building->phases.list.items->inclusive = node_amounts(tree, 0)[building->metric].inclusive;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        uint32_t outer = phase_of[i] = i ? phase_of[node->parent] : 0;
        if (!node->calls && node_amounts(tree, i)[building->metric].inclusive == 0 &&
            run->regions.items[node->region].kind != KIND_PHASE)
            continue;
        uint32_t region = region_for_row(run, building->instances, node->region);
        if (i && run->regions.items[node->region].kind == KIND_PHASE &&
            !(node->flags & NODE_RECURSIVE)) {
            phase_of[i] = enter_phase(building, outer, i);
            add_row(building, outer, region, i, child_calls[i]);
        }
        struct phase *phase = &building->phases.list.items[phase_of[i]];
        add_row(building, phase_of[i], region, i, child_calls[i]);
        phase->own += node_amounts(tree, i)[building->metric].exclusive;
    }
    free(phase_of);
    free(child_calls);
}

static void finish_phase(struct phase *phase)
{
    SORT(phase->iterations, by_first);
    /* A routine that recurs across the phase's start has no outermost call inside it. */
    for (size_t i = 0; i < phase->flat.rows.count * phase->flat.metric_count; i++) {
        struct amount *amount = &phase->flat.row_amounts.items[i];
        amount->inclusive = fmax(amount->inclusive, amount->exclusive);
    }
}

/* Parents come first already, so subtree sizes give each phase its place. */
static struct phases in_nested_order(struct phases found)
{
    size_t count = found.list.count;
    size_t *size = NEW_ARRAY(size_t, count), *next = NEW_ARRAY(size_t, count);
    uint32_t *place = NEW_ARRAY(uint32_t, count);
    for (size_t i = count; i-- > 1;)
        size[found.list.items[i].parent] += size[i] + 1;
    struct phases ordered = {{NEW_ARRAY(struct phase, count), count, count}};
    for (size_t i = 0; i < count; i++) {
        struct phase phase = found.list.items[i];
        if (i) {
            place[i] = (uint32_t)next[phase.parent];
            next[phase.parent] += size[i] + 1;
            phase.parent = place[phase.parent];
        }
        next[i] = place[i] + 1;
        finish_phase(&phase);
        ordered.list.items[place[i]] = phase;
    }
    free(size);
    free(next);
    free(place);
    free(found.list.items);
    return ordered;
}

struct phases phases_of(struct run *run, const thread_list *threads, size_t metric,
                        bool keeps_instances)
{
    struct profile tree = merge_threads(run, threads);
    struct phases phases = phases_in(run, &tree, metric, keeps_instances);
    profile_free(&tree);
    return phases;
}

struct phases phases_in(struct run *run, const struct profile *tree, size_t metric,
                        bool keeps_instances)
{
    size_t region_count = run->regions.count;
    struct building building = {run, tree, metric,
                                .instances = keeps_instances
                                                 ? NEW_ARRAY(struct instance, region_count)
                                                 : find_instances(run)};
    if (tree->nodes.count)
        assign_nodes(&building, run);
    for (size_t i = 0; i < region_count; i++)
        free(building.instances[i].stem);
    free(building.instances);
    index_free(&building.by_name);
    index_free(&building.iterations);
    index_free(&building.rows);
    return in_nested_order(building.phases);
}

void phases_free(struct phases *phases)
{
    FOR_EACH (phase, phases->list) {
        free(phase->name);
        free(phase->iterations.items);
        profile_free(&phase->flat);
    }
    free(phases->list.items);
    *phases = (struct phases){0};
}

static void extend(struct iteration *span, const struct iteration *more)
{
    span->first = more->first < span->first ? more->first : span->first;
    span->last = more->last > span->last ? more->last : span->last;
    span->calls += more->calls;
    span->inclusive += more->inclusive;
}

iteration_list phase_spans(const struct phase *phase, size_t most)
{
    iteration_list spans = {0};
    if (!phase->iterations.count)
        return spans;
    uint64_t start = phase->iterations.items->first, end = start, width = 1;
    FOR_EACH (each, phase->iterations)
        end = each->last > end ? each->last : end;
    if (most && phase->iterations.count > most)
        width += (end - start) / most;
    struct iteration *span = NULL;
    FOR_EACH (each, phase->iterations) {
        if (span && (each->first <= span->last ||
                     (each->first - start) / width == (span->first - start) / width))
            extend(span, each);
        else
            span = APPEND(spans, *each);
    }
    return spans;
}

/* The sum of the instances that begin from iteration `first` to `last`. */
static struct iteration phase_span(const struct phase *phase, uint64_t first, uint64_t last)
{
    struct iteration span = {UINT64_MAX, 0, 0, 0};
    FOR_EACH (each, phase->iterations)
        if (each->first >= first && each->first <= last)
            extend(&span, each);
    return span;
}

double phase_drift(const struct phase *phase)
{
    if (phase->iterations.count < 3)
        return 0;
    uint64_t first = phase->iterations.items->first;
    uint64_t last = phase->iterations.items[phase->iterations.count - 1].first;
    struct iteration early = phase_span(phase, first, first + (last - first) / 4);
    struct iteration late = phase_span(phase, last - (last - first) / 4, last);
    if (!early.calls || !late.calls || !(early.inclusive > 0))
        return 0;
    return late.inclusive / (double)late.calls / (early.inclusive / (double)early.calls);
}
