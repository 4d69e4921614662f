/* What the driver must know about compiler flags. Any other flag goes to every step as it is. */
#pragma once

#include <stddef.h>

enum flag_trait {
    /* How it is written. With neither, it is exactly its name. */
    TAKES_NEXT = 1 << 0, /* alone, its value is the next word */
    IS_PREFIX = 1 << 1,  /* more may follow in the same word */

    /* Which step it belongs to. */
    FOR_PREPROCESSOR = 1 << 2,
    FOR_DEPENDENCIES = 1 << 3,
    FOR_LINKER = 1 << 4,
    FOR_OUTPUT = 1 << 5,  /* -c, -S, -o and -x, which each step sets for itself */
    NOT_FOR_CPP = 1 << 6, /* it would spoil the preprocessed text, or be reported as unused */

    /* What it implies. */
    MAKES_NO_CODE = 1 << 7,
    NEEDS_PLAIN_RUN = 1 << 8, /* only the plain compile gives its messages or side files exactly */
    FORBIDS_PROBES = 1 << 9,  /* the code cannot use the runtime */
    READS_LAYOUT = 1 << 11,   /* it turns on warnings that preprocessed text cannot give */

    IS_INPUT = 1 << 12, /* not a flag */
};

struct flag {
    const char *name;
    unsigned traits;
};

extern const struct flag flag_table[]; /* sorted by strcmp */
extern const size_t flag_table_size;

/* The longest entry that fits the word, or NULL. */
const struct flag *flag_find(const char *word);
