/* prof loops, prof roofline and pprof --loops. */
#include <sys/stat.h>

#include "analysis/analyses/condition.h"
#include "analysis/commands/comparing.h"
#include "analysis/loops/partner.h"
#include "analysis/loops/present.h"
#include "analysis/loops/saved_ceilings.h"
#include "analysis/readers/open.h"
#include "analysis/views/view.h"

#define HOW_TO_TIME "build with PROF_OPTIONS=--prof-loops, and run again"
#define COUNTS_OPTION(value)                                                                      \
    {                                                                                             \
        0, "counts", "RUN", "the counting run (the newest of the same command)", .text = &(value) \
    }

struct opened {
    struct run *run, *counted, *watched;
    struct loop_report report;
};

static struct opened open_loops(const char *argument, const char *counts)
{
    struct opened opened = {run_open(argument), .counted = counts ? run_open(counts) : NULL};
    if (counts && count_source_of(opened.counted) != COUNTS_FROM_TRANSLATION)
        fail_usage("%s is not a counting run; make one with PROF_COUNT=1", opened.counted->path);
    if (counts && count_source_of(opened.run) == COUNTS_FROM_TRANSLATION)
        fail_usage("%s is a counting run too; name the timed run last", opened.run->path);
    warn_of_shortfall(opened.run);
    struct run *timed = is_watched_run(opened.run) ? find_timed_partner(opened.run) : NULL;
    if (timed) {
        opened.watched = opened.run;
        opened.run = timed;
    }
    opened.report = loop_report_of(opened.run, opened.counted, opened.watched);
    return opened;
}

static void close_loops(struct opened *opened)
{
    loop_report_free(&opened->report);
    if (opened->counted)
        run_close(opened->counted);
    if (opened->watched)
        run_close(opened->watched);
    if (opened->run)
        run_close(opened->run);
}

static void print_json(const struct loop_report *report, const struct ceilings *ceilings,
                       size_t limit)
{
    struct json_document document = json_begin(stdout);
    put_loop_report(&document, report, ceilings, limit);
    json_end(&document);
}

static int loops_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false;
    const char *rows = NULL, *counts = NULL;
    const struct command_option options[] = {COUNTS_OPTION(counts), ROWS_OPTION(rows),
                                             JSON_OPTION(as_json)};
    const char *argument = parse_options_and_run(command, argc, argv, options, COUNT_OF(options));
    size_t limit = row_limit(rows, usual_rows(as_json));
    struct opened opened = open_loops(argument, counts);
    bool has_loops = opened.report.loops.count;
    if (!has_loops)
        warn("the run has no timed loops; " HOW_TO_TIME);
    else if (as_json)
        print_json(&opened.report, NULL, limit);
    else
        print_loops(&opened.report, limit);
    close_loops(&opened);
    return has_loops ? 0 : EXIT_TROUBLE;
}

static const struct command loops_command = {
    "loops", "[RUN]", "List the hot loops, with their vectorisation, strides and rates",
    .main = loops_main};
REGISTER(command, loops_command);

static bool has_any_run(void)
{
    path_list paths = list_runs(runs_directory());
    bool found = paths.count || reader_for(runs_directory());
    text_list_free(&paths);
    return found;
}

static int roofline_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false, measures = false;
    const char *rows = NULL, *counts = NULL, *threads = NULL;
    const struct command_option options[] = {
        {0, "measure", NULL, "measure the ceilings again, in place of those saved",
         .is_set = &measures},
        {0, "threads", "N", "measure with N cores busy, as in a run that fills the node (1)",
         .text = &threads},
        COUNTS_OPTION(counts),
        ROWS_OPTION(rows),
        JSON_OPTION(as_json),
    };
    const char *argument = parse_options_and_run(command, argc, argv, options, COUNT_OF(options));
    unsigned thread_count = threads ? (unsigned)option_whole("--threads", threads, 1, 4096) : 1;
    if (thread_count > usable_processors())
        fail_usage("--threads %u is more than the %u processor%s that this command may use",
                   thread_count, usable_processors(), plural(usable_processors()));
    size_t limit = row_limit(rows, usual_rows(as_json));
    struct opened opened = {0};
    if (argument || counts || has_any_run())
        opened = open_loops(argument, counts);

    char *directory = opened.run ? directory_of_run(opened.run) : copy_text(runs_directory());
    struct ceilings ceilings;
    bool is_saved = !measures && !threads && opened.run && load_ceilings(&ceilings, directory);
    if (!is_saved && !measure_ceilings(&ceilings, thread_count))
        fail("the ceilings can be measured only on an x86-64 processor");
    if (!is_saved) {
        mkdir(directory, 0777);
        save_ceilings(&ceilings, directory);
    }
    if (as_json) {
        print_json(&opened.report, &ceilings, limit);
    } else {
        print_ceilings(&ceilings);
        fputs(is_saved ? "These were saved earlier; --measure takes them again.\n" : "", stdout);
        if (opened.report.loops.count)
            print_roofline(&opened.report, &ceilings, limit);
        else
            puts("\nThere are no loops to place: build with PROF_OPTIONS=--prof-loops, and run the "
                 "program\nonce as usual and once with PROF_COUNT=1.");
    }
    free(directory);
    close_loops(&opened);
    return 0;
}

static const struct command roofline_command = {
    "roofline", "[RUN]", "Measure this machine's ceilings, and place the loops under them",
    .main = roofline_main};
REGISTER(command, roofline_command);

static void print_view(const struct report *request, const char *value)
{
    (void)value;
    struct loop_report report = loop_report_of(request->run, NULL, NULL);
    if (report.loops.count)
        print_loops(&report, request->row_limit);
    else
        puts("The run has no timed loops: " HOW_TO_TIME ".");
    loop_report_free(&report);
}

static const struct view loops_view = {"loops", NULL, "the hot loops, as prof loops shows them",
                                       print_view, .follows_metric = false};
REGISTER(view, loops_view);
