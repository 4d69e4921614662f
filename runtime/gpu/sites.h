/* The regions of directives. One that is known by its address gets its line after the run. */
#pragma once

#include "runtime/output/encode.h"

/* Where a construct is: by a line if the runtime knows that, else by an address, else nowhere. */
struct offload_place {
    const void *address;
    const char *file;
    uint32_t line;
};

/* `label` is a constant. NULL when memory has run out. */
struct prof_region *gpu_region_at(enum region_kind kind, const char *label,
                                  struct offload_place place);

void gpu_encode_sites(struct prof_encoding *encoding);
