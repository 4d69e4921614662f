/* TAU's selective-instrumentation files. The instrumentors and the runtime both read them with this
   code, so it needs only libc and never exits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/select/pattern.h"

enum rule_kind {
    RULE_EXCLUDE,
    RULE_INCLUDE,
    RULE_EXCLUDE_FILE,
    RULE_INCLUDE_FILE,
    RULE_LOOPS,
    RULE_TIMER,
    RULE_PHASE,
    RULE_IGNORED /* a command or a section that only TAU knows */
};

struct rule {
    enum rule_kind kind;
    unsigned line;                  /* in the selection file */
    const char *command;            /* its first word, in the instrument section */
    const char *file;               /* a pattern; NULL for any */
    struct routine_pattern routine; /* `whole` is NULL in a rule that names no routine */
    unsigned level;                 /* of loops */
    const char *why_ignored;
    bool is_dynamic;
    const char *name; /* of a timer or phase on the lines first_line to last_line */
    unsigned first_line, last_line;
};

struct selection_file {
    struct rule *rules;
    size_t rule_count;
    /* Their owners are the rules that name routines, and the entries of the lists of files. */
    struct literal_list routine_literals, file_literals;
    const struct rule **ranges; /* the timers and phases on lines, in order, and then NULL */
    bool has_includes, has_file_includes;
    char *text;
    unsigned error_line; /* 0 if the error is not in a line */
    char error[200];
};

/* Both return false, with `error` set, if the file is bad. */
bool selection_file_read(struct selection_file *file, const char *path);
bool selection_file_parse(struct selection_file *file, const char *text, size_t size);

void selection_file_free(struct selection_file *file);
