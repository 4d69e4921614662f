/* What an analysis returns: single figures and tables, each with its unit and its marks. Nothing
   here knows how they are shown; print.h, json.h and the page's script do that for all analyses. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/support/text.h"

/* X(constant, name in JSON) */
#define UNITS(X)                                                             \
    X(UNIT_SECONDS, "seconds")                                               \
    X(UNIT_FRACTION, "fraction")                                             \
    X(UNIT_BYTES, "bytes")                                                   \
    X(UNIT_BYTES_PER_SECOND, "bytes/s")                                      \
    X(UNIT_COUNT, "count")                                                   \
    X(UNIT_RATIO, "ratio")                                                   \
    X(UNIT_NUMBER, "number") /* of any size, in a unit that the row names */ \
    X(UNIT_RANK, "rank")                                                     \
    X(UNIT_TEXT, "text")                                                     \
    X(UNIT_REGION, "region")                                                 \
    X(UNIT_PATH, "path") /* a node of the survey's merged profile */

enum unit {
#define X(constant, name) constant,
    UNITS(X)
#undef X
};

enum column_trait {
    IS_SUM = 1,      /* over the threads, so that the page can show a mean in its place */
    IS_LEADING = 2,  /* the rows fall by it */
    IS_EXACT = 4,    /* in text, bytes keep every digit */
    IS_PLACED = 8,   /* in text, a region or a path is followed by its file and line */
    IS_CALLER = 16,  /* in text, it follows the column before it with "in" */
    NOT_IN_TEXT = 32 /* where it would make the lines too long */
};

struct column {
    const char *key, *label;
    enum unit unit;
    unsigned traits; /* enum column_trait */
};

enum mark {
    MARK_ESTIMATE = 1,
    MARK_LOWER_BOUND = 2
};

struct cell {
    double value;   /* NAN if it was not measured; a region or a node may be NONE */
    unsigned marks; /* enum mark */
    const char *text;
};

struct table {
    const char *key, *title;
    const char *note; /* a sentence on how to read it, or NULL */
    LIST_OF(struct column) columns;
    LIST_OF(struct cell) cells; /* row by row */
    size_t left_out;            /* rows that the analysis did not add */
    enum {
        SHOWN_EVERYWHERE,
        ONLY_IN_TEXT,
        ONLY_AS_DATA /* in JSON and in the page */
    } use;
    bool is_whole; /* it is never cut short */
    /* Its rows have no rank. Data has them all; text cuts it to the extremes of its second column.
     */
    bool shows_extremes;
};

struct named_figure {
    const char *key, *label;
    enum unit unit;
    double value;    /* NAN if it was not measured */
    char *detail;    /* or NULL */
    unsigned traits; /* IS_SUM, NOT_IN_TEXT */
};

/* Starts zeroed. One with neither figures nor tables says why in its `lead`. */
struct result {
    char *lead, *note; /* sentences before and after the rest, or NULL */
    LIST_OF(struct named_figure) figures;
    LIST_OF(struct table *) tables;
};

/* Takes over `detail`. */
struct named_figure *add_figure(struct result *result, const char *key, const char *label,
                                enum unit unit, double value, char *detail);

/* ADD_TABLE(result, "files", "By file", {"calls", "Calls", UNIT_COUNT, IS_SUM}, ...) */
#define ADD_TABLE(result, key, title, ...)                        \
    add_table(result, key, title, (struct column[]){__VA_ARGS__}, \
              sizeof((struct column[]){__VA_ARGS__}) / sizeof(struct column))
struct table *add_table(struct result *result, const char *key, const char *title,
                        const struct column *columns, size_t count);

/* ADD_ROW(table, FIGURE(calls), MARKED(seconds, MARK_ESTIMATE), TEXT(name)). A text is copied. */
#define ADD_ROW(table, ...)                        \
    add_cells(table, (struct cell[]){__VA_ARGS__}, \
              sizeof((struct cell[]){__VA_ARGS__}) / sizeof(struct cell))
#define FIGURE(value) MARKED(value, 0)
#define MARKED(value, marks) ((struct cell){(double)(value), marks, NULL})
#define TEXT(text) ((struct cell){0, 0, text})
void add_cells(struct table *table, const struct cell *cells, size_t count);

size_t row_count(const struct table *table);
const struct cell *table_row(const struct table *table, size_t row);

/* Puts the rows in falling order of the leading column. */
void sort_table(struct table *table);

void result_free(struct result *result);

/* The marks of the exclusive or inclusive amount of something with these enum figure_flag. */
unsigned marks_of(uint32_t flags, bool is_inclusive);

enum unit metric_unit(const struct run *run, size_t metric);
const char *unit_name(enum unit unit);

/* "not measured" unless the value is finite. */
struct figure figure_text(enum unit unit, double value);
