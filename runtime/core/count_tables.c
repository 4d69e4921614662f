/* What a library with a table of counts calls as it is loaded and unloaded. */
#include "runtime/core/thread.h"
#include "runtime/probe/probe.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/identity.h"

void __prof_add_table(const struct __prof_table *table)
{
    if (!table->__number && profrt_thread())
        profrt_counts_add_table(table);
}

void __prof_remove_table(const struct __prof_table *table)
{
    if (!profrt_process.is_sealed)
        profrt_counts_remove_table(table);
}
