/* The child of a fork starts from zero, with one thread. */
#pragma once

/* Does what was put off until a probe runs. */
void profrt_attend_to_process(void);

/* In the child of a fork, made with the runtime's lock held, which this releases. */
void profrt_start_child(void);
