#include <limits.h>

#include "analysis/commands/comparing.h"
#include "analysis/html/document.h"
#include "analysis/html/page.h"
#include "instrumentor/support/files.h"

#define USUAL_OUTPUT "report.html"

static void take_rank(const struct command_option *option, const char *value)
{
    struct page_request *request = option->data;
    APPEND(request->ranks, (int)option_whole("--rank", value, 0, INT_MAX));
}

static void choose_runs(struct page_request *request, const operand_list *operands, bool takes_all)
{
    request->before_count = add_sides(&request->paths, operands, takes_all);
    if (!operands->count && takes_all)
        add_run_paths(&request->paths, runs_directory(), true);
    else if (!operands->count)
        APPEND(request->paths, locate_run(NULL));
}

static int html_main(const struct command *command, int argc, char **argv)
{
    struct page_request request = {0};
    const char *output = NULL;
    bool takes_all = false;
    const struct command_option options[] = {
        {'o', "output", "FILE", "write this, not " USUAL_OUTPUT "; - for stdout", .text = &output},
        {0, "no-source", NULL, "leave the source code out", .is_set = &request.omits_source},
        {0, "rank", "N", "keep this rank in full in a large run; may be repeated",
         .take = take_rank, .data = &request},
        ALL_RUNS_OPTION(takes_all),
        {0, "weak", NULL, "the problem grew with the cores", .is_set = &request.is_weak},
    };
    operand_list operands = parse_options(command, argc, argv, options, COUNT_OF(options));
    choose_runs(&request, &operands, takes_all);

    /* An earlier report is replaced only once the runs have been read. */
    json_t *data = page_data(&request);
    const char *path = output ? output : USUAL_OUTPUT;
    FILE *out = output_open(path);
    write_document(out, data);
    output_close(out, path);
    if (!output)
        warn("wrote %s", path);
    text_list_free(&request.paths);
    free(request.ranks.items);
    free(operands.items);
    return 0;
}

static const struct command html_command = {
    "html", "[RUN...]", "Write the interactive report, as one file for a browser",
    .main = html_main};
REGISTER(command, html_command);
