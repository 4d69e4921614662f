/* Turns one source into its probed copy. Each language has a function of this shape. */
#pragma once

#include "wrappers/command.h"

/* Sets source->replacement, whose last word is the copy, and returns NULL; or returns why it could
   not. The copy has the source's base name, which the compiler derives other names from.
   What the compiler says goes to `messages`; anything there makes the plain compile run too.
   `with_dependencies` asks for the dependency file that the user's flags ask for. */
typedef const char *rewriter(struct command *command, struct argument *source, int messages,
                             bool with_dependencies);

rewriter rewrite_c_family;
rewriter rewrite_fortran;

/* Why an instrumentor failed, from its exit status and the capture of its stderr. */
const char *instrumentor_failure(int status, int complaints);
