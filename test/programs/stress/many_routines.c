/* 100,000 routines, entered as compiled probes would enter them: compiling that many takes minutes.
 */
#include <stdio.h>

#include "runtime/probe/probe.h"
#include "runtime/probe/site.h"

int main(void)
{
    char descriptor[64];
    for (int round = 0; round < 2; round++) {
        for (unsigned i = 0; i < 100000; i++) {
            snprintf(descriptor, sizeof descriptor, "rroutine%u\t%u\t%u\tmany.c", i, i + 1, i + 1);
            __prof_exit(__prof_enter(site_key(descriptor), descriptor));
        }
    }
    return 0;
}
