// Leaves a probed routine by an exception or a jump that a library takes, and then waits in main.
#include <csetjmp>
#include <unistd.h>

extern "C" double integrate(double (*f)(double), int n);
extern std::jmp_buf way_out;
void guarded(void (*body)());

#ifdef LIBRARY
std::jmp_buf way_out;

void guarded(void (*body)())
{
    try {
        if (!setjmp(way_out))
            body();
    } catch (int) {
    }
}
#else
static char way;

__attribute__((no_instrument_function)) static double leave(double)
{
    if (way == 'j')
        std::longjmp(way_out, 1);
    throw 1;
}

__attribute__((no_instrument_function)) static void body()
{
    integrate(leave, 10);
}

int main(int, char **words)
{
    way = *words[1];
    if (way != 'c')
        guarded(body);
    else
        try {
            body();
        } catch (int) {
        }
    usleep(100000);
}
#endif
