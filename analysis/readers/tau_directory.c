/* The files of a TAU run: profile.NODE.CONTEXT.THREAD, in a directory for each metric or in one.
   A damaged file costs only itself. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "analysis/readers/tau.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"

#define STEM "profile"

struct found_file {
    struct tau_place place;
    char *path;
    size_t relative; /* where its part below the run's directory begins */
    size_t metric_order;
};
typedef LIST_OF(struct found_file) file_list;

bool tau_parse_file_name(const char *name, const char *stem, struct tau_place *place)
{
    if (!starts_with(name, stem))
        return false;
    char *at = (char *)name + strlen(stem);
    uint32_t *parts[] = {&place->node, &place->context, &place->thread};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (*at != '.' || !isdigit((unsigned char)at[1]))
            return false;
        unsigned long number = strtoul(at + 1, &at, 10);
        if (number >= TAU_MOST_NODES)
            return false;
        *parts[i] = (uint32_t)number;
    }
    return !*at;
}

/* Looks in the metrics' directories only if `metric` is NULL and there is no file beside them. */
static void find_files(file_list *files, const char *path, size_t relative, const char *metric,
                       size_t most)
{
    DIR *directory = opendir(path);
    if (!directory)
        return;
    struct found_file file = {.relative = relative,
                              .metric_order = metric ? tau_metric_order(metric) : 0};
    const struct dirent *entry;
    while (files->count < most && (entry = readdir(directory))) {
        if (tau_parse_file_name(entry->d_name, STEM, &file.place)) {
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
    return tau_compare_places(a->place, b->place)
               ?: COMPARE(a->metric_order, b->metric_order) ?: strcmp(a->path, b->path);
}

static file_list list_files(const char *path, size_t most)
{
    file_list files = {0};
    struct found_file file = {.relative = (size_t)(basename(path) - path)};
    if (tau_parse_file_name(basename(path), STEM, &file.place)) {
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

static void read_profile_file(struct run *run, struct tau_labels *labels, struct writer *record,
                              const struct found_file *found)
{
    size_t size;
    char *text = read_regular_file(found->path, &size);
    if (!text) {
        APPEND(run->damage, format_text("%s cannot be read: %s.", found->path, strerror(errno)));
        return;
    }
    struct tau_file file;
    record->size = 0;
    const char *problem = tau_parse(text, size, labels, &file, record);
    if (problem) {
        APPEND(run->damage,
               format_text("%s is left out: at line %zu, %s.", found->path, file.line, problem));
    } else {
        fact_list facts = tau_is_new_process(run, found->place) ? tau_parse_metadata(file.metadata)
                                                                : (fact_list){0};
        tau_add_record(run, labels,
                       &(struct tau_record){
                           found->place, found->path, file.metric, file.longest,
                           cursor_over(must(record->failed ? NULL : record->bytes), record->size),
                           facts});
        free(facts.items);
    }
    free(text);
}

static void read_run(struct run *run)
{
    file_list files = list_files(run->path, SIZE_MAX);
    struct tau_labels *labels = run_own(run, NEW_ARRAY(struct tau_labels, 1));
    struct writer record = {0};
    FOR_EACH (file, files)
        read_profile_file(run, labels, &record, file);
    tau_finish(run, labels, files.count ? files.items[files.count - 1].place.node : 0);
    format_writer_free(&record);
    free_files(&files);
}

static const struct reader tau_reader = {tau_recognises, read_run};
REGISTER(reader, tau_reader);

void tau_copy_processes(const struct run *run, const struct index *identities,
                        const char *directory)
{
    file_list files = list_files(run->path, SIZE_MAX);
    if (!files.count)
        fail("a merged TAU profile cannot be cut; first split it with 'prof export --format tau'");
    FOR_EACH (file, files) {
        if (index_find(identities, tau_identity(file->place)) == NONE)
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
