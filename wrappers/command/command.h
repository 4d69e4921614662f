/* A compiler's command line, parsed once. main adds the flags for MPI and the API, and from then on
   nothing changes it. */
#pragma once

#include "instrumentor/options.h"
#include "wrappers/command/flags.h"
#include "wrappers/command/words.h"

enum wrapper {
    WRAPPER_C,
    WRAPPER_CXX,
    WRAPPER_FORTRAN
};

enum language {
    LANGUAGE_NONE, /* objects, libraries, assembly: nothing to probe */
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN,
    LANGUAGE_HEADER /* to be precompiled */
};

struct argument {
    const char *word;
    const char *next_word; /* its value, if that is a word of its own */
    unsigned traits;
    /* Of an input: */
    enum language language;
    const char *explicit_language; /* from the -x before it, or NULL */
    bool is_preprocessed;
    bool is_interface; /* of a C++20 module, by its suffix or its -x */
};

struct command {
    enum wrapper wrapper;
    word_list compiler;
    word_list plain;       /* the user's words, less ours, with response files not expanded */
    word_list probe_words; /* the --prof-* options */
    struct probe_options options;

    LIST_OF(struct argument) arguments;
    unsigned traits; /* of all the arguments together */
    size_t source_count;
    const char *stop_flag; /* -c, -S or --precompile; NULL for a link */
    const char *output;
    bool lacks_value; /* the last flag does, and would take any word added after it */

    word_list added_flags;  /* for MPI and the API; they follow the user's in every step */
    word_list remark_flags; /* these ask the compile of the copies what it has vectorised */
};

/* Exits on a bad --prof-* option. */
struct command command_parse(enum wrapper wrapper, const word_list *compiler,
                             const word_list *words);

/* The last flag that is `name`, or that starts with `prefix`; NULL if there is none. */
const struct argument *command_flag(const struct command *command, const char *name);
const struct argument *command_flag_starting(const struct command *command, const char *prefix);

bool command_has(const struct command *command, enum language language);

/* Whether or not it is a word of its own. NULL if the flag does not start with `name`. */
const char *flag_value(const struct argument *flag, const char *name);

/* The first library, given by -l or by its path, whose name after "lib" matches; or NULL. */
const struct argument *command_library(const struct command *command, const char *pattern);

/* The word of the real compiler's whose base name matches, or NULL. */
const char *compiler_named(const struct command *command, const char *pattern);

bool has_fixed_form_suffix(const char *path);

bool argument_is_source(const struct argument *argument);
void words_add_argument(word_list *words, const struct argument *argument);

/* The compiler, then the flags that have none of the `unwanted` traits, then the added flags. */
word_list command_flags_without(const struct command *command, unsigned unwanted);

/* The start of a command that only preprocesses: all but -E and the input. */
word_list preprocessor_words(const struct command *command, bool writes_dependencies);

/* Adds an input as the user gave it, with its -x. */
void words_add_input(word_list *words, const struct argument *input);

/* The file's name, without its directory, and with `suffix` for its own. */
char *base_name_with_suffix(const char *path, const char *suffix);
