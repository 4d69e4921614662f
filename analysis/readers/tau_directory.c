/* The files of a TAU run: profile.NODE.CONTEXT.THREAD, in a directory for each metric or in one.
   A damaged file costs only itself. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <strings.h>
#include <sys/stat.h>

#include "analysis/readers/tau.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"

#define STEM "profile"
#define LONGEST_CLOCK_SKEW 5.0 /* seconds */

enum {
    MOST_NODES = 1 << 24
};

struct found_file {
    uint32_t node, context, thread;
    char *path;
    size_t relative; /* where its part below the run's directory begins */
    size_t metric_order;
};
typedef LIST_OF(struct found_file) file_list;

static bool parse_file_name(const char *name, struct found_file *file)
{
    if (!starts_with(name, STEM))
        return false;
    char *at = (char *)name + strlen(STEM);
    uint32_t *parts[] = {&file->node, &file->context, &file->thread};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (*at != '.' || !isdigit((unsigned char)at[1]))
            return false;
        unsigned long number = strtoul(at + 1, &at, 10);
        if (number >= MOST_NODES)
            return false;
        *parts[i] = (uint32_t)number;
    }
    return !*at;
}

/* The clocks of wall time, by which of them leads a profile that has several. */
static const char *const wall_clocks[] = {"TIME", "GET_TIME_OF_DAY", "P_WALL_CLOCK_TIME",
                                          "LINUX_TIMERS", "CLOCK_GET_TIME"};

/* Any other clock comes after those, and counters come last. */
static size_t metric_order(const char *metric)
{
    size_t order = 0;
    while (order < COUNT_OF(wall_clocks) && strcasecmp(metric, wall_clocks[order]) != 0)
        order++;
    return order + (order == COUNT_OF(wall_clocks) && !ends_with(metric, "_TIME"));
}

static bool is_time(const char *metric)
{
    return metric_order(metric) <= COUNT_OF(wall_clocks);
}

/* Looks in the metrics' directories only if `metric` is NULL and there is no file beside them. */
static void find_files(file_list *files, const char *path, size_t relative, const char *metric,
                       size_t most)
{
    DIR *directory = opendir(path);
    if (!directory)
        return;
    struct found_file file = {.relative = relative,
                              .metric_order = metric ? metric_order(metric) : 0};
    const struct dirent *entry;
    while (files->count < most && (entry = readdir(directory))) {
        if (parse_file_name(entry->d_name, &file)) {
            file.path = format_text("%s/%s", path, entry->d_name);
            APPEND(*files, file);
        }
    }
    bool has_metrics = !metric && !files->count;
    for (rewinddir(directory);
         has_metrics && files->count < most && (entry = readdir(directory));) {
        if (starts_with(entry->d_name, TAU_METRIC_DIRECTORY)) {
            char *inner = format_text("%s/%s", path, entry->d_name);
            find_files(files, inner, relative, entry->d_name + strlen(TAU_METRIC_DIRECTORY), most);
            free(inner);
        }
    }
    closedir(directory);
}

static int by_thread_then_metric(const void *left, const void *right)
{
    const struct found_file *a = left, *b = right;
    return a->node != b->node                   ? COMPARE(a->node, b->node)
           : a->context != b->context           ? COMPARE(a->context, b->context)
           : a->thread != b->thread             ? COMPARE(a->thread, b->thread)
           : a->metric_order != b->metric_order ? COMPARE(a->metric_order, b->metric_order)
                                                : strcmp(a->path, b->path);
}

static file_list list_files(const char *path, size_t most)
{
    file_list files = {0};
    struct found_file file = {.relative = (size_t)(basename(path) - path)};
    if (parse_file_name(basename(path), &file)) {
        file.path = copy_text(path);
        APPEND(files, file);
    } else {
        find_files(&files, path, strlen(path) + 1, NULL, most);
    }
    SORT(files, by_thread_then_metric);
    return files;
}

static void free_files(file_list *files)
{
    FOR_EACH (file, *files)
        free(file->path);
    free(files->items);
}

bool tau_recognises(const char *path)
{
    file_list files = list_files(path, 1);
    free_files(&files);
    return files.count;
}

static uint64_t identity_of(const struct found_file *file)
{
    return (uint64_t)file->node << 32 | file->context;
}

struct reading {
    struct run *run;
    struct tau_labels *labels;
    struct writer record;
};

static struct process *process_for(struct run *run, const struct found_file *file, char *metadata)
{
    size_t count = run->processes.count;
    if (count && run->processes.items[count - 1].identity == identity_of(file))
        return &run->processes.items[count - 1];
    struct process *process =
        APPEND(run->processes, (struct process){.rank = (int)file->node,
                                                .is_forked = file->context > 0,
                                                .identity = identity_of(file),
                                                .first_thread = run->threads.count});
    tau_read_metadata(run, process, metadata);
    return process;
}

static struct thread *thread_for(struct reading *reading, struct process *process, uint32_t number)
{
    struct run *run = reading->run;
    if (process->thread_count && run->threads.items[run->threads.count - 1].number == number)
        return &run->threads.items[run->threads.count - 1];
    struct tau_thread *source =
        run_own(run, must(calloc(1, sizeof *source + MAX_RUN_METRICS * sizeof(struct cursor))));
    source->labels = reading->labels;
    process->thread_count++;
    return APPEND(run->threads,
                  (struct thread){.number = number, .occupants = 1, .source = source});
}

static void add_record(struct reading *reading, const struct found_file *found,
                       const struct tau_file *file)
{
    struct run *run = reading->run;
    uint32_t metric = run_find_metric(run, file->metric);
    if (metric == NONE)
        metric = run_add_metric(run, run_own(run, copy_text(file->metric)), is_time(file->metric));
    if (metric == NONE) {
        APPEND(run->damage, format_text("%s is left out: a run holds at most %d metrics.",
                                        found->path, MAX_RUN_METRICS));
        return;
    }
    struct process *process = process_for(run, found, file->metadata);
    struct thread *thread = thread_for(reading, process, found->thread);
    size_t size = reading->record.size;
    void *record = run_own(run, must(reading->record.failed ? NULL : malloc(size)));
    memcpy(record, reading->record.bytes, size);
    ((struct tau_thread *)thread->source)->records[metric] = cursor_over(record, size);
    thread->metric_mask |= 1U << metric;
    if (metric == 0 && run->metrics.items[0].is_time)
        process->wall = fmax(process->wall, file->longest / MICROSECONDS);
}

static void read_profile_file(struct reading *reading, const struct found_file *found)
{
    size_t size;
    char *text = read_regular_file(found->path, &size);
    if (!text) {
        APPEND(reading->run->damage,
               format_text("%s cannot be read: %s.", found->path, strerror(errno)));
        return;
    }
    struct tau_file file;
    reading->record.size = 0;
    const char *problem = tau_parse(text, size, reading->labels, &file, &reading->record);
    if (problem)
        APPEND(reading->run->damage,
               format_text("%s is left out: at line %zu, %s.", found->path, file.line, problem));
    else
        add_record(reading, found, &file);
    free(text);
}

/* TAU overwrites files one by one, so a smaller run leaves a larger one's last nodes behind. */
static void check_for_two_runs(struct run *run)
{
    const struct process *first = run->processes.items;
    FOR_EACH (process, run->processes) {
        if (!process->is_forked && process->start > 0 && process->wall > 0 &&
            process->start + process->wall + LONGEST_CLOCK_SKEW < first->start) {
            APPEND(run->damage,
                   format_text("%s seems to mix two runs: node %d ended before node %d began.",
                               run->path, process_node(process), process_node(first)));
            return;
        }
    }
}

static void finish(struct run *run, uint32_t last_node)
{
    bool is_job = last_node > 0;
    FOR_EACH (region, run->regions)
        is_job |= region->kind == KIND_MPI;
    run->ranks = is_job ? (int)last_node + 1 : 0;
    FOR_EACH (process, run->processes) {
        process->rank = is_job ? process->rank : -1;
        for (size_t i = 0; i < process->thread_count; i++)
            run->threads.items[process->first_thread + i].process = process;
    }
    check_for_two_runs(run);
}

static void read_run(struct run *run)
{
    file_list files = list_files(run->path, SIZE_MAX);
    struct reading reading = {run, run_own(run, NEW_ARRAY(struct tau_labels, 1)), .record = {0}};
    FOR_EACH (file, files)
        read_profile_file(&reading, file);
    tau_resolve_labels(run, reading.labels);
    run->load = tau_load_thread;
    finish(run, files.count ? files.items[files.count - 1].node : 0);
    format_writer_free(&reading.record);
    free_files(&files);
}

static const struct reader tau_reader = {tau_recognises, read_run};
REGISTER(reader, tau_reader);

void tau_copy_processes(const struct run *run, const struct index *identities,
                        const char *directory)
{
    file_list files = list_files(run->path, SIZE_MAX);
    FOR_EACH (file, files) {
        if (index_find(identities, identity_of(file)) == NONE)
            continue;
        size_t size;
        char *text = read_regular_file(file->path, &size);
        if (!text)
            fail("cannot read %s: %s", file->path, strerror(errno));
        char *path = format_text("%s/%s", directory, file->path + file->relative);
        char *slash = strrchr(path, '/');
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
        FILE *out = output_open(path);
        fwrite(text, 1, size, out);
        output_close(out, path);
        free(path);
        free(text);
    }
    free_files(&files);
}
