/* With LIBRARY, what stands for libcaliper; without, a program that calls it. */
#include <stdint.h>
#include <stdio.h>

#ifdef LIBRARY
#define FUNCTION(name, ...) \
    void name(__VA_ARGS__)  \
    {                       \
        puts(#name);        \
    }
int cali_attribute_properties(uint64_t attribute)
{
    return attribute == 7 ? 256 : 0;
}
#else
#define FUNCTION(name, ...) void name(__VA_ARGS__);
#endif

FUNCTION(cali_begin_region, const char *name)
FUNCTION(cali_end_region, const char *name)
FUNCTION(cali_begin_phase, const char *name)
FUNCTION(cali_end_phase, const char *name)
FUNCTION(cali_begin_string, uint64_t attribute, const char *name)
FUNCTION(cali_end, uint64_t attribute)
FUNCTION(_ZN4cali4LoopC1EPKc, void *loop, const char *name)
FUNCTION(_ZN4cali4Loop3endEv, void *loop)
FUNCTION(_ZN4cali4LoopD1Ev, void *loop)

#ifndef LIBRARY
int main(void)
{
    int loop;
    cali_begin_phase("setup");
    cali_begin_string(8, "a value that is no region");
    cali_begin_string(7, "c loop");
    cali_end(7);
    cali_end(8);
    cali_end_phase("setup");
    _ZN4cali4LoopC1EPKc(&loop, "steps");
    for (int i = 0; i < 3; i++) {
        cali_begin_region("solve");
        cali_end_region("solve");
    }
    _ZN4cali4Loop3endEv(&loop);
    _ZN4cali4LoopD1Ev(&loop);
}
#endif
