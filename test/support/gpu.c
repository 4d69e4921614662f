#include "test/support/gpu.h"

#include <fnmatch.h>

#include "test/support/testing.h"

json_t *row_where(json_t *root, const char *array, const char *key, const char *pattern)
{
    size_t i;
    json_t *row;
    json_array_foreach (json_at(root, array), i, row) {
        if (!fnmatch(pattern, text_at(row, key), 0))
            return row;
    }
    ck_abort_msg("no %s is like %s in %.1500s", key, pattern, json_dumps(json_at(root, array), 0));
    return NULL;
}
