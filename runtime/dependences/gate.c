#include "runtime/dependences/gate.h"

atomic_int __prof_watchers;
