#include "runtime/record/metric_list.h"

struct prof_metrics profrt_metrics = {.count = 1, .names = {"TIME"}, .first_counter = 1};
