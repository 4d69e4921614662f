/* Runs the user's command so that nobody can tell that a launcher stands in front of it. */
#pragma once

/* Returns the status that waitpid gives. `prepare` runs in the child, before exec. Signals stay
   blocked afterwards, until end_like or unblock_signals. */
int supervise(char **command, void (*prepare)(void));

/* Replaces this process with the command; exits with a shell's 126 or 127 if it cannot. */
_Noreturn void become(char **command);

/* Restores the signal mask that this process began with. */
void unblock_signals(void);

/* Exits with the same status, or dies of the same signal. */
_Noreturn void end_like(int status);
