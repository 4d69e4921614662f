#include <errno.h>
#include <math.h>
#include <sys/stat.h>

#include "analysis/analyses/scaling.h"
#include "analysis/commands/comparing.h"
#include "analysis/json/comparisons.h"
#include "analysis/views/view.h"
#include "instrumentor/support/files.h"

enum {
    MOST_CORES = 1000000000
};

static void print_model(const struct scaling_model *model)
{
    char *text = model_text(model);
    printf("%s (+-%.0f%%)", text, 100 * model->error);
    free(text);
}

static void print_points(const struct scaling *scaling)
{
    const struct scaling_point *first = scaling->points.items;
    printf("%s SCALING, against %.0f core%s:\n%10s %12s %10s %10s %11s\n",
           scaling->is_weak ? "WEAK" : "STRONG", first->cores, plural(first->cores), "Cores",
           "Seconds", "Speedup", "Ideal", "Efficiency");
    FOR_EACH (point, scaling->points) {
        printf("%10.0f %12.*f %10.2f %10.2f %10.1f%%", point->cores, point->seconds < 10 ? 4 : 2,
               point->seconds, point->speedup, point->cores / first->cores,
               100 * point->efficiency);
        if (point->repeats > 1)
            printf("  mean of %zu", point->repeats);
        puts(point->repeats ? "" : "  extrapolated");
    }
    if (!scaling->model.term_count) {
        printf("A model needs %d or more numbers of cores.\n", LEAST_POINTS_FOR_MODEL);
        return;
    }
    fputs("Model, in seconds on p cores: ", stdout);
    print_model(&scaling->model);
    putchar('\n');
}

static void print_routines(const struct scaling *scaling, size_t limit)
{
    size_t shown = scaling->routines.count < limit ? scaling->routines.count : limit;
    puts("\nBY ROUTINE, exclusive time on each number of cores; r is the correlation with the "
         "total:");
    for (size_t i = 0; i < scaling->measured_count; i++)
        printf("%10.0f", scaling->points.items[i].cores);
    puts("      r  Name");
    for (size_t r = 0; r < shown; r++) {
        const struct routine_scaling *routine = &scaling->routines.items[r];
        for (size_t i = 0; i < scaling->measured_count; i++)
            printf("%10s", as_duration(routine->seconds[i]).text);
        if (isnan(routine->correlation))
            printf("%7s  ", "-");
        else
            printf("%+7.2f  ", routine->correlation);
        print_with_place(routine->region);
        putchar('\n');
    }
    print_left_out(shown, scaling->routines.count);
    const struct scaling_point *end = &scaling->points.items[scaling->points.count - 1];
    if (!scaling->model.term_count)
        return;
    printf("\nMODELS, and the time%s on %.0f cores:\n", end->repeats ? "" : " extrapolated",
           end->cores);
    for (size_t r = 0; r < shown; r++) {
        const struct routine_scaling *routine = &scaling->routines.items[r];
        if (!routine->model.term_count)
            continue;
        printf("%10s  ", as_duration(routine->predicted).text);
        print_name(stdout, routine->region->name);
        fputs(": ", stdout);
        print_model(&routine->model);
        putchar('\n');
    }
}

static void print_limiter(const struct scaling *scaling)
{
    const struct scaling_point *end = &scaling->points.items[scaling->points.count - 1];
    if (!scaling->limiter) {
        printf("\nNo one routine limits scaling up to %.0f cores.\n", end->cores);
        return;
    }
    fputs("\nThe limit to scaling is ", stdout);
    print_with_place(scaling->limiter->region);
    printf("\nOn %.0f cores it %s %s%s, which is %s more than with perfect scaling.\n", end->cores,
           end->repeats ? "takes" : "would take", as_duration(scaling->limiter->predicted).text,
           end->repeats ? "" : " (extrapolated)", as_duration(scaling->limiter->excess).text);
}

static bool is_table(const char *path)
{
    struct stat status;
    return !strcmp(path, "-") ||
           (!stat(path, &status) && !S_ISDIR(status.st_mode) && !reader_for(path));
}

/* One byte more than a table may have, so that the parser can refuse it. */
static char *read_standard_input(size_t *size)
{
    char *bytes = NEW_ARRAY(char, LARGEST_TABLE + 1);
    *size = fread(bytes, 1, LARGEST_TABLE + 1, stdin);
    if (ferror(stdin))
        fail("cannot read the standard input: %s", strerror(errno));
    return bytes;
}

static timing_list read_table(const char *path, const char *decimal)
{
    size_t size;
    char *bytes = strcmp(path, "-") ? read_regular_file(path, &size) : read_standard_input(&size);
    if (!bytes)
        fail("cannot read %s: %s", path,
             errno == EINVAL ? "it is not a plain file; - stands for the standard input"
                             : strerror(errno));
    timing_list timings = {0};
    char *problem = parse_timing_table(bytes, size, decimal ? *decimal : 0, &timings);
    if (problem)
        fail("%s: %s", path, problem);
    free(bytes);
    return timings;
}

static timing_list timings_of(const struct series *series, const char *cores)
{
    if (!series->is_time)
        fail("%s did not measure time", series->runs.items[0].path);
    timing_list timings = {0};
    FOR_EACH (run, series->runs)
        APPEND(timings, (struct timing){run->cores, run->total - run->start_and_end});
    if (!cores)
        return timings;
    char *list = copy_text(cores), *rest = list;
    size_t count = 0;
    for (const char *word; (word = strsep(&rest, ",")); count++)
        if (count < timings.count)
            timings.items[count].cores = option_whole("--cores", word, 1, MOST_CORES);
    free(list);
    if (count != timings.count)
        fail_usage("--cores has %zu numbers, for %zu runs", count, timings.count);
    return timings;
}

static void check_cores_differ(const timing_list *timings, bool is_from_runs)
{
    double cores = 0;
    FOR_EACH (timing, *timings) {
        if (cores && timing->cores != cores)
            return;
        cores = timing->cores;
    }
    fail("scaling needs two or more numbers of cores, and there is only %.0f%s", cores,
         is_from_runs ? "; --cores sets them for each run" : "");
}

static int scale_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false, is_strong = false, takes_all = false;
    struct scaling_request request = {0};
    const char *rows = NULL, *reach = NULL, *cores = NULL, *decimal = NULL;
    const struct command_option options[] = {
        {0, "strong", NULL, "the problem kept its size (the default)", .is_set = &is_strong},
        {0, "weak", NULL, "the problem grew with the cores", .is_set = &request.is_weak},
        ALL_RUNS_OPTION(takes_all),
        {0, "to", "CORES", "extrapolate this far, not to four times the most", .text = &reach},
        {0, "cores", "N,N...", "each run's cores, if not its working threads", .text = &cores},
        {0, "decimal", "MARK", "a table's decimal mark, if it is ambiguous", .text = &decimal},
        ROWS_OPTION(rows),
        JSON_OPTION(as_json),
    };
    operand_list operands = parse_options(command, argc, argv, options, COUNT_OF(options));
    size_t limit = row_limit(rows, usual_rows(as_json));
    request.reach = reach ? option_whole("--to", reach, 1, MOST_CORES) : 0;
    if (is_strong && request.is_weak)
        fail_usage("choose one of --strong and --weak");
    if (decimal && (strlen(decimal) != 1 || !strchr(".,", *decimal)))
        fail_usage("--decimal takes . or , but not '%s'", decimal);
    if (!operands.count)
        APPEND(operands, runs_directory());
    bool has_runs = operands.count > 1 || !is_table(operands.items[0]);
    if (cores && !has_runs)
        fail_usage("--cores is for runs, and %s is a table", operands.items[0]);
    path_list paths = {0};
    for (size_t i = 0; has_runs && i < operands.count; i++)
        add_run_paths(&paths, operands.items[i], takes_all || operands.count == 1);
    struct series series = read_series(&paths, NULL, false);
    timing_list timings =
        has_runs ? timings_of(&series, cores) : read_table(operands.items[0], decimal);
    check_cores_differ(&timings, has_runs);
    struct scaling scaling = scaling_of(&timings, has_runs ? &series : NULL, request);
    if (as_json) {
        struct json_document document = json_begin(stdout);
        put_scaling(&document, &scaling, limit);
        json_end(&document);
    } else {
        shorten_names(limit != SIZE_MAX);
        print_caution(&series);
        print_points(&scaling);
        if (has_runs) {
            print_routines(&scaling, limit);
            putchar('\n');
            print_paragraph(
                stdout, "",
                "A routine's time is that of its slowest thread. MPI and waits are means, less "
                "what uneven work explains. MPI's start and end are left out.");
            print_limiter(&scaling);
        }
    }
    scaling_free(&scaling);
    series_free(&series);
    text_list_free(&paths);
    free(timings.items);
    free(operands.items);
    return 0;
}

static const struct command scale_command = {
    "scale", "[RUN... | DIRECTORY | TABLE]",
    "Show how runs scale with the cores, and what will limit them", .main = scale_main};
REGISTER(command, scale_command);
