/* A compiler's command line, parsed once. */
#pragma once

#include <sys/types.h>

#include "instrumentor/options.h"
#include "wrappers/flags.h"
#include "wrappers/words.h"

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
    bool needs_macros; /* its preprocessed text must keep their definitions */
                       /* Of a source that has been rewritten: the words that take its place. */
    word_list replacement;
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

    /* Flags that follow the user's: in every step, and in the compile of rewritten sources. */
    word_list added_flags, rewritten_flags;
    word_list remark_flags;     /* these ask that compile what it has vectorised */
    bool is_portable;           /* the compiler has rejected the usual probes */
    bool is_cautious;           /* and the portable ones */
    bool has_given_notes;       /* the instrumentor's, so a second rewrite is silent */
    LIST_OF(pid_t) side_checks; /* children that look for messages while the copies compile */
};

/* Parses the user's words into a command that has its wrapper. Exits on a bad --prof-* option. */
void command_parse(struct command *command, const word_list *words);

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

/* Of the last -O flag, or "". Otherwise an inlined probe is slower than a call, or too large. */
bool optimises_for_speed(const char *level);

bool has_fixed_form_suffix(const char *path);

bool argument_is_source(const struct argument *argument);
void words_add_argument(word_list *words, const struct argument *argument);

/* The compiler, then the flags that have none of the `unwanted` traits, then the added flags. */
word_list command_flags_without(const struct command *command, unsigned unwanted);

/* Adds an input as the user gave it, with its -x. */
void words_add_input(word_list *words, const struct argument *input);

/* The file's name, without its directory, and with `suffix` for its own. */
char *base_name_with_suffix(const char *path, const char *suffix);
