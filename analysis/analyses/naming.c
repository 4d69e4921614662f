#include "analysis/analyses/naming.h"

#include <fnmatch.h>

#include "analysis/support/text.h"

bool region_is_named(const struct region *region, const char *wanted)
{
    if (region->kind == KIND_EVENT)
        return false;
    for (const char *at = region->name; at; at = strstr(at, "::"), at += at ? 2 : 0)
        if (starts_with(at, wanted) && strchr("(", at[strlen(wanted)]))
            return true;
    return !fnmatch(wanted, region->name, 0);
}
