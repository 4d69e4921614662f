#include "analysis/runs/listing.h"

#include <dirent.h>
#include <math.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "analysis/json/values.h"
#include "analysis/loops/count_metrics.h"
#include "analysis/loops/watched.h"
#include "analysis/model/ending.h"
#include "analysis/readers/reader.h"
#include "analysis/runs/settings.h"
#include "analysis/sampling/samples.h"
#include "analysis/support/progress.h"
#include "analysis/support/text.h"
#include "config.h"

#define MEMORY_FILE ".listing"
#define MEMORY_LAYOUT 2 /* goes up when facts_of changes */

/* Reading fewer bytes than this is as quick as remembering. Each file counts for some too. */
enum {
    WORTH_REMEMBERING = 2000000,
    BYTES_PER_FILE = 20000
};

const char *listed_text(const json_t *run, const char *member)
{
    const char *text = json_string_value(json_object_get(run, member));
    return text ? text : "";
}

/* The metrics, and each switch that was not at its default. */
static char *measurements_of(const struct run *run)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    /* "count", below, stands for the many metrics of a counting run. */
    bool is_counted = count_source_of(run) == COUNTS_FROM_TRANSLATION;
    FOR_EACH (metric, FIRST_OF(run->metrics, is_counted ? 1 : SIZE_MAX))
        fprintf(out, "%s%s", metric == run->metrics.items ? "" : " ", metric->name);
    bool is_sampled = false;
    FOR_EACH (process, run->processes)
        is_sampled |= has_sampled_rows(process);
    fputs(is_sampled ? " sampling" : "", out);
    fputs(is_watched_run(run) ? " dependences" : "", out);
    for (const struct setting *at = run_settings; at < run_settings + run_setting_count; at++) {
        const char *value = setting_value(at, run_fact(run, at->variable));
        if (at->type != SETTING_SWITCH || !value || !strcmp(value, at->fallback) ||
            !strcmp(at->variable, "PROF_SAMPLING"))
            continue;
        char *flag = setting_flag(at);
        fprintf(out, " %s%s", *value == '1' ? "" : "no-", flag);
        free(flag);
    }
    fclose(out);
    return text;
}

static json_t *facts_of(const struct run *run)
{
    double start = INFINITY, cpu = 0, memory = 0;
    FOR_EACH (process, run->processes) {
        start = fmin(start, process->start);
        cpu += process->user_time + process->system_time;
        memory = fmax(memory, process->peak_memory);
    }
    char date[32] = "";
    struct tm parts;
    if (start > 0 && start < 1e11 && gmtime_r(&(time_t){(time_t)start}, &parts))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts);
    double wall = run_wall_time(run);
    return JSON_OF({"label", json_text(run_fact(run, "PROF_LABEL"))},
                   {"command", json_text(run_fact(run, "command"))},
                   {"ranks", json_figure(run->ranks ? (double)run->ranks : NAN)},
                   {"processes", json_figure((double)run->processes.count)},
                   {"threads", json_figure((double)run->threads.count)},
                   {"host", json_text(run_fact(run, "host"))},
                   {"system", json_text(run_fact(run, "system"))}, {"started", json_text(date)},
                   {"wall_seconds", json_figure(wall > 0 ? wall : NAN)},
                   {"cpu_seconds", json_figure(cpu > 0 ? cpu : NAN)},
                   {"peak_memory_bytes", json_figure(memory > 0 ? memory : NAN)},
                   {"measured", json_text_taken(measurements_of(run))},
                   {"state", json_text(run_state_name(run_state(run)))},
                   {"exit_status", json_figure(run_exit_status(run))});
}

/* Without the model's extensions, which would open binaries for names that are not needed. */
static json_t *read_facts(const char *path)
{
    const struct reader *reader = reader_for(path);
    struct run *run = run_new(path);
    if (reader)
        reader->read(run);
    json_t *facts = facts_of(run);
    run_free(run);
    return facts;
}

static uint64_t hash_file(const char *name, const struct stat *status)
{
    uint64_t hash = hash_number(hash_text(1, name), (uint64_t)status->st_size);
    return hash_number(hash_number(hash, (uint64_t)status->st_mtim.tv_sec),
                       (uint64_t)status->st_mtim.tv_nsec);
}

/* A key that changes when any file of the run does. A job's file is rewritten in place. */
static char *version_of(const char *path, double *cost)
{
    struct stat status;
    uint64_t sum = hash_text(hash_text(MEMORY_LAYOUT, PROF_VERSION), basename(path));
    DIR *directory = opendir(path);
    if (!directory && !stat(path, &status))
        sum += hash_file("", &status);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (*entry->d_name == '.' || fstatat(dirfd(directory), entry->d_name, &status, 0))
            continue;
        sum += hash_file(entry->d_name, &status);
        *cost += BYTES_PER_FILE + (double)status.st_size;
    }
    if (directory)
        closedir(directory);
    return format_text("%016llx", (unsigned long long)sum);
}

json_t *list_run_facts(const char *directory)
{
    char *memory_path = format_text("%s/" MEMORY_FILE, directory);
    json_t *known = json_load_file(memory_path, 0, NULL), *current = must(json_object());
    json_t *runs = must(json_array());
    path_list paths = list_runs(directory);
    double cost_of_new = 0;
    FOR_EACH (path, paths) {
        progress_show("reading the runs", json_array_size(runs), paths.count);
        double cost = 0;
        char *version = version_of(*path, &cost);
        json_t *facts = json_object_get(known, version);
        cost_of_new += json_is_object(facts) ? 0 : cost;
        facts = json_is_object(facts) ? json_incref(facts) : read_facts(*path);
        json_object_set(current, version, facts);
        json_array_append_new(runs, facts);
        free(version);
    }
    progress_end();
    if (cost_of_new > WORTH_REMEMBERING)
        json_save(memory_path, json_incref(current));
    for (size_t i = 0; i < paths.count; i++)
        JSON_ADD(json_array_get(runs, i), {"number", json_figure((double)i + 1)},
                 {"path", json_text(paths.items[i])});
    json_decref(known);
    json_decref(current);
    text_list_free(&paths);
    free(memory_path);
    return runs;
}
