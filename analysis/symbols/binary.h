/* One ELF file, read with elfutils. Most callers want symbols.h. */
#pragma once

#include "analysis/symbols/code.h"

struct binary;

/* The binary, if it is still the one that ran; else NULL, with the reason as a phrase such as "has
   been rebuilt since the run". It stays open until the program ends. */
struct binary *binary_of_run(const struct run *run, struct code_module module, const char **reason);

/* Appends the frames at an offset, outermost first. False if the code has no name. */
bool binary_frames(struct binary *binary, uint64_t offset, frame_list *frames);

/* The function of another binary that is called by the instruction whose last byte is at the
   offset;
   "" if there is none. The caller frees it. */
char *binary_callee(struct binary *binary, uint64_t offset);

/* A line for each variable of a page or more. It has, parted by tabs, its offset, size, line, kind
   ("static", "module" or "common"), name and file. The caller frees the text. */
char *binary_variables(struct binary *binary);

/* A phrase such as "has no debugging information; compile it with -g". */
const char *binary_why_no_lines(struct binary *binary);

/* The offset of the routine with this linker name; 0 if there is none, or more than one. */
uint64_t binary_find_routine(struct binary *binary, const char *symbol);

/* The bytes of a section, or those from an offset to the end of its section. Empty if none. */
struct cursor binary_section(struct binary *binary, const char *name);
struct cursor binary_bytes_at(struct binary *binary, uint64_t offset);

/* What DWARF says compiled a source file, such as "GNU C17 12.2.0 -g -O2"; NULL if it does not. */
const char *binary_producer(struct binary *binary, const char *file);
