/* The one-page verdict on a run: what bounds it, sections of figures, and ranked findings.
   A file adds a section with REGISTER(summary_part, ...), and findings with REGISTER(finder, ...).
 */
#pragma once

#include "analysis/analyses/condition.h"
#include "analysis/summary/evidence.h"
#include "analysis/support/registry.h"
#include "analysis/support/text.h"
#include "analysis/tables/table.h"

struct summary_section {
    const struct summary_part *part;
    struct result result; /* figures and a note */
    struct unmeasured {
        const char *what, *how; /* "I/O times" and "PROF_TRACK_IO=1"; or NULL */
    } unmeasured;
};

struct summary_part {
    const char *key, *title;
    int order; /* the built-in ones have 10, 20 and so on */
    /* A section that gets neither figures nor a note is left out. */
    void (*describe)(const struct survey *survey, struct summary_section *section);
};
DECLARE_REGISTRY(summary_part);

/* The texts are allocated, apart from those that are const. */
struct finding {
    const char *kind;  /* for programs: "load-imbalance" */
    const char *title; /* for people: "Load imbalance" */
    double saving;     /* the most seconds of wall time that a fix could save */
    uint32_t routine;  /* the user's routine; NONE if the run has no probes there */
    uint32_t region;   /* what shows the problem, such as MPI_Send; may be the routine, or NONE */
    char *evidence;
    const char *advice; /* it may belong to the run */
    /* Where to look: "flat", "ranks", "metrics", or "waits", or a flag of pprof, such as "mpi". */
    const char *view;
    bool is_wait;          /* the saving is time for which some threads wait for others */
    char *caveat;          /* set by the summary: why the evidence may mislead; or NULL */
    uint32_t place;        /* a region that has the very line, as that of an MPI call; or 0 */
    const char *waits_for; /* of a loop that memory holds back: "latency" or "bandwidth" */
};
typedef LIST_OF(struct finding) finding_list;

/* The summary drops findings that would save too little, and ranks the others. */
struct finder {
    void (*find)(const struct survey *survey, finding_list *findings);
};
DECLARE_REGISTRY(finder);

/* Is this much of the wall time at least a fraction of the run? For a wait, set `is_wait`: threads
   also wait by chance, so in a short run the bar is higher. */
bool is_notable(const struct survey *survey, double seconds, double fraction, bool is_wait);

enum {
    MOST_FINDINGS = 5,
    MOST_HOT_SPOTS = 3
};

struct summary_spot {
    struct hot_spot spot;
    uint32_t user; /* for a library's routine or the kernel, its chief caller among the user's; or
                      NONE */
};

struct summary {
    const struct survey *survey;
    struct run *run;
    char *shape; /* "4 ranks, 8 threads, on 2 hosts" */
    sentence_list condition;
    enum bound bound; /* BOUND_COUNT without a verdict */
    char *verdict;    /* one sentence */
    LIST_OF(struct summary_spot) hot_spots;
    LIST_OF(struct summary_section) sections;
    LIST_OF(struct unmeasured) unmeasured;
    finding_list findings; /* the largest saving first */
};

/* A run that did not measure time gets only a verdict that says so. */
struct summary summary_of(const struct survey *survey);
#define SUMMARY_NEEDS (SURVEY_ALL & ~SURVEY_PATHS)
void summary_free(struct summary *summary);

const char *bound_label(enum bound bound);

/* The region whose file and line locate a finding; NONE if nothing does. */
uint32_t finding_place(const struct run *run, const struct finding *finding);

/* The command that shows the evidence. The caller frees it. */
char *finding_command(const struct finding *finding);
