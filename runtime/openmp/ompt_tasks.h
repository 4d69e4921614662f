/* Follows the tasks that a runtime reports through OMPT. */
#pragma once

#include "runtime/openmp/ompt_interface.h"
#include "runtime/openmp/teams.h"

void profomp_task_created(union ompt_data *task, const void *address);
void profomp_task_scheduled(union ompt_data *prior, int status, union ompt_data *next);

/* Call when an event shows that this task is running. If a part of an untied task ends while
   another thread is still leaving an earlier part, libomp does not report it. */
void profomp_task_is_running(struct omp_thread *self, const union ompt_data *task);
