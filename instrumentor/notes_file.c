#include "instrumentor/notes_file.h"

#include <stdio.h>
#include <stdlib.h>

#include "instrumentor/descriptor.h"

bool wants_loop_notes(void)
{
    return getenv(LOOP_NOTES_VARIABLE);
}

void note_branch(struct loop_text *loop, struct loop_branch branch)
{
    if (loop->branch.text && (loop->branch.exits || !branch.exits)) {
        free(branch.text);
        return;
    }
    char *out = branch.text;
    for (const char *at = out; *at; at++)
        if (!isspace((unsigned char)*at) || (out > branch.text && out[-1] != ' '))
            *out++ = isspace((unsigned char)*at) ? ' ' : *at;
    out[out > branch.text && out[-1] == ' ' ? -1 : 0] = '\0';
    free(loop->branch.text);
    loop->branch = branch;
}

void write_loop_notes(struct loop_text *loop)
{
    static FILE *out;
    if (!out && wants_loop_notes())
        out = fopen(getenv(LOOP_NOTES_VARIABLE), "ae");
    enum access_pattern *patterns = class_accesses(loop);
    if (out) {
        fprintf(out, "%c\t%u\t%u\t%u\t%s\n", NOTE_OF_LOOP, loop->line, loop->last_line, loop->depth,
                absolute_path(loop->file));
        FOR_EACH (action, loop->actions) {
            enum access_pattern pattern = patterns[action - loop->actions.items];
            bool moves = pattern != ACCESS_INVARIANT && pattern != ACCESS_UNKNOWN;
            if (action->kind == ACTION_ACCESS && (moves || !action->is_minor))
                fprintf(out, "%c\t%d\t%.80s\n", NOTE_OF_ACCESS, (int)pattern, action->name);
        }
        if (loop->branch.text)
            fprintf(out, "%c\t%u\t%d\t%.60s\n", NOTE_OF_BRANCH, loop->branch.line,
                    loop->branch.exits, loop->branch.text);
        fflush(out); /* the instrumentors end with _exit */
    }
    FOR_EACH (action, loop->actions) {
        free(action->name);
        free(action->text);
    }
    free(loop->actions.items);
    free(loop->branch.text);
    free(patterns);
}
