/* The real compiler. */
#pragma once

#include "wrappers/command/command.h"

/* Counts the wrappers above this one: the real compiler may be a script that calls CC again. */
#define NESTING_VARIABLE "PROF_INTERNAL_WRAPPED"

/* PROF_CC, PROF_CXX or PROF_FC, or else what configure found. */
word_list real_compiler(enum wrapper wrapper);

/* Where PATH finds a program, with links resolved; NULL if nowhere. */
char *resolve_program(const char *name);

/* The compiler and the flags that shape its code, for the profile's record. */
char *describe_compiler(const struct command *command);
