#ifndef PLAIT_RUNTIME_PROCESS_TIMER_H
#define PLAIT_RUNTIME_PROCESS_TIMER_H

#include <event2/event.h>
#include <stdint.h>

/* Makes an event pending, to fire after `milliseconds` at the latest. */
static inline void plait_timer_set(struct event *event, int64_t milliseconds)
{
    event_add(event, &(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000});
}

#endif
