/* instrument-c [--c++] [--calls-out] [--compiler=TEXT] [-std=S] [--prof-...] <PREPROCESSED
   >REWRITTEN On failure it says why, in one line on stderr. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/c/fallthrough.h"
#include "instrumentor/c/probes.h"
#include "instrumentor/c/routines.h"

static void read_argument(struct unit *unit, const char *word)
{
    const char *problem = NULL;
    if (!strcmp(word, "--c++"))
        unit->is_cxx = true;
    else if (!strcmp(word, "--calls-out"))
        unit->calls_out = true;
    else if (starts_with(word, "--compiler="))
        unit->compiler = strchr(word, '=') + 1;
    else if (starts_with(word, "-std="))
        unit->standard = word;
    else
        problem = probe_options_apply(&unit->options, word);
    if (problem)
        fail("%s %s", word, problem);
}

int main(int argc, char **argv)
{
    static struct unit unit;
    for (int i = 1; i < argc; i++)
        read_argument(&unit, argv[i]);
    if (!(unit.text = read_file("-", &unit.size)))
        fail("cannot read the preprocessed text: %s", strerror(errno));
    unit_parse(&unit);
    find_routines(&unit);
    insert_probes(&unit);
    restore_fallthrough_comments(&unit);
    edits_apply(&unit.edits, unit.text, unit.size, stdout);
    if (fflush(stdout) || ferror(stdout))
        fail("cannot write the rewritten text: %s", strerror(errno));
    _exit(0); /* LLVM's destructors take milliseconds */
}
