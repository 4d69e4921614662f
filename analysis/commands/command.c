#include "analysis/commands/command.h"

#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "analysis/support/text.h"
#include "config.h"
#include "instrumentor/support/files.h"

/* getopt's code for an option: its letter, or one past all letters. */
enum {
    VERSION_CODE = 256,
    FIRST_LONG_CODE,
    HELP_COLUMN = 27,
    USUAL_ROWS = 10
};

static _Noreturn void print_help(const struct command *command,
                                 const struct command_option *options, size_t count)
{
    printf("usage: prof %s%s%s%s\n%s.\n\n", command->name, count ? " [OPTION...]" : "",
           *command->operands ? " " : "", command->operands, command->summary);
    for (const struct command_option *option = options; option < options + count; option++) {
        int width = printf("  ");
        if (option->letter)
            width += printf("-%c%s", option->letter, option->name ? ", " : "");
        if (option->name)
            width += printf("--%s", option->name);
        if (option->alias)
            width += printf(", --%s", option->alias);
        if (option->value)
            width += printf(" %s", option->value);
        printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 2, "", option->help);
    }
    printf("  %-*s%s\n", HELP_COLUMN - 2, "-h, --help", "show this text");
    printf("  %-*s%s\n", HELP_COLUMN - 2, "--version", "show the version");
    if (strstr(command->operands, "RUN"))
        puts("\nA RUN is a run's directory, label or number, a directory of runs (its newest), or "
             "a\n"
             "directory of TAU profiles. The default is the newest run in PROF_DIR.");
    output_close(stdout, NULL);
    exit(0);
}

void print_version(void)
{
    puts("prof " PROF_VERSION);
    output_close(stdout, NULL);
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

static _Noreturn void refuse_option(const struct command *command, const struct option *names,
                                    const char *word, bool lacks_value)
{
    bool is_long = word[1] == '-';
    char *option = is_long || !isgraph(optopt & 0xFF) ? must(strndup(word, strcspn(word, "=")))
                                                      : format_text("-%c", optopt);
    char *meanings = copy_text("");
    for (const struct option *name = names; is_long && option[2] && name->name; name++)
        if (starts_with(name->name, option + 2))
            meanings = format_text("%s%s --%s", meanings, *meanings ? " or" : "", name->name);
    const char *problem = lacks_value         ? "needs a value"
                          : is_long && optopt ? "takes no value"
                          : *meanings         ? format_text("could be%s", meanings)
                                              : "is not an option here";
    fail_usage("%s %s; see 'prof %s --help'", option, problem, command->name);
}

operand_list parse_options(const struct command *command, int argc, char **argv,
                           const struct command_option *options, size_t count)
{
    struct option *names = NEW_ARRAY(struct option, 2 * count + 2), *next_name = names;
    char *letters = NEW_ARRAY(char, 2 * count + 3), *next_letter = stpcpy(letters, "-:h");
    *next_name++ = (struct option){"help", no_argument, NULL, 'h'};
    *next_name++ = (struct option){"version", no_argument, NULL, VERSION_CODE};
    for (size_t i = 0; i < count; i++) {
        if (options[i].name)
            *next_name++ =
                (struct option){options[i].name, !!options[i].value, NULL, code_of(options, i)};
        if (options[i].alias)
            *next_name++ =
                (struct option){options[i].alias, !!options[i].value, NULL, code_of(options, i)};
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
        else if (code == VERSION_CODE)
            print_version();
        else if (code == ':' || code == '?')
            refuse_option(command, names, argv[word], code == ':');
        for (size_t i = 0; i < count; i++)
            if (code == code_of(options, i))
                apply(&options[i], optarg);
    }
    while (optind < argc)
        APPEND(operands, argv[optind++]);
    FOR_EACH (operand, operands)
        if (!**operand)
            fail_usage("an argument is empty; see 'prof %s --help'", command->name);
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

static double option_number(const char *option, const char *value, double least, double most)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= least && number <= most))
        fail_usage("%s takes a number from %.15g to %.15g, not '%s'", option, least, most, value);
    return number;
}

int option_whole(const char *option, const char *value, int least, int most)
{
    double number = option_number(option, value, least, most);
    if (number != floor(number))
        fail_usage("%s takes a whole number, not '%s'", option, value);
    return (int)number;
}

double option_percentage(const char *option, const char *value)
{
    char *number = must(strndup(value, strlen(value) - ends_with(value, "%")));
    double percentage = option_number(option, number, 0, 1e6);
    free(number);
    return percentage / 100;
}

size_t row_limit(const char *value, size_t usual)
{
    size_t rows = value ? (size_t)option_whole("-n", value, 0, INT_MAX) : usual;
    return rows ? rows : SIZE_MAX;
}

size_t usual_rows(bool as_json)
{
    return as_json ? SIZE_MAX : USUAL_ROWS;
}
