/* Starting and stopping the engine. Starts are counted. The first opens it; the last stop leaves
 * its connections up, so that ranks can start again at different moments; it closes as the process
 * exits. None of these waits for another rank. */
#ifndef PLAIT_DYNAMIC_ENGINE_H
#define PLAIT_DYNAMIC_ENGINE_H

/* A later start may raise the thread level, but does not lower it. */
int plait_engine_start(int thread_level);
int plait_engine_start_session(int thread_level); /* shows that more starts may follow */
void plait_engine_stop(void);

/* Before the last stop, waits for the sends that the program has left to finish by themselves. */
void plait_engine_await_sends(void);

/* These give NULL and PLAIT_UNDEFINED for what is no thread level. */
const char *plait_thread_level_name(int level);
int plait_thread_level_named(const char *name);

#endif
