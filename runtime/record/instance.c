#include "runtime/record/instance.h"

#include <string.h>

#include "runtime/format/site_text.h"
#include "runtime/system/text.h"

enum {
    LONGEST_INSTANCE = 1024
};

static void append(char name[LONGEST_INSTANCE], const char *text, size_t length)
{
    size_t used = strlen(name);
    profrt_format(name + used, LONGEST_INSTANCE - used, "%.*s", (int)length, text);
}

static void name_by_values(char name[LONGEST_INSTANCE], const char *pattern, uint64_t fields)
{
    unsigned left = 0;
    for (const char *at = pattern; *at; at++)
        left += *at == INSTANCE_NUMBER || *at == INSTANCE_TRUTH;
    unsigned width = instance_field_width(left);
    for (const char *at = pattern; *at; at++) {
        char text[24] = {*at};
        if (*at == INSTANCE_NUMBER || *at == INSTANCE_TRUTH) {
            long field = (long)(fields >> --left * width & ((1UL << width) - 1));
            long value = field - (1L << (width - 1));
            if (field && *at == INSTANCE_NUMBER)
                profrt_format(text, sizeof text, "%ld", value);
            else
                profrt_format(text, sizeof text, "%s", !field ? "..." : value ? "true" : "false");
        }
        append(name, text, strlen(text));
    }
}

/* A signature ends in "[with int N = 2; T = double]", or from clang in "[N = 2, T = double]". */
static bool append_argument(char name[LONGEST_INSTANCE], const char *signature,
                            const char *parameter, size_t length)
{
    const char *value = signature;
    while ((value = strstr(value + 1, " = ")) && ((size_t)(value - signature) <= length ||
                                                  memcmp(value - length, parameter, length) != 0 ||
                                                  !strchr(" [.", value[-1 - (long)length])))
        continue;
    if (!value)
        return false;
    const char *end = value += strlen(" = ");
    for (int depth = 0; *end && (depth || !strchr(";,]", *end)); end++)
        depth += !!strchr("<([{", *end) - !!strchr(">)]}", *end);
    bool is_pack = (*value == '{' || *value == '<') && strchr("}>", end[-1]);
    append(name, value + is_pack, (size_t)(end - value) - 2UL * is_pack);
    return true;
}

static bool name_by_signature(char name[LONGEST_INSTANCE], const char *pattern,
                              const char *signature)
{
    for (const char *mark; (mark = strchr(pattern, INSTANCE_ARGUMENT));) {
        append(name, pattern, (size_t)(mark - pattern));
        pattern = strchr(mark + 1, INSTANCE_ARGUMENT) + 1;
        if (!append_argument(name, signature, mark + 1, (size_t)(pattern - mark) - 2))
            return false;
    }
    append(name, pattern, strlen(pattern));
    return true;
}

struct prof_region *profrt_instance_region(struct prof_region *template, const char *descriptor,
                                           uint64_t key)
{
    const char *pattern = strstr(descriptor, (const char[]){'\n', INSTANCE_PATTERN, '\0'});
    if (!pattern || template->excluded)
        return template;
    pattern += 2;
    char name[LONGEST_INSTANCE] = "";
    if (!strchr(pattern, INSTANCE_ARGUMENT)) {
        name_by_values(name, pattern, key ^ template->key);
        return profrt_region_like(template, name, key);
    }
    /* Each file has a signature of its own for an instance, so here the name gives the key. */
    const char *signature = (const char *)(key ^ template->key);
    if (!name_by_signature(name, pattern, signature)) {
        const char *arguments = strstr(signature, " [");
        profrt_format(name, sizeof name, "%s%s", template->name, arguments ? arguments : "");
    }
    return profrt_region(template->kind, name, template->file, template->line, template->last_line);
}
