#include "analysis/commands/command.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

/* getopt's code for an option: its letter, or one past all letters. */
enum {
    FIRST_LONG_CODE = 256,
    HELP_COLUMN = 27
};

static _Noreturn void print_help(const struct command *command,
                                 const struct command_option *options, size_t count)
{
    printf("usage: prof %s %s%s\n%s.\n\n", command->name, count ? "[OPTION...] " : "",
           command->operands, command->summary);
    for (const struct command_option *option = options; option < options + count; option++) {
        int width = printf("  ");
        if (option->letter)
            width += printf("-%c%s", option->letter, option->name ? ", " : "");
        if (option->name)
            width += printf("--%s", option->name);
        if (option->value)
            width += printf(" %s", option->value);
        printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 2, "", option->help);
    }
    printf("  %-*s%s\n", HELP_COLUMN - 2, "-h, --help", "show this text");
    if (strstr(command->operands, "RUN"))
        puts("\nA RUN is a run's directory, label or number, a directory of runs (its newest), or "
             "a\n"
             "directory of TAU profiles. The default is the newest run in PROF_DIR.");
    exit(0);
}

static int code_of(const struct command_option *options, size_t i)
{
    return options[i].letter ? options[i].letter : FIRST_LONG_CODE + (int)i;
}

static void apply(const struct command_option *option, const char *value)
{
    if (option->take)
        option->take(option, value);
    else if (option->value)
        *option->text = value;
    else
        *option->is_set = true;
}

operand_list parse_options(const struct command *command, int argc, char **argv,
                           const struct command_option *options, size_t count)
{
    struct option *names = NEW_ARRAY(struct option, count + 1), *next_name = names;
    char *letters = NEW_ARRAY(char, 2 * count + 3), *next_letter = stpcpy(letters, "-:h");
    *next_name++ = (struct option){"help", no_argument, NULL, 'h'};
    for (size_t i = 0; i < count; i++) {
        if (options[i].name)
            *next_name++ =
                (struct option){options[i].name, !!options[i].value, NULL, code_of(options, i)};
        if (options[i].letter)
            next_letter +=
                sprintf(next_letter, "%c%s", options[i].letter, options[i].value ? ":" : "");
    }

    operand_list operands = {0};
    optind = 0;
    for (int code, word = 1; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;
         word = optind) {
        if (code == 1)
            APPEND(operands, optarg);
        else if (code == 'h')
            print_help(command, options, count);
        else if (code == ':' || code == '?')
            fail_usage("%s %s; see 'prof %s --help'", argv[word],
                       code == ':' ? "needs a value" : "is not an option here", command->name);
        for (size_t i = 0; i < count; i++)
            if (code == code_of(options, i))
                apply(&options[i], optarg);
    }
    while (optind < argc)
        APPEND(operands, argv[optind++]);
    free(names);
    free(letters);
    return operands;
}

const char *parse_options_and_run(const struct command *command, int argc, char **argv,
                                  const struct command_option *options, size_t count)
{
    operand_list operands = parse_options(command, argc, argv, options, count);
    if (operands.count > 1)
        fail_usage("prof %s reads one run, but was also given %s", command->name,
                   operands.items[1]);
    const char *run = operands.count ? operands.items[0] : NULL;
    free(operands.items);
    return run;
}

double option_number(const char *option, const char *value, double least, double most)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= least && number <= most))
        fail_usage("%s takes a number from %.15g to %.15g, not '%s'", option, least, most, value);
    return number;
}
