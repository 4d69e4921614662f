/* What the real Fortran compiler is, and the flags that it will really work with. */
#pragma once

#include "wrappers/command/command.h"

enum fortran_family {
    FORTRAN_GNU,
    FORTRAN_FLANG,
    FORTRAN_OTHER
};

struct fortran_compiler {
    enum fortran_family family;
    word_list flags; /* in order; each -I and its directory are one word */
    bool pipes_to_assembler;
    int gcc_version; /* 0 unless a script has said it */
};

/* A script such as mpif90 adds flags of its own, so it is asked what it would run. */
struct fortran_compiler inspect_fortran_compiler(const struct command *command,
                                                 const struct argument *source);

/* The major version; 0 for any other compiler. */
int gfortran_version(const struct fortran_compiler *compiler, const struct command *command);

/* The last of its flags that is one of `names`, which are parted by single spaces; or "". */
const char *last_fortran_flag(const struct fortran_compiler *compiler, const char *names);
const char *last_fortran_flag_starting(const struct fortran_compiler *compiler, const char *prefix);
