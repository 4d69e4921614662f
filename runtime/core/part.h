/* All that a part needs in order to be one; see parts.h. */
#pragma once

#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/record/parts.h"
#include "runtime/system/loader.h"
