/* TAU's text profiles, for ParaProf and TAU's pprof: flat rows, call paths and events. */
#include <ctype.h>

#include "analysis/exporters/directory.h"
#include "analysis/exporters/exporter.h"
#include "analysis/model/labels.h"
#include "analysis/readers/tau.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"

enum {
    /* TAU's pprof reads lines into 64 kB. */
    LONGEST_NAME = 8000,
    LONGEST_PATH = 48000
};

/* One line of the table of timers. TAU's tools keep only one of two lines with the same name. */
struct timer {
    uint32_t region, node; /* node is NONE for a flat row */
    uint64_t calls, child_calls;
    struct amount amount;
};

struct label {
    char *text;
    size_t length;
    uint64_t key;
};

struct writing {
    struct run *run;
    LIST_OF(struct label) labels; /* by region */
    struct profile profile;
    LIST_OF(uint32_t) frames; /* of one path, innermost first */
    LIST_OF(struct timer) timers;
};

static struct label label_of(const struct run *run, uint32_t number)
{
    struct region source = unlabelled_region(run, number);
    /* TAU's names hold their files. */
    const struct region *region = *source.file ? &source : &run->regions.items[number];
    char *text =
        region->kind == KIND_ROOT ? copy_text(TAU_ROOT)
        : *region->file && region->kind != KIND_EVENT
            ? format_text("%.*s [{%.*s} {%u,1}-{%u,1}]", LONGEST_NAME, region->name, LONGEST_NAME,
                          region->file, region->line,
                          region->last_line > region->line ? region->last_line : region->line)
            : format_text("%.*s", LONGEST_NAME, region->name);
    /* The format has no escapes. */
    for (char *at = text; *at; at++) {
        if ((unsigned char)*at < ' ')
            *at = ' ';
        if (starts_with(at, TAU_ARROW))
            at[1] = '-';
    }
    return (struct label){text, strlen(text), hash_text(0, text)};
}

static const char *group_of(enum region_kind kind)
{
    return kind == KIND_ROOT     ? "TAU_UTILITY"
           : kind == KIND_MPI    ? "MPI"
           : kind == KIND_IO     ? "TAU_IO"
           : kind == KIND_OPENMP ? "TAU_OPENMP"
                                 : "TAU_USER";
}

/* Lists as many of the innermost frames as fit on a line, and returns a key for their text. */
static uint64_t list_frames(struct writing *writing, uint32_t node, bool with_root)
{
    uint64_t key = 0;
    writing->frames.count = 0;
    for (size_t length = 0; node != NONE; node = writing->profile.nodes.items[node].parent) {
        uint32_t region = writing->profile.nodes.items[node].region;
        length += writing->labels.items[region].length + strlen(TAU_ARROW);
        if (length > LONGEST_PATH || (!node && !with_root && writing->frames.count))
            break;
        APPEND(writing->frames, region);
        key = hash_number(key, writing->labels.items[region].key);
    }
    return key;
}

static void put_frames(const struct writing *writing, FILE *out)
{
    for (size_t i = writing->frames.count; i--;) {
        fputs_unlocked(writing->labels.items[writing->frames.items[i]].text, out);
        fputs_unlocked(i ? TAU_ARROW : "", out);
    }
}

static void add_timer(struct writing *writing, struct index *known, uint64_t key,
                      struct timer timer)
{
    uint32_t position = index_add(known, key, writing->timers.count);
    if (position == writing->timers.count) {
        APPEND(writing->timers, timer);
        return;
    }
    struct timer *sum = &writing->timers.items[position];
    sum->calls += timer.calls;
    sum->child_calls += timer.child_calls;
    sum->amount.exclusive += timer.amount.exclusive;
    sum->amount.inclusive += timer.amount.inclusive;
}

static void gather_timers(struct writing *writing, size_t metric)
{
    const struct profile *profile = &writing->profile;
    struct index known = {0};
    writing->timers.count = 0;
    FOR_EACH (row, profile->rows)
        add_timer(writing, &known, writing->labels.items[row->region].key,
                  (struct timer){row->region, NONE, row->calls, row->child_calls,
                                 row_amounts(profile, row)[metric]});
    uint64_t *child_calls = count_child_calls(profile);
    for (uint32_t i = 1; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        if (node->calls || node_amounts(profile, i)[0].inclusive != 0)
            add_timer(writing, &known, list_frames(writing, i, true),
                      (struct timer){node->region, i, node->calls, child_calls[i],
                                     node_amounts(profile, i)[metric]});
    }
    free(child_calls);
    index_free(&known);
}

static void put_xml(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '\n' || strchr("<>&", *at))
            fprintf(out, "&#x%x;", *at);
        else
            putc_unlocked(*at < ' ' ? ' ' : *at, out);
    }
}

static void put_attribute(FILE *out, const char *name, const char *value)
{
    fputs("<attribute><name>", out);
    put_xml(out, name);
    fputs("</name><value>", out);
    put_xml(out, value);
    fputs("</value></attribute>", out);
}

static void put_metadata(FILE *out, const struct process *process, const char *metric)
{
    fputs("<metadata>", out);
    put_attribute(out, "Metric Name", metric);
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%d", process->id);
    if (!*process_fact(process, "pid"))
        put_attribute(out, "pid", figure.text);
    snprintf(figure.text, sizeof figure.text, "%.0f", process->start * MICROSECONDS);
    if (!*process_fact(process, "Starting Timestamp"))
        put_attribute(out, "Starting Timestamp", figure.text);
    fact_list facts = process_facts(process);
    FOR_EACH (fact, facts)
        put_attribute(out, tau_fact_name(fact->name), fact->value);
    free(facts.items);
    fputs("</metadata>\n", out);
}

static void put_timers(struct writing *writing, FILE *out, double unit)
{
    FOR_EACH (timer, writing->timers) {
        enum region_kind kind = writing->run->regions.items[timer->region].kind;
        putc_unlocked('"', out);
        if (timer->node == NONE) {
            fputs_unlocked(writing->labels.items[timer->region].text, out);
        } else {
            list_frames(writing, timer->node, true);
            put_frames(writing, out);
        }
        fprintf(out, "\" %llu %llu %.15G %.15G 0 GROUP=\"%s%s|" TAU_KIND_GROUP "%s\" \n",
                (unsigned long long)timer->calls, (unsigned long long)timer->child_calls,
                timer->amount.exclusive * unit, timer->amount.inclusive * unit,
                timer->node == NONE ? "" : "TAU_CALLPATH|", group_of(kind), region_kind_name(kind));
    }
}

static void put_events(struct writing *writing, FILE *out)
{
    LIST_OF(struct event) events = {0};
    struct index known = {0};
    FOR_EACH (event, writing->profile.event_totals)
        APPEND(events, *event);
    FOR_EACH (event, writing->profile.events) {
        if (event->context == NONE)
            continue;
        uint64_t key = hash_number(list_frames(writing, event->context, false), event->region);
        uint32_t position = index_add(&known, key, events.count);
        if (position == events.count)
            APPEND(events, *event);
        else
            event_add(&events.items[position], event);
    }
    if (events.count)
        fprintf(out, "%zu userevents\n# eventname numevents max min mean sumsqr\n", events.count);
    FOR_EACH (event, events) {
        fprintf(out, "\"%s%s", writing->labels.items[event->region].text,
                event->context == NONE ? "" : " : ");
        list_frames(writing, event->context, false);
        put_frames(writing, out);
        fprintf(out, "\" %llu %.16G %.16G %.16G %.16G\n", (unsigned long long)event->count,
                event->max, event->min, event_mean(event),
                event->squares + event->sum * event_mean(event));
    }
    index_free(&known);
    free(events.items);
}

/* The header holds the name as one word, and it is also a directory's. */
static char *metric_word(const struct metric *metric)
{
    char *word = copy_text(metric->name);
    for (char *at = word; *at; at++)
        *at = !isgraph((unsigned char)*at) || strchr("/\\?%*:|\"<>=", *at) ? '_' : *at;
    return word;
}

static void write_file(struct writing *writing, const char *top, const struct thread *thread,
                       size_t m)
{
    const struct run *run = writing->run;
    const struct metric *metric = &run->metrics.items[m];
    char *word = metric_word(metric);
    char *directory = run->metrics.count > 1
                          ? format_text("%s/" TAU_METRIC_DIRECTORY "%s", top, word)
                          : copy_text(top);
    if (run->metrics.count > 1)
        make_directory(directory);
    /* TAU's pprof stops at the first gap in the threads' numbers. */
    char *path = format_text("%s/profile.%d.%zu.%zu", directory, process_node(thread->process),
                             process_context(run, thread->process),
                             (size_t)(thread - run->threads.items) - thread->process->first_thread);
    FILE *out = output_open(path);
    gather_timers(writing, m);
    fprintf(out, "%zu templated_functions_MULTI_%s\n# Name Calls Subrs Excl Incl ProfileCalls # ",
            writing->timers.count, word);
    put_metadata(out, thread->process, metric->name);
    put_timers(writing, out, metric->is_time ? MICROSECONDS : 1);
    fputs("0 aggregates\n", out);
    put_events(writing, out);
    output_close(out, path);
    free(path);
    free(directory);
    free(word);
}

static void write_tau(struct run *run, const char *directory)
{
    if (tau_recognises(directory))
        fail("%s already holds TAU profiles; remove them, or choose another place with -o",
             directory);
    make_directory(directory);
    struct writing writing = {.run = run};
    int node = -1;
    bool has_gap = false;
    FOR_EACH (thread, run->threads) {
        has_gap |= process_node(thread->process) > node + 1;
        node = process_node(thread->process);
        profile_load(&writing.profile, run, thread);
        /* Loading a thread may name new regions. */
        while (writing.labels.count < run->regions.count)
            APPEND(writing.labels, label_of(run, (uint32_t)writing.labels.count));
        for (size_t m = 0; m < run->metrics.count; m++)
            if (thread->metric_mask >> m & 1)
                write_file(&writing, directory, thread, m);
    }
    if (has_gap)
        warn("some ranks are missing from the run, and TAU's pprof stops at the first of them");
    FOR_EACH (label, writing.labels)
        free(label->text);
    free(writing.labels.items);
    free(writing.frames.items);
    free(writing.timers.items);
    profile_free(&writing.profile);
}

static const struct exporter tau = {"tau", "a directory of TAU profiles, for ParaProf",
                                    .write_directory = write_tau, .default_path = "tau-profiles"};
REGISTER(exporter, tau);
