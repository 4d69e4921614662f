/* The file through which the instrumentors tell the compile driver of the loops that they time. */
#pragma once

#include "instrumentor/strides.h"

/* Names it. They append to it. */
#define LOOP_NOTES_VARIABLE "PROF_INTERNAL_LOOP_NOTES"

/* Does the compile driver want notes? */
bool wants_loop_notes(void);

/* For each of the loop's own branches, in order. Takes over the text. */
void note_branch(struct loop_text *loop, struct loop_branch branch);

/* Hands the loop and its classed accesses to the driver, and frees its actions. */
void write_loop_notes(struct loop_text *loop);
