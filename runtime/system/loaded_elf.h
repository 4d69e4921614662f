/* Reads the ELF structures of the executable and the libraries, as they lie in memory. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

#define FOR_EACH_SEGMENT(segment, module)                 \
    for (const ElfW(Phdr) *segment = (module)->dlpi_phdr; \
         (segment) < (module)->dlpi_phdr + (module)->dlpi_phnum; (segment)++)

/* The first entry of the dynamic section that has the tag and follows `after`, which may be NULL.
 */
const ElfW(Dyn) *
    profrt_dynamic_entry(const struct dl_phdr_info *module, long tag, const ElfW(Dyn) * after);

/* What that entry holds; 0 or NULL if there is none. */
size_t profrt_dynamic_number(const struct dl_phdr_info *module, long tag);
void *profrt_dynamic_address(const struct dl_phdr_info *module, long tag);

enum {
    LONGEST_BUILD_ID = 64,
    BUILD_ID_TEXT_SIZE = 2 * LONGEST_BUILD_ID + 1
};

/* From the first `size` bytes of a segment of notes, in hexadecimal. It leaves `text` alone if they
   have none. Async-signal-safe. */
void profrt_read_build_id(const void *notes, size_t size, size_t alignment,
                          char text[BUILD_ID_TEXT_SIZE]);

/* Does the file's own name begin with one of these? The list ends with NULL. */
bool profrt_library_is_among(const char *path, const char *const *prefixes);
bool profrt_has_library(const char *const *prefixes); /* among those that are loaded */
bool profrt_library_is_ours(const char *path);

/* Does the segment that holds `address` hold this text too? It is soonest found if it is near. */
bool profrt_has_constant_beside(const void *address, const char *text);

/* As far as depending on libprof.so shows it. The program is all that is loaded now. */
bool profrt_module_has_probes(const struct dl_phdr_info *module);
bool profrt_program_has_probes(void);
