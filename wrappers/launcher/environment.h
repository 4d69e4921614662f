/* The variables that load the runtime into a command and into all that it starts. */
#pragma once

/* Makes a setting's path absolute, since processes change directory. NULL if it has no value. */
const char *anchor_setting(const char *variable, const char *fallback);

void preload_runtime(void);
