#include "analysis/model/path_text.h"

#include <string.h>

char *joined_path(const char *const *names, size_t count)
{
    static const char arrow[] = " => ";
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(names[i]) + strlen(arrow);
    char *text = NEW_ARRAY(char, size), *end = text;
    while (count--)
        end = stpcpy(stpcpy(end, names[count]), count ? arrow : "");
    return text;
}

char *path_text(const struct run *run, const struct profile *profile, uint32_t node)
{
    LIST_OF(const char *) names = {0};
    do {
        APPEND(names, run->regions.items[profile->nodes.items[node].region].name);
        node = profile->nodes.items[node].parent;
    } while (node && node != NONE);
    char *text = joined_path(names.items, names.count);
    free(names.items);
    return text;
}
