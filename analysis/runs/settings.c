#include "analysis/runs/settings.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "instrumentor/support/memory.h"
#include "runtime/format/rank_list.h"
#include "runtime/format/settings_table.h"

#define PREFIX "PROF_"

const struct setting run_settings[] = {
#define X(variable, field, type, fallback, meaning) \
    {PREFIX #variable, SETTING_##type, fallback, meaning},
    RUN_SETTINGS(X)
#undef X
};

const size_t run_setting_count = COUNT_OF(run_settings);

static char *as_flag(const char *name)
{
    name += strncasecmp(name, PREFIX, strlen(PREFIX)) ? strspn(name, "-") : strlen(PREFIX);
    char *flag = copy_text(name);
    for (char *at = flag; *at; at++)
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    return flag;
}

char *setting_flag(const struct setting *setting)
{
    return as_flag(setting->variable);
}

const struct setting *find_setting(const char *name)
{
    const struct setting *found = NULL;
    char *wanted = as_flag(name);
    for (size_t i = 0; i < run_setting_count; i++) {
        char *flag = setting_flag(&run_settings[i]);
        found = strcmp(flag, wanted) != 0 ? found : &run_settings[i];
        free(flag);
    }
    free(wanted);
    return found;
}

static bool takes_ranks(const struct setting *setting)
{
    return !strcmp(setting->variable, PREFIX "RANKS");
}

const char *setting_value(const struct setting *setting, const char *text)
{
    static const char *const switches[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    if (setting->type == SETTING_TEXT)
        return !takes_ranks(setting) || format_read_rank_list(text, 0, &(bool){0}) ? text : NULL;
    for (size_t i = 0; setting->type == SETTING_SWITCH && i < COUNT_OF(switches); i++)
        if (!strcasecmp(text, switches[i]))
            return switches[i % 2];
    char *end;
    double number = strtod(text, &end);
    bool is_plain = *text && !text[strspn(text, "0123456789.")] && !*end;
    return setting->type == SETTING_NUMBER && is_plain && number <= 1e9 ? text : NULL;
}

const char *setting_expects(const struct setting *setting)
{
    if (takes_ranks(setting))
        return "a list such as 0,8-15";
    return setting->type == SETTING_SWITCH ? "yes or no" : "a plain number up to 1000000000";
}
