#include "analysis/model/path_text.h"

#include <string.h>

#include "analysis/support/text.h"
#include "runtime/format/site_text.h"

static const char arrow[] = " => ";

char *joined_path(const char *const *names, size_t count)
{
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

/* Where the parameters of a C++ name begin; its end if it has none. */
static const char *start_of_parameters(const char *name, const char *end)
{
    const char *at = memrchr(name, ')', (size_t)(end - name));
    if (!at || (at + 1 < end && at[1] != ' '))
        return end;
    for (int depth = 1; depth && at > name;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    return at > name && at[-1] != ' ' ? at : end;
}

char *brief_path(const char *path)
{
    char *brief = NEW_ARRAY(char, strlen(path)), *out = brief;
    for (const char *end; (end = strstr(path, arrow)); path = end + strlen(arrow)) {
        const char *comma = memrchr(path, ',', (size_t)(end - path));
        if (out > brief && comma && starts_with(path, SITE_LOOP_PREFIX) &&
            starts_with(comma, ", line "))
            path = comma + strlen(", ");
        out = mempcpy(out, path, (size_t)(start_of_parameters(path, end) - path));
        out = stpcpy(out, arrow);
    }
    stpcpy(out, path);
    return brief;
}
