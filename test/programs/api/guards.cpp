#include <prof.h>
#include <stdexcept>
#include <unistd.h>

static void risky(int i)
{
    PROF_SCOPE("guarded");
    prof_event("value", i);
    if (i % 2)
        throw std::runtime_error("odd");
}

int main()
{
    {
        PROF_PHASE_SCOPE("trials");
        prof::scope named("named");
        usleep(20000);
        for (int i = 1; i <= 4; i++) {
            try {
                risky(i);
            } catch (const std::exception &) {
            }
        }
    }
    usleep(20000);
}
