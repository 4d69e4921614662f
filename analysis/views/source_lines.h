/* The lines of a source file, as the text views show them. */
#pragma once

#include "analysis/model/run.h"
#include "instrumentor/support/memory.h"

typedef LIST_OF(char *) source_lines;

/* None, with errno set, if the file cannot be read. */
source_lines read_source(const char *file);
void source_lines_free(source_lines *lines);

/* Has it been written since the run began? */
bool is_source_changed(const struct run *run, const char *file);

/* With its tabs expanded, and cut if it is long. */
void print_source_line(const char *text);
