/* The probed copies of a command's sources, and what their rewriters found out on the way. */
#pragma once

#include "wrappers/command/command.h"

struct copy {
    word_list words;     /* what takes the source's place in the command; the last is the file */
    bool hides_messages; /* the original may earn a warning that the copy does not */
};

struct copies {
    /* What the rewriters are asked for. */
    word_list instrumentor_flags;
    bool is_watched;          /* they are for wrappers/loops/watched.h */
    bool writes_dependencies; /* the dependency files that the user's flags ask for */

    /* What they return. */
    struct copy *items;  /* one for each argument of the command; empty unless it was rewritten */
    word_list flags;     /* for the compile of the copies */
    const char *preface; /* see instrumentor/fortran/assembly.h; or NULL */
    const char *notes;   /* the instrumentors' lines for the user */
    const char *failure; /* why a source has no copy, or NULL */

    /* Fortran has no step before the compile that could write module and dependency files, so the
       compiler may have to read the originals first. */
    enum first_step {
        NO_FIRST_STEP,
        FRONT_END_FIRST,
        PLAIN_COMPILE_FIRST
    } first_step;
    bool alters_modules; /* the copies' module files must not replace the originals' */
};

/* With no source rewritten yet. */
struct copies copies_new(const struct command *command);

struct copy *copy_of(const struct copies *copies, const struct command *command,
                     const struct argument *source);

/* The file must have the source's base name, since the compiler derives other names from that. */
void replace_source(struct copies *copies, const struct command *command,
                    const struct argument *source, const char *file);

/* Closes the capture of an instrumentor's stderr. After a success it keeps the notes and returns
   NULL; otherwise it returns the cause. */
const char *parse_instrumentor_error(struct copies *copies, int status, int errors);

#define NOT_PREPROCESSED "the compiler could not preprocess it"
