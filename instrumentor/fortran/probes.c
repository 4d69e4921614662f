/* A routine's own probe: a count or a start where its executable part begins and after each ENTRY,
   and a stop before each RETURN and its end. STOP needs none, since the runtime has nothing to
   unwind. */
#include "instrumentor/fortran/probes.h"

#include <stdlib.h>

#include "instrumentor/descriptor.h"
#include "instrumentor/fortran/choice.h"
#include "instrumentor/fortran/devices.h"
#include "instrumentor/fortran/directives.h"
#include "instrumentor/fortran/regions.h"
#include "instrumentor/fortran/timers.h"
#include "instrumentor/fortran/watches.h"
#include "instrumentor/fortran/work.h"

struct probe {
    struct plan *plan;
    struct routine_choice choice;
    bool only_counts, uses_stack;
};

static struct routine_choice choose(const struct plan *plan)
{
    struct routine_identity identity = {.name = plan->routine->name,
                                        .file = line_of(plan->source, plan->routine->heading)->path,
                                        .is_fortran = true};
    return selection_for_routine(plan->selection, &identity);
}

struct extent {
    const char *path;
    unsigned line, last_line;
};

static bool is_named_as_fortran(const char *path)
{
    const char *suffix = strrchr(basename(path), '.');
    return suffix && (suffix[1] == 'f' || suffix[1] == 'F' || !strcasecmp(suffix, ".inc"));
}

/* A header that is included among a host's procedures is a template, which may make many of them.
   As with a macro, each one's place is where it was made. */
static struct extent extent_from(const struct plan *plan, const struct statement *start)
{
    const struct source *source = plan->source;
    const struct scope *host = plan->routine->host;
    const struct line *first = line_of(source, start);
    const struct line *last = &source->lines.items[plan->routine->end->last_line];
    const char *host_path = host->heading ? line_of(source, host->heading)->path : first->path;
    if (!is_named_as_fortran(first->path) && strcmp(first->path, host_path) != 0)
        for (const struct line *at = last; at <= line_of(source, host->end); at++)
            if (!strcmp(at->path, host_path))
                return (struct extent){host_path, at->number - 1, at->number - 1};
    return (struct extent){first->path, first->number, last->number};
}

static char *counting_code(struct plan *plan, const char *name, struct extent extent)
{
    char *descriptor =
        site_descriptor(SITE_ROUTINE, name, extent.path, extent.line, extent.last_line, NULL);
    const char *count = add_count(plan->preface, count_tag(site_key(descriptor)));
    list_descriptor(plan->preface, count ? SITE_COUNTED_SECTION : SITE_UNPROBED_SECTION,
                    descriptor);
    free(descriptor);
    return count ? count_code(plan, count) : format_text("%s", "");
}

static char *entry_code(const struct probe *probe, const char *name, const struct statement *start,
                        uint64_t *key)
{
    struct extent extent = extent_from(probe->plan, start);
    if (probe->only_counts)
        return counting_code(probe->plan, name, extent);
    struct site site = describe_site(probe->plan, probe->choice.kind, name, extent.path,
                                     extent.line, extent.last_line);
    site.is_dynamic = probe->choice.is_dynamic;
    *key = site.key;
    return probe->uses_stack ? open_code(probe->plan, site) : enter_code(probe->plan, site);
}

/* Control that reaches an ENTRY from above jumps over its probe. One that stands among the
   declarations moves down, to where that can be said. */
static void probe_entry(const struct probe *probe, struct statement *entry)
{
    struct scope *routine = probe->plan->routine;
    const char *host = routine->host->name;
    char *name = format_text("%s%s%s", host ? host : "", host ? "::" : "",
                             word_copy(name_at(after(entry->text, "entry"))));
    unsigned onward = new_label(&probe->plan->labels);
    uint64_t key;
    code *leading = &entry->changes.before, *trailing = &entry->changes.after;
    entry->changes.is_removed = entry->index < routine->body_starts->index;
    if (entry->changes.is_removed)
        leading = trailing = &routine->body_starts->changes.ahead;
    append_code(leading, "go to %u\n", onward);
    if (entry->changes.is_removed)
        append_code(leading, "%s\n", spell(entry, entry->text, strchr(entry->text, '\0')));
    append_code(trailing, "%s%u continue\n", entry_code(probe, name, entry, &key), onward);
}

static bool reaches_end(const struct scope *routine)
{
    const struct statement *last = routine->body_ends->previous;
    return routine->end->label || !last || last->action != last->body || !is_return(last);
}

static void probe_routine(struct plan *plan, struct routine_choice choice, bool only_counts)
{
    struct scope *routine = plan->routine;
    struct probe probe = {plan, choice, only_counts, routine->saves_locals || choice.is_dynamic};
    uint64_t key = 0;
    append_code(&routine->body_starts->changes.ahead, "%s",
                entry_code(&probe, routine->name, routine->heading, &key));
    for (struct statement *at = routine->heading; at != routine->body_ends; at = at->next) {
        if (at->kind == STATEMENT_ENTRY && at->scope == routine) {
            probe_entry(&probe, at);
            key = 0;
        }
    }
    if (only_counts)
        return;
    char *exit = probe.uses_stack ? close_code(plan, key) : exit_code(plan);
    FOR_EACH_STATEMENT (statement, routine)
        if (is_return(statement))
            append_code(&statement->changes.before_action, "%s", exit);
    if (routine->end->label && routine->end != routine->body_ends) {
        routine->end->changes.drops_label = true;
        append_code(&routine->body_ends->changes.before, "%u continue\n", routine->end->label);
    }
    if (reaches_end(routine))
        append_code(&routine->body_ends->changes.before, "%s", exit);
}

static void probe_within(struct plan *plan, unsigned loop_depth, bool *placed_ranges)
{
    mark_shared_statements(plan->routine);
    plan_ranges(plan, placed_ranges);
    plan_loops(plan, loop_depth);
    if (plan->source->dialect.is_watched)
        mark_watches(plan, loop_depth);
    bracket_regions(plan);
    bracket_calls(plan);
    close_regions_at_jumps(plan);
}

void place_probes(struct source *source, const struct selection *selection, const char *compiler,
                  struct preface *preface)
{
    bool *placed_ranges = must(calloc(selection->file.rule_count + 1, sizeof(bool)));
    FOR_EACH (routine, source->routines)
        seal_statements(*routine);
    find_device_routines(source);
    find_work(source);
    FOR_EACH (each, source->routines) {
        struct scope *routine = *each;
        struct plan plan = {source, selection, routine, preface, .compiler = &compiler};
        struct routine_choice choice = choose(&plan);
        const struct line *line = line_of(source, routine->heading);
        if (routine->forbids_calls &&
            (choice.is_named || (choice.loop_depth && routine->has_long_loop)))
            report_untimed(line->path, line->number, routine->name,
                           "it is device code, or can make no calls");
        if (choice.is_excluded || routine->forbids_calls)
            continue;
        plan.labels = find_labels(routine);
        bool only_counts = !needs_start_and_stop(source, routine, choice);
        if (!source->dialect.is_cautious)
            probe_within(&plan, only_counts ? 0 : choice.loop_depth, placed_ranges);
        if (routine->kind == SCOPE_PROGRAM ||
            balances_timers(routine->body_starts, routine->body_ends))
            probe_routine(&plan, choice, only_counts);
        else if (choice.is_named)
            report_untimed(line->path, line->number, routine->name,
                           "it starts or stops a manual timer");
        declare_probes(&plan);
    }
    report_unplaced_ranges(source, selection, placed_ranges);
    free(placed_ranges);
}
