/* An interpreter whose steps call one another through a table, deeper than any stack. Valid as C and
   as C++. */
#include <stdio.h>

struct machine {
    const int *code;
    long laps;
};

typedef long step(struct machine *machine, const int *at, long sum);
static step add, branch, halt;
step *steps[] = {add, branch, halt};

static long next(struct machine *machine, const int *at, long sum)
{
    return steps[*at](machine, at + 1, sum);
}

static long add(struct machine *machine, const int *at, long sum)
{
    return next(machine, at, sum + machine->laps % 7);
}

static long branch(struct machine *machine, const int *at, long sum)
{
    return --machine->laps ? next(machine, machine->code, sum) : next(machine, at, sum);
}

static long halt(struct machine *machine, const int *at, long sum)
{
    printf("%ld after %d steps\n", sum, (int)(at - machine->code));
    return 0;
}

int main(void)
{
    static const int code[] = {0, 1, 2};
    struct machine deep = {code, 2000000}, shallow = {code, 5};
    return (int)(next(&deep, code, 0) + next(&shallow, code, 0));
}
