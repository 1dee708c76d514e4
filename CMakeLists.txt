cmake_minimum_required(VERSION 3.18)
project(edenscope VERSION 0.1.0 LANGUAGES C)

set(EDENSCOPE_SANITIZE "" CACHE STRING "Sanitizers for all code, such as address,undefined or thread")
option(EDENSCOPE_TESTS "Build the tests; scripts/test installs what they need" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Frame pointers let perf charge the agent's time to the agent.
add_compile_options(-Wall -Wextra -Werror -Wshadow -Wformat=2 -Wmissing-prototypes -fno-omit-frame-pointer)
add_compile_definitions(_GNU_SOURCE EDENSCOPE_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})
if(EDENSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${EDENSCOPE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${EDENSCOPE_SANITIZE})
endif()

add_subdirectory(proto)
