# The formatters and linters, as tests. scripts/test puts their pinned versions on PATH.

function(add_lint name)
  add_test(NAME lint_${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(lint_${name} PROPERTIES LABELS lint)
endfunction()

function(glob_tree variable)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

foreach(folder agent collector proto tests)
  glob_tree(sources ${folder}/*.c)
  glob_tree(headers ${folder}/*.h)
  add_lint(clang_format_${folder} clang-format --dry-run --Werror ${sources} ${headers})
  add_lint(clang_tidy_${folder} clang-tidy --quiet -p ${PROJECT_BINARY_DIR} ${sources})
endforeach()

glob_tree(scripts .ci/* scripts/* packaging/*.sh packaging/*.bash tests/*.sh)
list(FILTER scripts EXCLUDE REGEX "\\.pyc?$")
add_lint(shellcheck shellcheck --external-sources ${scripts})
add_lint(ruff ruff check --no-cache)
add_lint(ruff_format ruff format --no-cache --diff)
add_lint(eslint eslint --max-warnings 0 collector)
add_lint(javac python3 -m harness.jvm)
set_tests_properties(lint_javac PROPERTIES
  ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR};EDENSCOPE_BUILD=${PROJECT_BINARY_DIR}")
