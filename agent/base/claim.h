/* Lets one copy of the agent record, though a JVM may load it twice, even from two files. */
#ifndef EDENSCOPE_AGENT_BASE_CLAIM_H
#define EDENSCOPE_AGENT_BASE_CLAIM_H

#include <stdbool.h>

/* Agent_OnLoad. True for the first caller in this process. */
bool claim_process(void);

#endif
