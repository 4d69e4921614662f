#include "analysis/doctor/trial.h"

#include <errno.h>
#include <stdio.h>

#include "analysis/readers/locate.h"
#include "analysis/readers/open.h"
#include "instrumentor/support/files.h"

static struct run *read_newest(const char *directory)
{
    path_list runs = list_runs(directory);
    struct run *run = runs.count ? run_read(runs.items[runs.count - 1]) : NULL;
    text_list_free(&runs);
    return run;
}

struct trial run_trial(const char *script)
{
    char *directory = format_text("%s/prof-XXXXXX", temporary_directory());
    if (!mkdtemp(directory))
        return (struct trial){.first_message =
                                  format_text("cannot make %s: %s", directory, strerror(errno))};
    /* Paths go by the environment, so that the shell never reads them as words. */
    char *tree = installed_path("."), *line = NULL;
    setenv("prof", tree, 1);
    setenv("trial", directory, 1);
    char *whole = format_text(
        "exec 2>&1 </dev/null; cd \"$trial\" && export PROF_DIR=\"$trial\" && { %s; }", script);
    FILE *output = must(popen(whole, "re"));
    ssize_t length = getline(&line, &(size_t){0}, output);
    while (getc(output) != EOF)
        continue;
    struct trial trial = {.succeeded = !pclose(output), .run = read_newest(directory)};
    trial.first_message = length > 0 ? must(strndup(line, strcspn(line, "\n"))) : copy_text("");
    remove_tree(directory);
    free(line);
    free(whole);
    free(tree);
    free(directory);
    return trial;
}

void trial_free(struct trial *trial)
{
    free(trial->first_message);
    if (trial->run)
        run_free(trial->run);
}
