/* What the arguments of BLAS, LAPACK and FFTW say about the size of a call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct signature {
    /* One letter for each argument; signatures.c lists them. */
    const char *arguments;
    /* For real numbers; 0 if it depends on the data. */
    int64_t (*operations)(int64_t m, int64_t n, int64_t k);
    unsigned first;   /* the number of the argument that the first letter stands for */
    bool is_by_value; /* and not by reference, as in Fortran */
    bool is_complex;
    bool is_of_plan;              /* it makes, executes or destroys one */
    bool has_only_dimensions;     /* no other argument matters */
    uint8_t dimension_numbers[3]; /* of the arguments m, n and k */
};

/* NULL if the symbol is not in the table. */
const struct signature *find_signature(const char *symbol, const char *library);

static inline bool signature_keeps_plans(const struct signature *signature)
{
    return signature->is_of_plan && signature->arguments[0] != 'p' &&
           signature->arguments[0] != 'P';
}
