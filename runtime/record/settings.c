#include "runtime/record/settings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "runtime/format/counted.h"
#include "runtime/format/scan.h"
#include "runtime/record/metadata.h"
#include "runtime/record/warning.h"
#include "runtime/system/arena.h"
#include "runtime/system/text.h"

#define PREFIX "PROF_"

enum {
    LONGEST_NAME = 40,
    FARTHEST_GUESS = 3
};

struct prof_settings profrt_settings;

/* Each parser returns NULL, or what the value should have been. */
static const char *parse_TEXT(const char *text, void *field)
{
    /* A copy, because programs rewrite their environment to change their title. */
    const char *copy = profrt_copy_text(text, strlen(text));
    *(const char **)field = copy ? copy : text;
    return NULL;
}

bool profrt_read_switch(const char *text, bool *is_on)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (!strcasecmp(text, words[i])) {
            *is_on = i % 2;
            return true;
        }
    }
    return false;
}

static const char *parse_SWITCH(const char *text, void *field)
{
    return profrt_read_switch(text, field) ? NULL : "0 or 1";
}

/* Not strtod, whose decimal point follows the program's locale. */
static const char *parse_NUMBER(const char *text, void *field)
{
    double number = 0, divisor = 0;
    bool has_digit = false;
    for (; *text && number < 1e15; text++) {
        if (*text >= '0' && *text <= '9') {
            number = 10 * number + (*text - '0');
            divisor *= 10;
            has_digit = true;
        } else if (*text == '.' && divisor == 0) {
            divisor = 1;
        } else {
            break;
        }
    }
    number /= divisor > 0 ? divisor : 1;
    if (*text || !has_digit || number > 1e9)
        return "a number from 0 to 1000000000";
    *(double *)field = number;
    return NULL;
}

static const struct setting {
    const char *name;
    const char *(*parse)(const char *text, void *field);
    void *field;
    const char *fallback;
} settings[] = {
#define X(variable, field, type, fallback, meaning) \
    {PREFIX #variable, parse_##type, &profrt_settings.field, fallback},
    RUN_SETTINGS(X)
#undef X
#define X(variable, meaning) {.name = PREFIX #variable},
        OTHER_SETTINGS(X)
#undef X
};

#define SETTINGS_END (settings + sizeof settings / sizeof *settings)

static size_t edit_distance(const char *known, const char *typed, size_t length)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *known; known++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + !!strncasecmp(known, &typed[j - 1], 1);
            size_t shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[length];
}

static void check_name(const char *name, size_t length)
{
    const char *guess = NULL;
    size_t nearest = FARTHEST_GUESS + 1;
    for (const struct setting *setting = settings; setting < SETTINGS_END; setting++) {
        if (strlen(setting->name) == length && !strncmp(setting->name, name, length))
            return;
        size_t distance =
            length > LONGEST_NAME ? length : edit_distance(setting->name, name, length);
        if (distance < nearest) {
            nearest = distance;
            guess = setting->name;
        }
    }
    profrt_warn_once_per_job("%.*s is not a setting and is ignored; %s%s%s", (int)length, name,
                             guess ? "did you mean " : "'prof doctor' lists the settings",
                             guess ? guess : "", guess ? "?" : "");
}

static void read_setting(const struct setting *setting)
{
    const char *text = secure_getenv(setting->name);
    if (text && *text) {
        const char *expected = setting->parse(text, setting->field);
        if (!expected) {
            profrt_metadata_set(setting->name, text, METADATA_OF_JOB);
            return;
        }
        profrt_warn_once_per_job("%s=%s is not %s; using %s", setting->name, text, expected,
                                 setting->fallback);
    }
    setting->parse(setting->fallback, setting->field);
}

void profrt_settings_read(void)
{
    for (const struct setting *setting = settings; setting < SETTINGS_END; setting++)
        if (setting->parse)
            read_setting(setting);
    profrt_settings.tree_limit_bytes = (size_t)(profrt_settings.tree_limit * 1024 * 1024);
    if (profrt_settings.count) {
        /* Counts cannot be shared out by time, and samples would land in translated code. */
        profrt_settings.metrics = COUNTED_METRICS;
        profrt_settings.throttle = profrt_settings.sampling = false;
        profrt_settings.sampling_rate = 0;
    }
    for (char **entry = environ; entry && *entry; entry++)
        if (scan_has_prefix(*entry, PREFIX) && !scan_has_prefix(*entry, INTERNAL_SETTING_PREFIX))
            check_name(*entry, strcspn(*entry, "="));
}
