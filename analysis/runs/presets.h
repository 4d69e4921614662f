/* prof.conf: named sets of settings, with commands to run before and after the program. */
#pragma once

#include "analysis/runs/settings.h"
#include "instrumentor/support/memory.h"

struct assignment {
    const struct setting *setting;
    const char *value;
};

struct preset {
    const char *name, *before, *after; /* the commands are NULL if there are none */
    LIST_OF(struct assignment) assignments;
};

typedef LIST_OF(struct preset) preset_list;

/* Cuts the text, which has `size` bytes and a terminator, into presets. Returns NULL, or what is
   wrong with it, allocated and starting with the line's number. */
char *presets_parse(preset_list *presets, char *text, size_t size);

const struct preset *find_preset(const preset_list *presets, const char *name);
