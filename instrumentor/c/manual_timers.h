/* A probe's exit restores the caller's node, which would end a timer that the user had started
   inside it, or revive one that the user had stopped. So such code gets no probe. */
#pragma once

#include "instrumentor/c/unit.h"

/* Sets every routine's `timer_effect`. */
void find_timer_effects(struct unit *unit);

/* 1 if the code leaves a manual timer or phase running, -1 if it only stops one that it did not
   start, else 0. */
int timer_effect_of(const struct unit *unit, struct span code);
