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
    print_summary(stdout, run,
                  as_json    ? SUMMARY_AS_JSON
                  : is_brief ? SUMMARY_IN_BRIEF
                             : SUMMARY_AS_PAGE);
    run_close(run);
    return 0;
}

static const struct command summary_command = {
    "summary", "[RUN]", "Say on one page what limits a run, and what to try", .main = summary_main};
REGISTER(command, summary_command);
