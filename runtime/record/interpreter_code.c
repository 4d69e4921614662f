#include "runtime/record/interpreter_code.h"

struct interpreter_code profrt_interpreter_code;
bool profrt_has_virtual_machine;
