/* The one-page verdict on a run: what bounds it, sections of figures, and ranked findings.
   A file adds a section with REGISTER(summary_part, ...), and findings with REGISTER(finder, ...).
 */
#pragma once

#include "analysis/analyses/condition.h"
#include "analysis/json/values.h"
#include "analysis/summary/survey.h"
#include "analysis/support/registry.h"
#include "analysis/support/text.h"

enum unit {
    UNIT_SECONDS,
    UNIT_FRACTION, /* from 0 to 1 */
    UNIT_BYTES,
    UNIT_BYTES_PER_SECOND,
    UNIT_COUNT,
    UNIT_RATIO
};

struct summary_figure {
    const char *key, *label;
    enum unit unit;
    double value; /* NAN if it was not measured */
    char *detail; /* or NULL */
};

struct summary_section {
    const struct summary_part *part;
    LIST_OF(struct summary_figure) figures;
    char *note; /* what was not measured, and how to measure it; or NULL */
};

struct summary_part {
    const char *key, *title;
    int order; /* the built-in ones have 10, 20 and so on */
    /* A section that gets neither figures nor a note is left out. */
    void (*describe)(const struct survey *survey, struct summary_section *section);
};
DECLARE_REGISTRY(summary_part);

/* Takes over `detail`, which may be NULL. */
void add_figure(struct summary_section *section, const char *key, const char *label, enum unit unit,
                double value, char *detail);

/* The texts are allocated, apart from those that are const. */
struct finding {
    const char *kind;  /* for programs: "load-imbalance" */
    const char *title; /* for people: "Load imbalance" */
    double saving;     /* the most seconds of wall time that a fix could save */
    uint32_t routine;  /* the user's routine; NONE if the run has no probes there */
    uint32_t region;   /* what shows the problem, such as MPI_Send; may be the routine, or NONE */
    char *evidence;
    const char *advice;
    /* Where to look: "flat", "ranks", "metrics", or a flag of pprof, such as "mpi". */
    const char *view;
};
typedef LIST_OF(struct finding) finding_list;

/* The summary drops findings that would save too little, and ranks the others. */
struct finder {
    void (*find)(const struct survey *survey, finding_list *findings);
};
DECLARE_REGISTRY(finder);

/* Is this much of the wall time at least a fraction of the run? For a wait, set `is_wait`: threads
   also wait by chance, so on a busy machine or in a short run the bar is higher. */
bool is_notable(const struct survey *survey, double seconds, double fraction, bool is_wait);

enum bound {
    BOUND_COMPUTE,
    BOUND_MPI,
    BOUND_IO,
    BOUND_THREADS,
    BOUND_BLOCKED,
    BOUND_GPU,
    BOUND_MPI_START, /* never the verdict, since it is not the program's doing */
    BOUND_COUNT
};

enum {
    MOST_FINDINGS = 5,
    MOST_HOT_SPOTS = 3
};

struct hot_spot {
    uint32_t region, flags;
    double share;  /* of the working threads' time */
    uint32_t user; /* for a library's routine or the kernel, its chief caller among the user's; or
                      NONE */
};

struct summary {
    struct run *run;
    char *shape; /* "4 ranks, 8 threads, on 2 hosts" */
    sentence_list condition;
    enum bound bound;
    double shares[BOUND_COUNT]; /* of the working threads' time; NAN if not measured */
    bool is_io_estimated;       /* from the kernel's counts, since it was not tracked */
    bool was_starved;           /* of CPUs, so that long waits may have made no finding */
    char *verdict;              /* one sentence */
    LIST_OF(struct hot_spot) hot_spots;
    LIST_OF(struct summary_section) sections;
    finding_list findings; /* the largest saving first */
};

/* A run that did not measure time gets only a verdict that says so. */
struct summary summary_of(struct run *run);
void summary_free(struct summary *summary);
json_t *summary_json(const struct summary *summary);

const char *bound_label(enum bound bound);
struct figure figure_text(enum unit unit, double value);

/* The region whose file and line locate a finding; NONE if nothing does. */
uint32_t finding_place(const struct run *run, const struct finding *finding);

/* The command that shows the evidence. The caller frees it. */
char *finding_command(const struct finding *finding);
