/* pprof --by: sums over routines, modules, files or libraries. */
#include <math.h>

#include "analysis/analyses/builds.h"
#include "analysis/tables/analysis.h"
#include "instrumentor/support/errors.h"

struct group {
    char *name;
    uint32_t flags;
    double exclusive, working, inclusive, calls;
};

struct grouping {
    const struct survey *survey;
    char *(*name_of)(struct grouping *grouping, const struct region *region);
    LIST_OF(struct group) groups;
    struct index by_name;
    uint32_t *of_region;           /* 1 + a group, or 0 until the region is met */
    const char **sampled_binaries; /* by region */
    LIST_OF(const char *) binaries;
    struct index binary_by_file;
};

static char *routine_name(struct grouping *grouping, const struct region *region)
{
    const char *file = region->kind == KIND_ROUTINE || region->line
                           ? relative_to_run(grouping->survey->run, region->file)
                           : "";
    return format_text("%s%s%s", region->name, *file ? "  " : "", file);
}

/* A Fortran module, or a C++ namespace or class. */
static char *module_name(struct grouping *grouping, const struct region *region)
{
    (void)grouping;
    const char *start = region->name, *end = start;
    int depth = 0;
    for (const char *at = start; *at && (depth || !(*at == '(' && at > start && at[-1] != ':')) &&
                                 !starts_with(at, "operator");
         at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (!depth && *at == ' ')
            start = end = at + 1;
        if (!depth && starts_with(at, "::"))
            end = at;
    }
    return end > start ? must(strndup(start, (size_t)(end - start))) : copy_text("(no module)");
}

static char *file_name(struct grouping *grouping, const struct region *region)
{
    return copy_text(*region->file ? relative_to_run(grouping->survey->run, region->file)
                                   : "(no file)");
}

static char *library_name(struct grouping *grouping, const struct region *region)
{
    struct run *run = grouping->survey->run;
    const char *path = grouping->sampled_binaries[region - run->regions.items];
    if (!path) {
        uint32_t at = index_add(&grouping->binary_by_file, hash_text(1, region->file),
                                grouping->binaries.count);
        path = at < grouping->binaries.count
                   ? grouping->binaries.items[at]
                   : *APPEND(grouping->binaries, build_of(run, region->file).binary);
    }
    return copy_text(path ? basename(path) : "(unknown library)");
}

/* Loops, call sites, constructs and the kernel's time belong to the routine that they lie in. */
static bool is_part_of_caller(const struct region *region)
{
    return region->kind == KIND_LOOP || region->kind == KIND_CALL || region->kind == KIND_OPENMP ||
           region->kind == KIND_TIMER || region->kind == KIND_PHASE ||
           ((region->kind == KIND_SAMPLE || region->kind == KIND_WAIT) && *region->name == '(');
}

static uint32_t group_of(struct grouping *grouping, uint32_t number)
{
    static const char *const kinds[KIND_COUNT] = {[KIND_MPI] = "(MPI)",
                                                  [KIND_WAIT] = "(waits)",
                                                  [KIND_IO] = "(I/O)",
                                                  [KIND_GPU_API] = "(GPU calls)",
                                                  [KIND_GPU_DEVICE] = "(GPU)"};
    const struct region *region = &grouping->survey->run->regions.items[number];
    if (!grouping->of_region[number]) {
        char *name = region->kind == KIND_ROOT ? copy_text("(outside every routine)")
                     : kinds[region->kind] && grouping->name_of != routine_name
                         ? copy_text(kinds[region->kind])
                         : grouping->name_of(grouping, region);
        uint32_t group = index_add(&grouping->by_name, hash_text(1, name), grouping->groups.count);
        if (group == grouping->groups.count)
            APPEND(grouping->groups, (struct group){.name = name});
        else
            free(name);
        grouping->of_region[number] = 1 + group;
    }
    return grouping->of_region[number] - 1;
}

static void add_amount(const struct grouping *grouping, struct group *group, uint32_t region,
                       size_t metric, double exclusive, uint32_t flags)
{
    const struct survey *survey = grouping->survey;
    const struct row *row = profile_find_row(&survey->merged, region);

    group->exclusive += exclusive;
    group->flags |= flags;
    if (row)
        group->working += exclusive * share_of(working_amount(survey, region, metric).exclusive,
                                               row_amounts(&survey->merged, row)[metric].exclusive);
}

/* A group's inclusive amount counts only the calls that enter it from outside. */
static void add_tree(struct grouping *grouping, size_t metric)
{
    const struct profile *tree = &grouping->survey->merged;
    uint32_t *groups = NEW_ARRAY(uint32_t, tree->nodes.count);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        bool is_part = i && node->parent &&
                       is_part_of_caller(&grouping->survey->run->regions.items[node->region]);
        groups[i] = is_part ? groups[node->parent] : group_of(grouping, node->region);
        uint32_t above = node->parent;
        while (above != NONE && groups[above] != groups[i])
            above = tree->nodes.items[above].parent;
        struct group *group = must(grouping->groups.items + groups[i]);
        add_amount(grouping, group, node->region, metric, node_amounts(tree, i)[metric].exclusive,
                   figure_flags_of(node->flags) & EXCLUSIVE_ESTIMATED);
        group->inclusive += above == NONE ? node_amounts(tree, i)[metric].inclusive : 0;
        group->calls += is_part ? 0 : (double)node->calls;
    }
    free(groups);
}

static void add_rows(struct grouping *grouping, size_t metric)
{
    const struct profile *flat = &grouping->survey->merged;
    FOR_EACH (row, flat->rows) {
        uint32_t position = group_of(grouping, row->region);
        struct group *group = must(grouping->groups.items + position);
        add_amount(grouping, group, row->region, metric, row_amounts(flat, row)[metric].exclusive,
                   row->flags);
        group->inclusive = NAN;
        group->calls += (double)row->calls;
    }
}

static void answer_groups(const struct question *question, struct result *result)
{
    static const struct {
        const char *word, *title;
        char *(*name_of)(struct grouping *grouping, const struct region *region);
    } ways[] = {{"routine", "By routine", routine_name},
                {"module", "By module", module_name},
                {"file", "By file", file_name},
                {"library", "By library", library_name}};
    size_t way = 0;
    while (strcasecmp(question->value, ways[way].word) != 0)
        if (++way == COUNT_OF(ways))
            fail_usage("--by takes routine, module, file or library, not '%s'", question->value);
    const struct survey *survey = question->survey;
    struct grouping grouping = {survey, ways[way].name_of,
                                .of_region = NEW_ARRAY(uint32_t, survey->run->regions.count)};
    grouping.sampled_binaries = sampled_binaries(survey->run);
    (survey->merged.nodes.count ? add_tree : add_rows)(&grouping, question->metric);
    enum unit unit = metric_unit(survey->run, question->metric);
    struct table *table =
        ADD_TABLE(result, "groups", ways[way].title, {"share", "Share", UNIT_FRACTION, 0},
                  {"exclusive", "Exclusive", unit, IS_SUM | IS_LEADING},
                  {"inclusive", "Inclusive", unit, IS_SUM}, {"calls", "Calls", UNIT_COUNT, IS_SUM},
                  {"name", "Name", UNIT_TEXT, 0});
    FOR_EACH (group, grouping.groups) {
        if (group->calls > 0 || group->exclusive > 0 || group->inclusive > 0)
            ADD_ROW(table, FIGURE(share_of(group->working, whole_amount(survey, question->metric))),
                    MARKED(group->exclusive, marks_of(group->flags, false)),
                    FIGURE(group->inclusive), FIGURE(group->calls > 0 ? group->calls : NAN),
                    TEXT(group->name));
        free(group->name);
    }
    sort_table(table);
    index_free(&grouping.by_name);
    index_free(&grouping.binary_by_file);
    free(grouping.binaries.items);
    free(grouping.sampled_binaries);
    free(grouping.groups.items);
    free(grouping.of_region);
}

static const struct analysis groups = {"by",
                                       "sums by routine, module, file or library",
                                       answer_groups,
                                       SURVEY_PATHS | SURVEY_TOTALS,
                                       .follows_metric = true,
                                       .value = "GROUP"};
REGISTER(analysis, groups);
