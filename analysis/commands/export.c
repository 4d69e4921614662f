#include <strings.h>

#include "analysis/commands/command.h"
#include "analysis/exporters/exporter.h"
#include "analysis/readers/open.h"
#include "instrumentor/support/files.h"

/* The names of the formats, with or without what each holds. */
static char *list_formats(const char *heading, bool with_summaries)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fputs(heading, out);
    FOR_EACH_REGISTERED (exporter, exporter) {
        if (with_summaries)
            fprintf(out, "\n      %-21s%s", exporter->name, exporter->summary);
        else
            fprintf(out, " %s", exporter->name);
    }
    fclose(out);
    return text;
}

static const struct exporter *find_exporter(const char *format)
{
    FOR_EACH_REGISTERED (exporter, exporter)
        if (format && !strcasecmp(exporter->name, format))
            return exporter;
    if (format)
        fail_usage("there is no format '%s'; %s", format, list_formats("this build has:", false));
    fail_usage("%s", list_formats("export needs --format, with one of:", false));
}

static int export_main(const struct command *command, int argc, char **argv)
{
    const char *format = NULL, *path = NULL;
    char *formats = list_formats("one of:", true);
    const struct command_option options[] = {
        {'f', "format", "FORMAT", formats, .text = &format},
        {'o', "output", "PATH", "where to write; - for stdout, where most formats go anyway",
         .text = &path},
    };
    const char *argument = parse_options_and_run(command, argc, argv, options, COUNT_OF(options));
    free(formats);
    const struct exporter *exporter = find_exporter(format);
    struct run *run = run_open(argument);
    if (exporter->check)
        exporter->check(run);
    const char *destination = path ? path : exporter->default_path;
    if (exporter->write_stream) {
        FILE *out = output_open(destination);
        exporter->write_stream(run, out);
        output_close(out, destination);
    } else {
        exporter->write_directory(run, destination);
    }
    if (destination && !path)
        warn("wrote %s", destination);
    run_close(run);
    return 0;
}

static const struct command export_command = {
    "export", "[RUN]", "Write a run in another tool's format", .main = export_main};
REGISTER(command, export_command);
