#include "test/support/tau_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "test/support/shell.h"

void write_tau_rank(const char *directory, int rank, const struct planted_timer *timers)
{
    int count = 0;
    double total = 0;
    for (; timers[count].name; count++)
        total += timers[count].seconds;
    mkdir(directory, 0777);
    FILE *out = fopen(text_of("%s/profile.%d.0.0", directory, rank), "w");
    if (!out) {
        perror(directory);
        exit(1);
    }
    fprintf(out,
            "%d templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # \n"
            "\".TAU application\" 1 %d 0 %.0f 0 GROUP=\"TAU_UTILITY\" \n",
            count + 1, count, total * 1e6);
    for (int i = 0; i < count; i++) {
        fprintf(out, "\"%s", timers[i].name);
        if (strncmp(timers[i].name, "MPI_", 4) != 0)
            fprintf(out, " [{model.c} {%d,1}-{%d,1}]", 10 * (i + 1), 10 * (i + 1) + 8);
        fprintf(out, "\" 1 0 %.0f %.0f 0 GROUP=\"TAU_USER\" \n", timers[i].seconds * 1e6,
                timers[i].seconds * 1e6);
    }
    fputs("0 aggregates\n", out);
    fclose(out);
}
