/* Routines, inlined calls and lines from DWARF. */
#pragma once

#include <elfutils/libdw.h>

#include "analysis/symbols/code.h"

struct debug_info;

struct debug_info *debug_info_new(Dwarf *dwarf, const char *binary_path);

/* Appends the frames at an address, outermost first, or none if DWARF does not cover it. `symbol`
   is the linker's name of the routine there, or NULL. Where only the line is known, the one frame
   has no routine. */
void debug_info_frames(struct debug_info *info, uint64_t address, const char *symbol,
                       frame_list *frames);

/* Of the unit whose source has the same last part as `file`; NULL if there is none. */
const char *debug_info_producer(struct debug_info *info, const char *file);
