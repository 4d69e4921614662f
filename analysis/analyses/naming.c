#include "analysis/analyses/naming.h"

#include <ctype.h>
#include <fnmatch.h>
#include <signal.h>

#include "analysis/support/number_ranges.h"
#include "analysis/support/text.h"
#include "analysis/symbols/cxx_names.h"

/* It may have scopes before it, and parameters or a label after it. */
static bool has_name(const char *name, const char *wanted)
{
    for (const char *at = name; at; at = after(strstr(at, "::"), "::")) {
        const char *rest = after(at, wanted);
        if (rest && (!*rest || *rest == '(' || starts_with(rest, " (")))
            return true;
    }
    return false;
}

bool region_is_named(const struct region *region, const char *wanted)
{
    if (region->kind == KIND_EVENT)
        return false;
    /* A loop's name holds its routine's, which must not stand for both. */
    if (region->kind != KIND_LOOP) {
        char *template = without_template_arguments(region->name);
        bool is_named = has_name(region->name, wanted) || has_name(template, wanted);
        free(template);
        if (is_named)
            return true;
    }
    return !fnmatch(wanted, region->name, 0);
}

char *process_name(const struct run *run, const struct process *process)
{
    if (process_is_rank(process))
        return format_text("rank %d", process->rank);
    return run->processes.count > 1 ? format_text("process %d", process->id)
                                    : copy_text("the program");
}

char *thread_name(const struct run *run, const struct thread *thread)
{
    const struct process *process = thread->process;
    bool is_rank = process_is_rank(process);
    if (!is_rank && run->processes.count == 1)
        return format_text("thread %u", thread->number);
    return format_text(process->thread_count > 1 ? "%s %d thread %u" : "%s %d",
                       is_rank ? "rank" : "process", is_rank ? process->rank : process->id,
                       thread->number);
}

char *thread_list_text(const struct run *run, const thread_list *threads)
{
    if (threads->count == 1)
        return thread_name(run, threads->items[0]);
    /* Classes mostly are some threads of some processes; the JSON has the exact list. */
    struct number_ranges processes = {0}, numbers = {0};
    uint32_t least = UINT32_MAX, most = 0;
    FOR_EACH (thread, *threads) {
        const struct process *process = (*thread)->process;
        long number = run->ranks ? process->rank : process->id;
        if (thread == threads->items || number != processes.last)
            add_range(&processes, number, number);
        add_range(&numbers, (*thread)->number, (*thread)->number);
        least = (*thread)->number < least ? (*thread)->number : least;
        most = (*thread)->number > most ? (*thread)->number : most;
    }
    finish_ranges(&processes);
    finish_ranges(&numbers);
    const char *owners = run->ranks            ? processes.count > 1 ? "ranks" : "rank"
                         : processes.count > 1 ? "processes"
                                               : "process";
    if (run->processes.count == 1)
        return format_text("threads %s", numbers.text);
    if (most == 0)
        return format_text("%s %s", owners, processes.text);
    return least == most
               ? format_text("thread %u of %s %s", least, owners, processes.text)
               : format_text("threads among %u-%u of %s %s", least, most, owners, processes.text);
}

char *signal_name(int signal)
{
#define NAMED(name) [SIG##name] = #name
    /* Only glibc 2.32 and later have a function for these. */
    static const char *const names[NSIG] = {
        NAMED(HUP),    NAMED(INT),  NAMED(QUIT), NAMED(ILL),    NAMED(TRAP), NAMED(ABRT),
        NAMED(BUS),    NAMED(FPE),  NAMED(KILL), NAMED(USR1),   NAMED(SEGV), NAMED(USR2),
        NAMED(PIPE),   NAMED(ALRM), NAMED(TERM), NAMED(STKFLT), NAMED(XCPU), NAMED(XFSZ),
        NAMED(VTALRM), NAMED(PROF), NAMED(POLL), NAMED(PWR),    NAMED(SYS)};
#undef NAMED
    const char *abbreviation = signal > 0 && signal < NSIG ? names[signal] : NULL;
    if (!abbreviation)
        return format_text("signal %d", signal);
    const char *meaning = strsignal(signal);
    return format_text("SIG%s (%c%s)", abbreviation,
                       isupper(meaning[1]) ? *meaning : tolower(*meaning), meaning + 1);
}
