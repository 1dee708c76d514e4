/* The one answer of a comparison, and its sentence. */
#ifndef EDENSCOPE_COMPARE_SUMMARY_H
#define EDENSCOPE_COMPARE_SUMMARY_H

#include "collector/compare/comparison.h"

/* Fills the outcome, the summary and the advice. It needs all else. */
void summary_write(struct comparison *comparison);

#endif
