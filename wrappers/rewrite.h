/* Turns sources into their probed copies. */
#pragma once

#include "wrappers/command.h"

/* Runs each source's rewriter. Returns NULL, or why one failed: "" if the user wants none run. */
const char *rewrite_sources(struct command *command, int messages, bool with_dependencies);

/* Sets source->replacement, whose last word is the copy, and returns NULL; or returns why it could
   not. The copy has the source's base name, which the compiler derives other names from.
   What the compiler says goes to `messages`; anything there makes the plain compile run too.
   `with_dependencies` asks for the dependency file that the user's flags ask for. */
typedef const char *rewriter(struct command *command, struct argument *source, int messages,
                             bool with_dependencies);

rewriter rewrite_c_family;
rewriter rewrite_fortran;

/* The rest is for the rewriters. */
#define NOT_PREPROCESSED "the compiler could not preprocess it"

/* Takes over the capture of an instrumentor's stderr. Shows its notes, or returns why it failed. */
const char *hear_instrumentor(const struct command *command, int status, int errors);

void replace_with_copy(struct argument *source, const char *copy);
