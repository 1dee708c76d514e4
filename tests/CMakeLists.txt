# Sanitizers apply to a whole build tree, and a JVM cannot load a sanitized agent. So a sanitized
# tree holds the unit tests or the fuzzers, and a plain tree holds all else.

# Code in a folder named `agent` tests the agent; all other code tests the collector.
function(link_code_under_test target source)
  if(source MATCHES "^[a-z]+/agent/")
    target_link_libraries(${target} PRIVATE agent_core proto m)
  else()
    target_link_libraries(${target} PRIVATE collector proto m)
  endif()
endfunction()

function(glob variable pattern)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${pattern})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# unit/agent/queue_test.c becomes the target agent_queue_test.
function(add_program variable source)
  string(REGEX REPLACE "^[a-z]+/(.*)\\.c$" "\\1" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} ${source})
  link_code_under_test(${name} ${source})
  target_compile_definitions(${name} PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  set(${variable} ${name} PARENT_SCOPE)
endfunction()

function(add_unit_tests pattern)
  find_library(CUNIT_LIBRARY cunit REQUIRED)
  find_package(Threads REQUIRED)
  glob(support unit/*.c)
  list(FILTER support EXCLUDE REGEX "_test\\.c$")
  add_library(unit_support STATIC ${support})
  target_link_libraries(unit_support PUBLIC proto ${CUNIT_LIBRARY} Threads::Threads)
  glob(sources unit/${pattern})
  foreach(source ${sources})
    add_program(name ${source})
    target_link_libraries(${name} PRIVATE unit_support)
    link_code_under_test(${name} ${source})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 120)
  endforeach()
endfunction()

function(add_fuzzers)
  glob(sources fuzz/*_fuzz.c)
  foreach(source ${sources})
    add_program(name ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endfunction()

function(add_bench_programs)
  glob(sources bench/*.c)
  foreach(source ${sources})
    add_program(name ${source})
  endforeach()
endfunction()

# scripts/test puts its pinned pytest on PATH.
function(add_integration_tests)
  glob(sources integration/test_*.py)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${name} COMMAND pytest ${source} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    # pytest exits with 5 when a file holds only matrix tests, and those were not asked for.
    set_tests_properties(${name} PROPERTIES
      LABELS integration ENVIRONMENT EDENSCOPE_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 5
      TIMEOUT 3600)
  endforeach()
endfunction()

if(EDENSCOPE_FUZZ)
  add_fuzzers()
elseif(EDENSCOPE_SANITIZE STREQUAL "thread")
  add_unit_tests(*_threads_test.c)
elseif(EDENSCOPE_SANITIZE)
  add_unit_tests(*_test.c)
else()
  add_bench_programs()
  add_integration_tests()
endif()
