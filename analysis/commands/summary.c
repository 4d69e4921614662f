#include "analysis/commands/command.h"
#include "analysis/readers/open.h"
#include "analysis/summary/text.h"

static int summary_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false, is_brief = false;
    const struct command_option options[] = {
        {0, "brief", NULL, "print only the verdict, hot spots and headlines", .is_set = &is_brief},
        JSON_OPTION(as_json),
    };
    struct run *run =
        run_open(parse_options_and_run(command, argc, argv, options, COUNT_OF(options)));
    if (is_brief && !as_json) {
        print_brief_summary(stdout, run);
    } else {
        struct summary summary = summary_of(run);
        if (as_json)
            json_print(stdout, summary_json(&summary));
        else
            print_summary(stdout, &summary);
        summary_free(&summary);
    }
    run_close(run);
    return 0;
}

static const struct command summary_command = {
    "summary", "[RUN]", "Say on one page what limits a run, and what to try", .main = summary_main};
REGISTER(command, summary_command);
