/* What a compiler's flags mean for the probes, in any language. */
#pragma once

#include "instrumentor/count_table.h"
#include "wrappers/command/command.h"

/* The instrumentor's options that say where counts can live, and what the optimiser may do. */
void add_probe_options(word_list *options, const word_list *flags, enum language language);

/* Must the code fit into a shared library? */
bool is_position_independent(const word_list *flags);

/* The number after the last -O, or its equal; 0 with none. */
int optimisation_level(const word_list *flags);

enum count_storage count_storage_for(const word_list *flags, enum language language);

/* Samples find an inlined routine by the line tables, which change no code. So these are asked for,
   unless the user has made a choice. */
void add_line_tables(word_list *words, const struct command *command);

/* Would this word of a link remove them, and the routines' names? */
bool strips_output(const char *word);
