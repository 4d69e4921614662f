/* With LIBRARY, stand-ins for BLAS, LAPACK and FFTW that take a known time. Without, their user. */
#include <stdlib.h>
#include <time.h>

void dgemm_(const char *a, const char *b, const int *m, const int *n, const int *k);
void cblas_ztrsm(int layout, int side, int triangle, int transposed, int unit, int m, int n);
void dgeqrf_(const int *m, const int *n, void *a, void *lda, void *tau, void *work,
             const int *length);
void dscal_(long not_a_pointer);
void daxpy_(const int *n);
void cblas_daxpy(int n);
void *fftw_plan_dft_2d(int m, int n);
void *fftw_plan_many_dft_r2c(int rank, const int *lengths, int count);
void fftw_execute(void *plan);
void fftw_destroy_plan(void *plan);

#ifdef LIBRARY
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static __attribute__((noipa)) void spin(double seconds)
{
    for (double end = now() + seconds; now() < end;)
        continue;
}

static __attribute__((constructor)) void prepares(void)
{
    spin(0);
}

/* At 1 GFLOP/s at best. */
void dgemm_(const char *a, const char *b, const int *m, const int *n, const int *k)
{
    spin(2e-9 * *m * *n * *k + 1e-6);
}

void cblas_ztrsm(int layout, int side, int triangle, int transposed, int unit, int m, int n)
{
}
void dgeqrf_(const int *m, const int *n, void *a, void *lda, void *tau, void *work,
             const int *length)
{
}
void dscal_(long not_a_pointer)
{
}

__attribute__((noipa)) void daxpy_(const int *n)
{
}

void cblas_daxpy(int n)
{
    daxpy_(&n);
}

static char only_plan;

void *fftw_plan_dft_2d(int m, int n)
{
    return &only_plan;
}

void *fftw_plan_many_dft_r2c(int rank, const int *lengths, int count)
{
    return &only_plan;
}

/* By a tail call, as FFTW's does. */
void fftw_execute(void *plan)
{
    spin(0.03);
}

void fftw_destroy_plan(void *plan)
{
}
#else
static __attribute__((noipa)) void elements(void)
{
    for (int i = 0; i < 200000; i++)
        dgemm_("N", "N", &(int){3}, &(int){3}, &(int){4});
}

static __attribute__((noipa)) void blocks(void)
{
    for (int k = 100; k <= 120; k += 10)
        dgemm_("N", "N", &(int){200}, &(int){300}, &k);
}

static __attribute__((noipa)) void transforms(void)
{
    void *plan = fftw_plan_dft_2d(32, 32);
    fftw_execute(plan);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    fftw_execute(fftw_plan_many_dft_r2c(1, &(int){64}, 10));
    fftw_destroy_plan(plan);
}

/* So hot that they are only counted, with a rare one of another size. */
static __attribute__((noipa)) void vectors(void)
{
    for (int i = 0; i < 4000000; i++)
        cblas_daxpy(i % 1000 ? 4 : 1000);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        vectors();
        return 0;
    }
    elements();
    blocks();
    transforms();
    cblas_ztrsm(102, 142, 0, 0, 0, 10, 20);
    for (int length = -1; length < 100; length += 100)
        dgeqrf_(&(int){30}, &(int){15}, NULL, NULL, NULL, NULL, &length);
    dscal_(12345);
}
#endif
