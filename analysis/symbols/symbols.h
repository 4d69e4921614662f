/* Names, inlined frames and source lines for the addresses that a run recorded.

   Answers come from the names that were saved with the run, and else from the binary, provided that
   it is the one that ran. They stay valid until the program ends. */
#pragma once

#include "analysis/symbols/code.h"

struct code_place {
    /* At least one: the routine that holds the address, then those inlined in it, innermost last.
     */
    const struct code_frame *frames;
    size_t frame_count;
    bool is_named;
};

/* `offset` is the address less the module's load bias (dlpi_addr). Take 1 from a return address.
   Never fails: a binary that is gone or was rebuilt gives an unnamed place, and a sentence in the
   run's `damage`. */
struct code_place find_code(struct run *run, struct code_module module, uint64_t offset);

/* The function of another module that the call at this place imports; "" if there is none. */
const char *find_callee(const struct run *run, struct code_module module, uint64_t offset);

/* As binary_variables gives them; "" if the binary is gone. */
const char *find_variables(const struct run *run, struct code_module module);

/* Any other text that a module or its source gives, and that is saved with the names. `answer` is
   asked once for a topic and a number. It allocates the text, or returns NULL, which reads as "",
   if it cannot tell now. */
const char *saved_answer(const struct run *run, struct code_module module, const char *topic,
                         uint64_t number,
                         char *(*answer)(const struct run *, struct code_module, uint64_t, void *),
                         void *context);

/* Why some of a module's code has no lines, as a phrase that follows its name. It advises -g only
   where that would help. */
const char *why_no_lines(struct run *run, struct code_module module);

/* Is it the runtime, or one of its parts? */
bool is_module_of_prof(const char *path);

/* Stores with the run the places found for it, so that they outlive the binaries. Does nothing if
   none is new, or if the run cannot be written to. */
void save_code_names(const struct run *run);
