/* Letting a recorder that is not this process's ancestor read its memory, where Yama forbids that.

   A process can name only one other as its ptracer, and cannot ask whom it has named. Open MPI and UCX name everybody,
   so that ranks can read each other, and that must stay in force. */
#ifndef LC_AGENT_PROCESS_PTRACER_H
#define LC_AGENT_PROCESS_PTRACER_H

/* Names the recorder, unless it can read us already or the program has been seen to name a ptracer of its own.
   Needs the agent's lock and an open channel. */
void lc_let_recorder_read(void);
void lc_ptracer_is_programs(void);

#endif
