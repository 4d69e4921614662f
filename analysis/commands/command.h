/* A subcommand of prof, and the parsing of its options. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "analysis/support/registry.h"
#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;  /* one line, for prof --help */
    /* argv[0] is the command's name. Returns the exit status. */
    int (*main)(const struct command *command, int argc, char **argv);
    /* If set, the command also takes a first word that no command is named, such as "gcc". */
    bool (*claims)(const char *word);
};
DECLARE_REGISTRY(command);

struct command_option {
    char letter;       /* or 0 */
    const char *name;  /* or NULL */
    const char *value; /* its name in the help; NULL for a switch */
    const char *help;
    /* One of these receives it. `take` is for an option that repeats, or whose order matters. */
    bool *is_set;
    const char **text;
    void (*take)(const struct command_option *option, const char *value);
    void *data;
    const char *alias; /* another name that is accepted, or NULL */
};

#define JSON_OPTION(flag)                                \
    {                                                    \
        0, "json", NULL, "print JSON", .is_set = &(flag) \
    }
#define ROWS_OPTION(value)                                                         \
    {                                                                              \
        'n', "rows", "N", "show N rows in each table; 0 for all", .text = &(value) \
    }

typedef LIST_OF(const char *) operand_list;

/* Applies the options and returns the operands. Exits on --help, and on a bad option. */
operand_list parse_options(const struct command *command, int argc, char **argv,
                           const struct command_option *options, size_t count);

/* The same for a command whose one operand is an optional RUN, which it returns, or NULL. */
const char *parse_options_and_run(const struct command *command, int argc, char **argv,
                                  const struct command_option *options, size_t count);

/* An option's value as a whole number in a range; "5%" or "5" as 0.05. Each exits, naming
   the option, if the value is not that. */
int option_whole(const char *option, const char *value, int least, int most);
double option_percentage(const char *option, const char *value);

/* The value of ROWS_OPTION, or `usual` for NULL. SIZE_MAX stands for all. */
size_t row_limit(const char *value, size_t usual);

/* A few for people, and all for programs. */
size_t usual_rows(bool as_json);

_Noreturn void print_version(void);
