/* prof COMMAND ...; under the name pprof, it is prof report. */
#include <stdio.h>
#include <string.h>

#include "analysis/commands/command.h"
#include "instrumentor/support/files.h"

static void print_usage(FILE *out)
{
    fputs("usage: prof COMMAND [OPTION...]\n"
          "Measures programs, and reads the measurements.\n\n",
          out);
    FOR_EACH_REGISTERED (command, command)
        fprintf(out, "  %-10s %s\n", command->name, command->summary);
    fputs(
        "\n'prof COMMAND --help' says more. To build with probes, use prof_cc.sh, prof_cxx.sh or\n"
        "prof_f90.sh in place of the compiler.\n",
        out);
}

static const struct command *find_command(const char *word)
{
    FOR_EACH_REGISTERED (command, command)
        if (!strcmp(command->name, word))
            return command;
    FOR_EACH_REGISTERED (command, command)
        if (command->claims && command->claims(word))
            return command;
    fail_usage("there is no command '%s'; see 'prof --help'", word);
}

static int dispatch(int argc, char **argv)
{
    const struct command *command;
    if (argc > 1 && !strcmp(argv[1], "--version"))
        print_version();
    if (!strcmp(basename(argv[0]), "pprof")) {
        command = find_command("report");
        return command->main(command, argc, argv);
    }
    if (argc > 2 && !strcmp(argv[1], "help")) {
        command = find_command(argv[2]);
        return command->main(command, 2,
                             (char *[]){(char *)command->name, (char[]){"--help"}, NULL});
    }
    if (argc < 2 || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
        !strcmp(argv[1], "help")) {
        print_usage(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_USAGE : 0;
    }
    command = find_command(argv[1]);
    return command->main(command, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    output_close(stdout, NULL);
    return status;
}
