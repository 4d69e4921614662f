/* Markup in every place where a profile holds text, and then a crash.
   </script><script>globalThis.injected = 1</script><img src=x onerror="globalThis.injected = 2"> */
#include <prof.h>
#include <stdio.h>

#define MARKUP "</script><script>globalThis.injected=3</script><img src=x onerror=injected=4><!--"

static volatile double sink;

void work(void)
{
    for (int i = 0; i < 3000000; i++)
        sink += i;
}

void store(volatile int *nowhere)
{
    *nowhere = 1;
}

int main(int argc, char **argv)
{
    prof_metadata(MARKUP, MARKUP);
    prof_phase_start("phase " MARKUP);
    prof_start(MARKUP);
    work();
    prof_context_event("event " MARKUP, 1);
    prof_stop(MARKUP);
    prof_start("not UTF-8: \xff\xfe");
    prof_stop("not UTF-8: \xff\xfe");
    prof_phase_stop("phase " MARKUP);
    FILE *file = fopen("<img src=x onerror=injected=5>", "w");
    fputs(argv[argc - 1], file);
    fclose(file);
    store(NULL);
    return 0;
}
