#include "runtime/record/pauses.h"

struct prof_pauses profrt_pauses;
