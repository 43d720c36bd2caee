/* Starting and stopping the engine. Starts are counted: the first opens it, the last stop closes
 * it. Neither waits for another rank. */
#ifndef PLAIT_DYNAMIC_ENGINE_H
#define PLAIT_DYNAMIC_ENGINE_H

/* A later start may raise the thread level, but does not lower it. */
int plait_engine_start(int thread_level);
void plait_engine_stop(void);

#endif
