/* The readers of TAU's profiles, as text and as XML. Opening a run parses every file once, into a
   compact record for each thread and metric; a name is looked at only the first time that it
   appears. */
#pragma once

#include "analysis/readers/open.h"
#include "runtime/format/writer.h"

#define TAU_ROOT ".TAU application"
#define TAU_ARROW " => "
#define TAU_METRIC_DIRECTORY "MULTI__"
/* prof's export adds this and a kind's name to the groups, so that the kind survives. */
#define TAU_KIND_GROUP "PROF_"
#define MICROSECONDS 1e6
#define TAU_MOST_NODES (1 << 24)
#define TAU_LONGEST_NAME (1 << 20)
#define TAU_XML_BLOCK "<profile_xml>"

/* A quoted name: of a timer, a call path, an event, or an event in a context. */
struct tau_label {
    char *text;
    size_t length;
    uint32_t next; /* the label that last followed it; files mostly repeat one order */
    enum region_kind kind;

    uint32_t region;            /* the event's, or the innermost timer's */
    uint32_t throttled_region;  /* the same timer, as threads that throttled it name it; or NONE */
    uint32_t first_step, depth; /* of the path or the context, in `steps`; depth is 0 without one */
    uint64_t whole, without_first, without_last; /* hashes of the path */
    bool is_recursive;
};

struct tau_labels {
    LIST_OF(struct tau_label) all;
    LIST_OF(uint32_t) steps; /* regions */
    struct index by_text;
    uint32_t stand_in_root; /* for call paths from before TAU had a root timer */
};

/* Finds or adds. `groups` is NULL for an event. */
uint32_t tau_intern(struct tau_labels *labels, const char *text, const char *groups);

/* Once every file is parsed: makes the regions, and hands the labels' memory to the run. */
void tau_resolve_labels(struct run *run, struct tau_labels *labels);

/* The key of a path that goes on to `region`. */
static inline uint64_t tau_path_key(uint64_t path, uint32_t region)
{
    return hash_number(path, region);
}

/* What parsing one file gives, apart from its record. The texts point into the file's. */
struct tau_file {
    const char *metric;
    char *metadata; /* XML, or "" */
    double longest; /* inclusive amount */
    size_t line;    /* where parsing stopped */
};

/* Changes the text. Returns what is wrong with it, or NULL. */
const char *tau_parse(char *text, size_t size, struct tau_labels *labels, struct tau_file *file,
                      struct writer *record);

/* An amount of a record: a whole number where it can be one, since most are. */
static inline double tau_read_amount(struct cursor *in)
{
    uint64_t code = cursor_number(in);
    return code ? (double)(code - 1) : cursor_real(in);
}

/* Reads `count` figures, each after a space. Returns what follows them, or NULL. */
char *tau_read_figures(char *text, double *figures, size_t count);

/* These add to a record, and return false for a figure that is out of range. A timer has its calls,
   child calls, and exclusive and inclusive amounts. An event has its count, maximum, minimum, mean
   and sum of squares. */
bool tau_put_timer(struct writer *record, uint32_t label, const double figures[4]);
bool tau_put_event(struct writer *record, uint32_t label, const double figures[5]);

/* Changes the text, into which the facts point. The caller frees `items`. */
fact_list tau_parse_metadata(char *xml);

/* The first process's facts become the job's; others keep what differs. */
void tau_take_facts(struct run *run, struct process *process, const fact_list *facts);

struct tau_place {
    uint32_t node, context, thread;
};

static inline uint64_t tau_identity(struct tau_place place)
{
    return (uint64_t)place.node << 32 | place.context;
}

int tau_compare_places(struct tau_place a, struct tau_place b);

/* Is it STEM.NODE.CONTEXT.THREAD? */
bool tau_parse_file_name(const char *name, const char *stem, struct tau_place *place);

/* The clocks of wall time come first, then other clocks, and then counters. */
size_t tau_metric_order(const char *metric);

/* One thread's figures for one metric. */
struct tau_record {
    struct tau_place place;
    const char *source, *metric;
    double longest; /* inclusive amount */
    struct cursor content;
    fact_list facts; /* needed only for a new process */
};

/* Records are added in order of their places, and then of their metrics. They are copied. */
bool tau_is_new_process(const struct run *run, struct tau_place place);
void tau_add_record(struct run *run, const struct tau_labels *labels,
                    const struct tau_record *record);
void tau_finish(struct run *run, struct tau_labels *labels, uint32_t last_node);

/* Fills a run from files of TAU's XML. */
void tau_read_xml(struct run *run, const text_list *paths);

/* TAU's name for one of prof's facts; the same name if it has no other. */
const char *tau_fact_name(const char *name);

/* A thread's `source`. */
struct tau_thread {
    const struct tau_labels *labels;
    struct cursor records[]; /* by metric */
};

bool tau_load_thread(struct run *run, const struct thread *thread, struct profile *profile);

/* A call path's figures, over all metrics. */
struct tau_path {
    const struct tau_label *label;
    uint64_t calls;
    uint32_t node;
    uint64_t child_calls;
};

struct tau_paths {
    LIST_OF(struct tau_path) all;
    LIST_OF(struct amount) amounts;
    struct index children; /* of the tree's nodes */
};

/* Makes the profile's nodes from its rows and the paths. */
void tau_build_tree(const struct run *run, const struct tau_labels *labels, struct tau_paths *paths,
                    struct profile *profile);

/* The node for an event's context, which is added if the tree lacks it. */
uint32_t tau_context_node(const struct tau_labels *labels, const struct tau_label *event,
                          struct tau_paths *paths, struct profile *profile);

/* Is the path a file named profile.N.C.T, or a directory that holds some? */
bool tau_recognises(const char *path);

/* Copies the files of the processes with these identities into another directory. */
void tau_copy_processes(const struct run *run, const struct index *identities,
                        const char *directory);
