/* Where counts live, and the assembly that tells the runtime, the same in every language. */
#pragma once

#include "runtime/probe/counts.h"

enum count_storage {
    COUNTS_THREAD_LOCAL,
    COUNTS_IN_TABLE, /* --count-table */
    COUNTS_NOWHERE   /* --no-counts */
};

/* Each object defines its module's one struct __prof_table. LTO may join several definitions. */
#define COUNT_TABLE_ASSEMBLY                                                                      \
    ".ifndef __prof_own_table\n"                                                                  \
    ".pushsection " COUNT_TABLE_SECTION ",\"awG\",%progbits,__prof_own_table,comdat\n"            \
    ".weak __prof_own_table\n"                                                                    \
    ".hidden __prof_own_table, __start_" COUNT_TABLE_SECTION ", __stop_" COUNT_TABLE_SECTION "\n" \
    ".balign 8\n"                                                                                 \
    "__prof_own_table: .quad 0, __start_" COUNT_TABLE_SECTION " - ., __stop_" COUNT_TABLE_SECTION \
    " - .\n"                                                                                      \
    ".popsection\n"                                                                               \
    ".endif\n"

/* Around lines from write_listed_descriptor, with a section's name. The linker merges equal texts.
 */
#define DESCRIPTOR_LIST_START ".pushsection %s,\"MS\",%%progbits,1\n"
#define DESCRIPTOR_LIST_END ".popsection\n"
