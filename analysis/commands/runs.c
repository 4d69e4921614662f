/* prof runs */
#include <dirent.h>
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "analysis/commands/command.h"
#include "analysis/exporters/csv_fields.h"
#include "analysis/json/values.h"
#include "analysis/readers/locate.h"
#include "analysis/runs/listing.h"
#include "analysis/support/text.h"

enum {
    DEFAULT_ROWS = 40,
    WIDEST_COLUMN = 40
};

static const char *const columns[] = {
#define X(member) #member,
    LISTING_COLUMNS(X)
#undef X
};

static void print_csv(const json_t *runs)
{
    for (size_t c = 0; c < COUNT_OF(columns); c++)
        printf("%s%s", columns[c], c + 1 < COUNT_OF(columns) ? "," : "\r\n");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        char *row;
        size_t size;
        FILE *out = must(open_memstream(&row, &size));
        for (size_t c = 0; c < COUNT_OF(columns); c++) {
            const json_t *run = json_array_get(runs, i), *value = json_object_get(run, columns[c]);
            if (json_is_number(value))
                csv_amount(out, json_number_value(value));
            else
                csv_text(out, listed_text(run, columns[c]));
        }
        fclose(out);
        printf("%.*s\r\n", (int)size - 1, row);
        free(row);
    }
}

static int width_of(const json_t *runs, const char *member, const char *heading)
{
    size_t width = strlen(heading);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        size_t length = strlen(listed_text(json_array_get(runs, i), member));
        width = length > width && length <= WIDEST_COLUMN ? length : width;
    }
    return (int)width;
}

static void print_padded(const char *text, int width)
{
    print_name(stdout, text);
    for (const char *at = text; *at; at++)
        width -= (*at & 0xC0) != 0x80;
    printf("%*s  ", width > 0 ? width : 0, "");
}

static struct figure local_time(const char *utc)
{
    struct tm parts = {0};
    return strptime(utc, "%Y-%m-%dT%H:%M:%SZ", &parts) ? as_local_time(timegm(&parts))
                                                       : (struct figure){""};
}

static void print_table(json_t *runs)
{
    size_t position;
    json_t *each;
    json_array_foreach (runs, position, each) {
        double status = json_number_value(json_object_get(each, "exit_status"));
        if (status != 0 && !strcmp(listed_text(each, "state"), "finished"))
            JSON_ADD(each, {"state", json_text_taken(format_text("exit %.0f", status))});
    }
    struct {
        const char *member, *heading;
        int width;
    } texts[] = {{"label", "Label", 0},
                 {"host", "Host", 0},
                 {"state", "State", 0},
                 {"measured", "Measured", 0}};
    printf("%5s  %-16s %6s %10s  ", "Run", "Started", "Ranks", "Time");
    for (size_t c = 0; c < COUNT_OF(texts); c++)
        print_padded(texts[c].heading,
                     texts[c].width = width_of(runs, texts[c].member, texts[c].heading));
    puts("Command");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        double ranks = json_number_value(json_object_get(run, "ranks"));
        double wall = json_number_value(json_object_get(run, "wall_seconds"));
        printf("%5.0f  %-16s %6s %10s  ", json_number_value(json_object_get(run, "number")),
               local_time(listed_text(run, "started")).text,
               ranks > 0 ? with_commas(ranks).text : "-", wall > 0 ? as_duration(wall).text : "-");
        for (size_t c = 0; c < COUNT_OF(texts); c++)
            print_padded(*listed_text(run, texts[c].member) ? listed_text(run, texts[c].member)
                                                            : "-",
                         texts[c].width);
        print_name(stdout, listed_text(run, *listed_text(run, "command") ? "command" : "path"));
        putchar('\n');
    }
}

static json_t *newest_of(const json_t *runs, size_t most)
{
    size_t count = json_array_size(runs);
    json_t *newest = must(json_array());
    for (size_t i = most < count ? count - most : 0; i < count; i++)
        json_array_append(newest, json_array_get(runs, i));
    return newest;
}

static int runs_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false, as_csv = false;
    const char *rows = NULL;
    const struct command_option options[] = {
        {'n', "rows", "N", "show the newest N runs; 0 for all", .text = &rows},
        {0, "csv", NULL, "print CSV, with every column", .is_set = &as_csv},
        JSON_OPTION(as_json),
    };
    const char *named = parse_options_and_run(command, argc, argv, options, COUNT_OF(options));
    const char *directory = named ? named : runs_directory();
    if (as_csv && as_json)
        fail_usage("choose one of --csv and --json");
    size_t most =
        row_limit(rows, as_json || as_csv || !isatty(STDOUT_FILENO) ? SIZE_MAX : DEFAULT_ROWS);
    DIR *entries = opendir(directory);
    if (entries)
        closedir(entries);
    else if (named || errno != ENOENT)
        fail("cannot read %s: %s", directory, strerror(errno));
    json_t *all = list_run_facts(directory), *runs = newest_of(all, most);
    size_t left_out = json_array_size(all) - json_array_size(runs);
    if (as_json)
        json_print(stdout, JSON_OF({"runs", json_incref(runs)}));
    else if (as_csv)
        print_csv(runs);
    else if (json_array_size(runs))
        print_table(runs);
    else
        warn("there is no run in %s; 'prof run -- COMMAND' makes one", directory);
    if (left_out && !rows)
        printf("%zu older run%s left out; -n 0 shows all.\n", left_out, plural((double)left_out));
    json_decref(runs);
    json_decref(all);
    return 0;
}

static const struct command runs_command = {"runs", "[DIRECTORY]", "List the recorded runs",
                                            .main = runs_main};
REGISTER(command, runs_command);
