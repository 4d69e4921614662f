/* Whether each level of a hot loop's nest could run in parallel, and what that would give. */
#pragma once

#include "analysis/loops/report.h"

const char *dependence_name(enum dependence dependence);

/* "flow", "private" and so on. */
const char *use_kind_name(enum use_kind kind);

/* Does it rule out parallel trips? */
bool is_carried_use(const struct variable_use *use);

/* Would each thread need a copy of the variable? */
bool needs_own_copy(const struct variable_use *use);

/* As OpenMP spells it in the language of the file. */
const char *operation_name(enum operation operation, const char *file);

/* Fills in the `levels` of each loop, if there is a watched run. */
void judge_dependences(struct loop_report *report);
void levels_free(struct hot_loop *loop);

/* From threads, for a loop to be worth advising. */
#define LEAST_GAIN 1.2

/* Would the threads of a timed loop that calls it serve it too? */
bool is_within_advised_loop(const struct loop_report *report, const struct hot_loop *loop);

/* A sentence on how much of a loop was watched. The caller frees it. */
char *coverage_text(const struct watched_loop *seen);

/* The same for a line whose writes are falsely shared. */
char *false_sharing_text(const struct shared_write *write);

/* Where a loop's traffic goes, with parts of the whole for the bytes. The caller frees the items.
 */
typedef LIST_OF(struct array_use) array_share_list;
array_share_list array_shares(const struct hot_loop *loop);
