/* What one physical line is, in fixed or free form, and which part of it is code. */
#pragma once

#include "instrumentor/fortran/source.h"

enum {
    LABEL_COLUMNS = 5,
    MARGIN_COLUMNS = 6 /* the label and the continuation mark */
};

enum line_kind {
    LINE_COMMENT,
    LINE_CODE,
    LINE_CONTINUATION, /* only fixed form marks it on the line itself */
    LINE_DIRECTIVE,
    LINE_DIRECTIVE_CONTINUATION,
};

struct fields {
    enum line_kind kind;
    const char *start, *end; /* less a conditional sentinel, and what is past the last column */
    const char *body;        /* after the margin, or after a directive's sentinel */
    unsigned padding;        /* blanks that would fill the line */
    const char *family;      /* of a directive: "omp", "acc", or "dir" for a compiler's own */
};

struct fields split_line(const struct line *line, const struct dialect *dialect);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\r';
}

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}
