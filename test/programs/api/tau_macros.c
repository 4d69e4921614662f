/* As C or as C++. */
#include <TAU.h>

TAU_GLOBAL_TIMER(global, "global", "", TAU_USER)

static void kernel(int n)
{
    TAU_PROFILE_TIMER(timer, "kernel", "void (int)", TAU_USER);
    TAU_REGISTER_EVENT(event, "value");
    TAU_PROFILE_START(timer);
    TAU_EVENT(event, n)
    TAU_PROFILE_STOP(timer);
}

int main(int argc, char **argv)
{
    TAU_PROFILE(std::string("scoped"), " ", TAU_DEFAULT);
    TAU_INIT(&argc, &argv);
    TAU_PROFILE_SET_NODE(0);
    for (int i = 1; i <= 4; i++) {
        char name[32];
        sprintf(name, "Iteration %d", i);
        TAU_PHASE_CREATE_DYNAMIC(phase, name, "", TAU_USER);
        TAU_PHASE_START(phase);
        kernel(i);
        TAU_PHASE_STOP(phase);
    }
    TAU_GLOBAL_TIMER_START(global);
    TAU_TRACK_MEMORY_HERE();
    TAU_GLOBAL_TIMER_STOP();
    if (argc > 1)
        TAU_START("never");
    else
        TAU_TRIGGER_CONTEXT_EVENT("here", 5);
    return 0;
}
