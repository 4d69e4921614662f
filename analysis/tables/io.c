/* pprof --io: reads and writes, by file and by call path. */
#include <math.h>

#include "analysis/python/lines.h"
#include "analysis/tables/analysis.h"

static double or_unknown(double value)
{
    return value > 0 ? value : NAN;
}

static struct table *add_operations_table(struct result *result, const char *title, bool has_file,
                                          bool has_path)
{
    struct table *table =
        ADD_TABLE(result, "operations", title, {"operation", "", UNIT_TEXT, 0},
                  {"calls", "Calls", UNIT_COUNT, IS_SUM}, {"seconds", "Time", UNIT_SECONDS, IS_SUM},
                  {"bytes", "Bytes", UNIT_BYTES, IS_SUM | IS_EXACT},
                  {"mean", "Mean/s", UNIT_BYTES, 0}, {"peak", "Peak/s", UNIT_BYTES, 0},
                  {"path", "Call path", UNIT_PATH, has_path ? 0 : NOT_IN_TEXT},
                  {"file", "File", UNIT_TEXT, has_file ? 0 : NOT_IN_TEXT});
    table->use = ONLY_IN_TEXT;
    table->is_whole = !has_file;
    return table;
}

/* Text has a row for each operation, so that its lines stay short. */
static void add_operations(struct table *table, const struct io_figures *operations, uint32_t node,
                           const char *file)
{
    static const char *const names[IO_OPERATION_COUNT] = {"read", "write", "other"};
    for (enum io_operation operation = 0; operation < IO_OPERATION_COUNT; operation++) {
        const struct io_figures *figures = &operations[operation];
        if (figures->calls)
            ADD_ROW(table, TEXT(names[operation]), FIGURE(figures->calls), FIGURE(figures->seconds),
                    FIGURE(operation == IO_OTHER ? NAN : figures->bytes),
                    FIGURE(or_unknown(io_mean_bandwidth(figures))),
                    FIGURE(or_unknown(figures->peak_bandwidth)), FIGURE(node), TEXT(file));
    }
}

static void add_entries(const struct survey *survey, struct result *result, bool are_paths)
{
    const struct io_use *use = &survey->io;
    const char *title = are_paths ? "By call path" : "By file";
    struct table *text = add_operations_table(result, title, true, are_paths);
    struct table *data = ADD_TABLE(
        result, are_paths ? "paths" : "files", are_paths ? "Call paths" : "Files",
        {"file", "File", UNIT_TEXT, 0}, {"path", "Call path", UNIT_PATH, 0},
        {"seconds", "Time", UNIT_SECONDS, IS_SUM | IS_LEADING},
        {"read", "Read", UNIT_BYTES, IS_SUM}, {"reads", "Reads", UNIT_COUNT, IS_SUM},
        {"written", "Written", UNIT_BYTES, IS_SUM}, {"writes", "Writes", UNIT_COUNT, IS_SUM},
        {"read_rate", "Read rate", UNIT_BYTES_PER_SECOND, 0},
        {"write_rate", "Write rate", UNIT_BYTES_PER_SECOND, 0});
    data->use = ONLY_AS_DATA;
    const struct io_entry *entries = are_paths ? use->paths.items : use->files.items;
    for (size_t i = 0; i < (are_paths ? use->paths.count : use->files.count); i++) {
        const struct io_figures *read = &entries[i].operations[IO_READ],
                                *write = &entries[i].operations[IO_WRITE];
        const char *file = relative_to_run(survey->run, entries[i].file);
        add_operations(text, entries[i].operations, entries[i].node, file);
        ADD_ROW(data, TEXT(file), FIGURE(entries[i].node),
                MARKED(entries[i].seconds, use->has_estimated_times ? MARK_ESTIMATE : 0),
                FIGURE(read->calls ? read->bytes : NAN), FIGURE(or_unknown((double)read->calls)),
                FIGURE(write->calls ? write->bytes : NAN), FIGURE(or_unknown((double)write->calls)),
                FIGURE(or_unknown(io_mean_bandwidth(read))),
                FIGURE(or_unknown(io_mean_bandwidth(write))));
    }
}

static void answer_io(const struct question *question, struct result *result)
{
    static const char *const names[][4] = {{"read", "Read", "read_rate", "Read rate"},
                                           {"written", "Written", "write_rate", "Write rate"}};
    const struct survey *survey = question->survey;
    const struct io_use *use = &survey->io;
    if (!use->files.count) {
        result->lead = copy_text(use->is_tracked || *run_fact(survey->run, "PROF_TRACK_IO")
                                     ? "No I/O was recorded."
                                     : "I/O was not tracked. Run with PROF_TRACK_IO=1.");
        return;
    }
    for (int i = IO_READ; i <= IO_WRITE; i++) {
        add_figure(result, names[i][0], names[i][1], UNIT_BYTES, use->total[i].bytes, NULL)
            ->traits = IS_SUM | NOT_IN_TEXT;
        add_figure(result, names[i][2], names[i][3], UNIT_BYTES_PER_SECOND,
                   or_unknown(io_mean_bandwidth(&use->total[i])), copy_text("while in those calls"))
            ->traits = NOT_IN_TEXT;
    }
    add_operations(add_operations_table(result, "I/O", false, false), use->total, NONE, NULL);
    add_entries(survey, result, false);
    add_python_io_lines(survey, result);
    add_entries(survey, result, true);
    result->note = copy_text(use->has_estimated_times
                                 ? IO_ESTIMATE_NOTE
                                 : "Times include other calls: open, close, seek and sync.");
}

static const struct analysis io = {"io", "reads and writes, by file and call path", answer_io,
                                   .needs = SURVEY_RESOURCES};
REGISTER(analysis, io);
