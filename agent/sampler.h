/* The signal handler's work: weighing a sample, walking its stack, and sending it. Signal-safe. */
#ifndef LC_AGENT_SAMPLER_H
#define LC_AGENT_SAMPLER_H

#include "agent/signals.h"

lc_sample_handler lc_take_sample;

#endif
