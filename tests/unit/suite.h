/* What a unit test file needs: CUnit's assertions, and a list of its tests for main() to run. */

#ifndef EDENSCOPE_TESTS_UNIT_SUITE_H
#define EDENSCOPE_TESTS_UNIT_SUITE_H

#include <CUnit/CUnit.h>

extern CU_TestInfo suite_tests[];

/* Ends a test file: SUITE(TEST(reads_a_frame), TEST(refuses_a_cut_frame)); */
#define SUITE(...) CU_TestInfo suite_tests[] = {__VA_ARGS__, CU_TEST_INFO_NULL}

// clang-format off
#define TEST(function) {#function, function}
// clang-format on

#endif
