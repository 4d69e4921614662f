/* The executable, the libraries and the generated code that samples have landed in. They are found
   through the kernel's list of mappings, because the loader's list needs the loader's lock.
   Async-signal-safe. */
#pragma once

#include "runtime/format/writer.h"
#include "runtime/sampling/memory.h"
#include "runtime/system/loaded_elf.h"

enum {
    MOST_MODULES = 16384
};

struct module {
    struct module *older;
    uint32_t number;
    uintptr_t start, end, bias;
    uintptr_t header;     /* where its ELF header is; 0 for generated code */
    uint64_t fingerprint; /* of the bytes there, which tells it from a later library in its place */
    uintptr_t frame_table; /* its .eh_frame_hdr, or 0 */
    bool wraps_mpi;        /* it is the toolkit's, and stands in for MPI or OpenSHMEM */
    char build_id[BUILD_ID_TEXT_SIZE];
    char path[];
};

/* NULL if the address holds no code. Unless the caller `may_wait`, also if another thread is adding
   a module just now. */
const struct module *module_at(struct memory *memory, uintptr_t address, bool may_wait);

/* Stands for interpreted code, and holds no address. Only while the runtime starts. */
const struct module *module_add_named(const char *name);

/* For the number in a frame. */
const struct module *module_numbered(uint32_t number);

bool module_is_loaded(struct memory *memory, const struct module *module);

void modules_encode(struct writer *out);
void modules_forked(void);
