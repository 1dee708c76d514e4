#include "tests/unit/suite.h"

#include <CUnit/Basic.h>
#include <stdbool.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    (void)argc;
    CU_SuiteInfo suites[] = {{.pName = argv[0], .pTests = suite_tests}, CU_SUITE_INFO_NULL};
    if (CU_initialize_registry() != CUE_SUCCESS || CU_register_suites(suites) != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_basic_set_mode(CU_BRM_VERBOSE);
    bool passed = CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failure_records() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
