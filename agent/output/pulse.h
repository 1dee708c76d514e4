/* Gathers the state of the JVM at one instant. Reporter thread. */
#ifndef EDENSCOPE_AGENT_OUTPUT_PULSE_H
#define EDENSCOPE_AGENT_OUTPUT_PULSE_H

#include "agent/tasks/threads.h"
#include "proto/edenscope.pb-c.h"

/* The message is valid until the next call. `resend` lists every family, changed or not. */
Eds__Pulse *pulse_take(const struct threads_report *threads, bool resend);

#endif
