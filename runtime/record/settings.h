/* The PROF_ variables, parsed once at the start. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/format/settings_table.h"

#define SETTING_TYPE_TEXT const char *
#define SETTING_TYPE_SWITCH bool
#define SETTING_TYPE_NUMBER double

struct prof_settings {
#define X(variable, field, type, fallback, meaning) SETTING_TYPE_##type field;
    RUN_SETTINGS(X)
#undef X
    size_t tree_limit_bytes;
};

extern struct prof_settings profrt_settings;

/* Warns once about each bad value and each unknown name, and goes on with the default. */
void profrt_settings_read(void);

/* False unless the text is 0, 1 or a word such as "off". */
bool profrt_read_switch(const char *text, bool *is_on);
