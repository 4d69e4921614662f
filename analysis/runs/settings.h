/* The settings as `prof run` takes them, from flags and from presets. */
#pragma once

#include <stddef.h>

enum setting_type {
    SETTING_TEXT,
    SETTING_SWITCH,
    SETTING_NUMBER
};

struct setting {
    const char *variable; /* PROF_TRACK_IO */
    enum setting_type type;
    const char *fallback, *meaning;
};

extern const struct setting run_settings[];
extern const size_t run_setting_count;

/* "track-io". The caller frees it. */
char *setting_flag(const struct setting *setting);

/* By flag or by variable, in either case; NULL if there is none. */
const struct setting *find_setting(const char *name);

/* The value as the runtime reads it, or NULL if it is not one of the setting's type. */
const char *setting_value(const struct setting *setting, const char *text);

/* What the setting takes, for a message. */
const char *setting_expects(const struct setting *setting);
