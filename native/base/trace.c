#include "base/trace.h"

plait_trace_function *_Atomic plait_tracer;
