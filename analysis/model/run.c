#include "analysis/model/run.h"

#include <math.h>
#include <strings.h>

#include "instrumentor/support/errors.h"

struct run *run_new(const char *path)
{
    struct run *run = NEW_ARRAY(struct run, 1);
    run->path = run_own(run, copy_text(path));
    return run;
}

void glossary_free(struct glossary *glossary)
{
    free(glossary->regions.items);
    free(glossary->facts.items);
    free(glossary->sections.items);
}

void run_free(struct run *run)
{
    FOR_EACH (process, run->processes)
        glossary_free(&process->own);
    text_list_free(&run->damage);
    FOR_EACH (memory, run->owned)
        free(*memory);
    void *lists[] = {run->regions.items,   run->metrics.items, run->missing_metrics.items,
                     run->processes.items, run->threads.items, run->attachments.items,
                     run->owned.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    index_free(&run->region_index);
    index_free(&run->damaged_threads);
    free(run);
}

void *run_own(struct run *run, void *memory)
{
    return *APPEND(run->owned, memory);
}

void run_attach(struct run *run, const void *key, const void *data)
{
    APPEND(run->attachments, (struct attachment){key, data});
}

const void *run_attachment(const struct run *run, const void *key)
{
    FOR_EACH (attachment, run->attachments)
        if (attachment->key == key)
            return attachment->data;
    return NULL;
}

static uint64_t region_key(struct region region)
{
    return hash_text(hash_text(hash_number(region.kind, region.line), region.name), region.file);
}

uint32_t run_find_region(const struct run *run, struct region region)
{
    return index_find(&run->region_index, region_key(region));
}

uint32_t run_add_region(struct run *run, struct region region)
{
    uint32_t position = index_add(&run->region_index, region_key(region), run->regions.count);
    if (position == run->regions.count)
        APPEND(run->regions, region);
    return position;
}

uint32_t run_find_metric(const struct run *run, const char *name)
{
    for (uint32_t m = 0; m < run->metrics.count; m++)
        if (!strcasecmp(run->metrics.items[m].name, name))
            return m;
    return NONE;
}

uint32_t run_require_metric(const struct run *run, const char *name)
{
    uint32_t found = run_find_metric(run, name);
    if (found != NONE)
        return found;
    FOR_EACH (missing, run->missing_metrics)
        if (!strcasecmp(missing->name, name))
            fail("%s was not measured in %s: %s", missing->name, run->path, missing->cause);
    char *known = copy_text("");
    FOR_EACH (metric, run->metrics)
        known = format_text("%s %s", known, metric->name);
    fail("%s has no metric %s; it has:%s", run->path, name, known);
}

static void replace_in(const struct glossary *glossary, const struct index *replacements)
{
    FOR_EACH (region, glossary->regions) {
        uint32_t replacement = index_find(replacements, *region);
        if (replacement != NONE)
            *region = replacement;
    }
}

void run_replace_regions(struct run *run, const struct index *replacements)
{
    const struct glossary *shared = NULL;
    FOR_EACH (process, run->processes) {
        if (!replacements->count)
            break;
        replace_in(&process->own, replacements);
        if (process->shared && process->shared != shared)
            replace_in(shared = process->shared, replacements);
    }
}

uint32_t run_add_metric(struct run *run, const char *name, bool is_time)
{
    uint32_t known = run_find_metric(run, name);
    if (known != NONE || run->metrics.count == MAX_RUN_METRICS)
        return known;
    APPEND(run->metrics, (struct metric){name, is_time});
    return (uint32_t)run->metrics.count - 1;
}

double run_wall_time(const struct run *run)
{
    double first = INFINITY, wall = 0;
    FOR_EACH (process, run->processes)
        first = fmin(first, process->start);
    /* Ranks begin together, and their hosts' clocks may disagree. */
    FOR_EACH (process, run->processes)
        wall = fmax(wall, process->wall + (run->ranks > 1 ? 0 : process->start - first));
    return wall;
}

size_t run_host_count(const struct run *run)
{
    struct index hosts = {0};
    FOR_EACH (process, run->processes)
        index_add(&hosts, hash_text(1, process_fact(process, "host")), 0);
    size_t count = hosts.count;
    index_free(&hosts);
    return count;
}

const char *process_fact(const struct process *process, const char *name)
{
    const struct glossary *glossaries[] = {&process->own, process->shared};
    for (size_t i = 0; i < COUNT_OF(glossaries) && glossaries[i]; i++) {
        FOR_EACH (fact, glossaries[i]->facts)
            if (!strcmp(fact->name, name))
                return fact->value;
    }
    return "";
}

fact_list process_facts(const struct process *process)
{
    const struct glossary *glossaries[] = {process->shared, &process->own};
    struct index own = {0}, seen = {0};
    fact_list facts = {0};
    FOR_EACH (fact, process->own.facts)
        index_add(&own, hash_text(1, fact->name), 0);
    for (size_t i = !process->shared; i < COUNT_OF(glossaries); i++) {
        FOR_EACH (fact, glossaries[i]->facts) {
            uint64_t key = hash_text(1, fact->name);
            if ((i || index_find(&own, key) == NONE) &&
                index_add(&seen, key, facts.count) == facts.count)
                APPEND(facts, *fact);
        }
    }
    index_free(&own);
    index_free(&seen);
    return facts;
}

const char *run_fact(const struct run *run, const char *name)
{
    return run->processes.count ? process_fact(run->processes.items, name) : "";
}

const char *relative_to_run(const struct run *run, const char *file)
{
    const char *directory = run_fact(run, "directory");
    size_t length = strlen(directory);
    return length && !strncmp(file, directory, length) && file[length] == '/' ? file + length + 1
                                                                              : file;
}

const struct section *process_section(const struct process *process, const char *tag,
                                      const struct section *after)
{
    size_t first = after ? (size_t)(after - process->own.sections.items) + 1 : 0;
    for (size_t i = first; i < process->own.sections.count; i++)
        if (!strcmp(process->own.sections.items[i].tag, tag))
            return &process->own.sections.items[i];
    return NULL;
}

struct cursor process_content(const struct process *process, const char *tag)
{
    const struct section *section = process_section(process, tag, NULL);
    return section ? section->content : cursor_over("", 0);
}

size_t process_context(const struct run *run, const struct process *process)
{
    const struct process *first = run->processes.items, *last = process;
    while (first < last) {
        const struct process *middle = first + (last - first) / 2;
        if (process_node(middle) < process_node(process))
            first = middle + 1;
        else
            last = middle;
    }
    return (size_t)(process - first);
}

const char *region_kind_name(enum region_kind kind)
{
    static const char *const names[] = {
#define X(constant, name, letter) name,
        REGION_KINDS(X)
#undef X
    };
    return names[kind];
}

double node_wide_scale(const struct run *run, uint32_t metric)
{
    char *name = format_text(NODE_WIDE_FACT "%s", run->metrics.items[metric].name);
    const char *scale = run_fact(run, name);
    free(name);
    return *scale ? strtod(scale, NULL) : NAN;
}
