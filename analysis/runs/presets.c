#include "analysis/runs/presets.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "analysis/support/index.h"
#include "analysis/support/text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

static char *trim(char *text)
{
    while (*text == ' ' || *text == '\t' || starts_with(text, NO_BREAK_SPACE))
        text += *text == *NO_BREAK_SPACE ? 2 : 1;
    for (char *end = strchr(text, '\0'); end > text; *end = '\0') {
        if (end[-1] == ' ' || end[-1] == '\t')
            end--;
        else if (ends_with(text, NO_BREAK_SPACE))
            end -= 2;
        else
            break;
    }
    return text;
}

/* Without its quotes, or without the comment that follows it. */
static char *plain_value(char *text)
{
    char *quote = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    if (quote && strchr("#;", *trim(quote + 1))) {
        *quote = '\0';
        return text + 1;
    }
    for (char *at = text; *at; at++)
        if ((*at == '#' || *at == ';') && (at == text || at[-1] == ' ' || at[-1] == '\t'))
            at[0] = '\0';
    return trim(text);
}

const struct preset *find_preset(const preset_list *presets, const char *name)
{
    for (size_t i = 0; i < presets->count; i++)
        if (!strcasecmp(presets->items[i].name, name))
            return &presets->items[i];
    return NULL;
}

/* Of the name in lower case. */
static uint64_t key_of(const char *name)
{
    uint64_t key = 1;
    for (; *name; name++)
        key = hash_number(key, (uint64_t)tolower((unsigned char)*name));
    return key;
}

static char *parse_heading(preset_list *presets, struct index *names, char *line)
{
    char *end = strchr(line, ']');
    if (!end || !strchr("#;", *trim(end + 1)))
        return copy_text("a preset's heading is written [name], on a line of its own");
    *end = '\0';
    const char *name = trim(line + 1);
    if (!*name)
        return copy_text("the preset has no name");
    if (index_add(names, key_of(name), presets->count) != presets->count)
        return format_text("there is already a preset [%s]", name);
    APPEND(*presets, (struct preset){.name = name});
    return NULL;
}

static char *parse_assignment(struct preset *preset, const char *name, char *text)
{
    bool is_before = !strcasecmp(name, "before"), is_hook = is_before || !strcasecmp(name, "after");
    const char **hook = is_before ? &preset->before : &preset->after;
    const struct setting *setting = find_setting(name);
    if (!is_hook && !setting)
        return format_text("'%s' is not a setting; 'prof run --help' lists them", name);
    bool is_repeated = is_hook && *hook;
    FOR_EACH (earlier, preset->assignments)
        is_repeated |= earlier->setting == setting;
    if (is_repeated)
        return format_text("[%s] sets '%s' twice", preset->name, name);
    if (is_hook) {
        *hook = text;
        return NULL;
    }
    const char *typed = plain_value(text), *value = setting_value(setting, typed);
    if (!value)
        return format_text("'%s' takes %s, not '%s'", name, setting_expects(setting), typed);
    APPEND(preset->assignments, (struct assignment){setting, value});
    return NULL;
}

static char *parse_line(preset_list *presets, struct index *names, char *line)
{
    if (strchr("#;", *line))
        return NULL;
    if (*line == '[')
        return parse_heading(presets, names, line);
    char *separator = strpbrk(line, "=:");
    if (!separator)
        return format_text("expected [name] or 'setting = value', not '%s'", line);
    if (!presets->count)
        return copy_text("a setting must come under a preset's heading, such as [memory]");
    *separator = '\0';
    return parse_assignment(&presets->items[presets->count - 1], trim(line), trim(separator + 1));
}

char *presets_parse(preset_list *presets, char *text, size_t size)
{
    if (strlen(text) < size)
        return copy_text("1: this is not plain text; if it is UTF-16, save it as UTF-8");
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    struct index names = {0};
    char *placed = NULL;
    for (size_t number = 1; *text && !placed; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (starts_with(end, "\r\n") ? 2 : !!*end);
        *end = '\0';
        char *problem = parse_line(presets, &names, trim(line));
        placed = problem ? format_text("%zu: %s", number, problem) : NULL;
        free(problem);
    }
    index_free(&names);
    return placed;
}
