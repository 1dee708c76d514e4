/* Recognises SQL operators in generated code, by the prefixes that Spark gives their variables.
 * Only names from a fixed list come out, never any of the code. Any thread. */
#ifndef EDENSCOPE_AGENT_SPARK_OPERATORS_H
#define EDENSCOPE_AGENT_SPARK_OPERATORS_H

#include <stddef.h>
#include <stdint.h>

enum { OPERATORS_MAX = 32 };

/* A set, with one bit for each operator. */
uint32_t operators_in(const char *code);

/* Sorted. Returns how many. */
size_t operators_names(uint32_t operators, char *names[OPERATORS_MAX]);

#endif
