/* What gcc's and LLVM's vectorisers report of each loop. */
#pragma once

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

struct remark {
    const char *file; /* its base name, since each compiler shortens paths in its own way */
    unsigned line;
    unsigned bits, lanes;  /* a vectorised loop has one of these */
    const char *reason;    /* of a loop that was not vectorised; else NULL */
    bool is_of_statements; /* they were put into vectors side by side, as those of an unrolled loop
                              are */
    bool is_replaced;      /* by a library's routine, which is neither scalar nor known not to be */
};
typedef LIST_OF(struct remark) remark_list;

/* From -fopt-info, and from the YAML of -foptimization-record-file. Both cut up the text. */
remark_list read_gcc_remarks(char *text);
remark_list read_llvm_remarks(char *text);
