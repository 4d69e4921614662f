/* Does a program built with each wrapper run, and record its routines? */
#include "analysis/doctor/checkup.h"
#include "analysis/doctor/trial.h"

static struct diagnosis try_wrapper(const char *wrapper, const char *suffix, const char *source)
{
    char *script = format_text("echo '%s' >main.%s && PROF_OPTIONS= \"$prof/bin/prof_%s.sh\" "
                               "main.%s && PROF_METRICS= ./a.out",
                               source, suffix, wrapper, suffix);
    struct trial trial = run_trial(script);
    struct diagnosis diagnosis = {.works =
                                      trial.succeeded && trial.run && trial.run->regions.count > 1};
    if (diagnosis.works && !*trial.first_message)
        diagnosis.detail =
            format_text("prof_%s.sh, with %s", wrapper, run_fact(trial.run, "compiler"));
    else
        diagnosis.detail = copy_text(*trial.first_message ? trial.first_message
                                                          : "a trial program recorded no routine");
    trial_free(&trial);
    free(script);
    return diagnosis;
}

static struct diagnosis try_c(void)
{
    return try_wrapper("cc", "c", "int main(void) { return 0; }");
}

static struct diagnosis try_cxx(void)
{
    return try_wrapper("cxx", "cpp", "int main() { return 0; }");
}

static struct diagnosis try_fortran(void)
{
    return try_wrapper("f90", "f90", "program trial; end program");
}

static const struct checkup c_checkup = {"C", try_c};
static const struct checkup cxx_checkup = {"C++", try_cxx};
static const struct checkup fortran_checkup = {"Fortran", try_fortran};
REGISTER(checkup, c_checkup);
REGISTER(checkup, cxx_checkup);
REGISTER(checkup, fortran_checkup);
