/* The signal handler's work: weighing a sample, walking its stack, and sending it. Signal-safe. */
#ifndef LC_AGENT_SAMPLE_SAMPLER_H
#define LC_AGENT_SAMPLE_SAMPLER_H

#include "agent/sample/signals.h"
#include "agent/sample/stack.h"

lc_sample_handler lc_take_sample;

/* For a thread that has entered. False if the recorder has still not heard of it. */
bool lc_announce_thread(lc_agent_thread *thread);
/* Sends a sample of a thread that has entered, or counts it as lost. A hook passes NULL as the context. */
void lc_send_sample(lc_agent_thread *thread, const void *context, int64_t time, lc_wire_value value, uint16_t flags);
/* Gives the recorder the stack of an allocation site. */
void lc_send_site(lc_agent_thread *thread, lc_stack_trace trace, uint32_t site);
/* Gives it the caller's stack as that of a GPU launch. False if there was no room. */
bool lc_send_launch(lc_agent_thread *thread, uint64_t id);

#endif
