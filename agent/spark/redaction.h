/* Takes out of Spark's texts all that could be a secret or a user's data. Each function edits its
 * text in place, and leaves it empty if nothing may stay. Any thread. */
#ifndef EDENSCOPE_AGENT_SPARK_REDACTION_H
#define EDENSCOPE_AGENT_SPARK_REDACTION_H

#include <stddef.h>

/* A job's description or an application's name. It is cut before a credential and, if it reads
 * like SQL or a query plan, before its first literal. `size` is the buffer's. */
void redact_description(char *text, size_t size);

/* Keeps only `function at file:line`, without the file's folder. */
void redact_call_site(char *text);

/* Keeps the name in an RDD scope's JSON, up to where it would name a table or a path. */
void redact_scope(char *text);

/* Keeps what is allowed of a setting: a short plain value, GC options, a master's kind. */
void redact_setting(const char *key, char *value);

#endif
