find_library(EVENT_CORE_LIBRARY event_core REQUIRED)
find_library(EVENT_EXTRA_LIBRARY event_extra REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_library(Z_LIBRARY z REQUIRED)
find_package(Threads REQUIRED)

# Everything but main(), so that tests and fuzzers can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(collector STATIC ${sources})
target_link_libraries(collector PUBLIC
  proto ${EVENT_EXTRA_LIBRARY} ${EVENT_CORE_LIBRARY} ${JANSSON_LIBRARY} ${Z_LIBRARY} Threads::Threads m)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/page/assets/main.js)
  include(page/assets.cmake)
  target_sources(collector PRIVATE ${page_assets_source})
endif()
include(export/pprof.cmake)
target_sources(collector PRIVATE ${pprof_sources})

file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cli cli/*_command.c)
list(TRANSFORM commands REPLACE "(.*)\\.c" "COMMAND(\\1)")
list(JOIN commands " " commands)
set_source_files_properties(cli/main.c PROPERTIES COMPILE_DEFINITIONS "COMMANDS=${commands}")

add_executable(edenscope cli/main.c)
target_link_libraries(edenscope PRIVATE collector)
install(TARGETS edenscope RUNTIME DESTINATION bin)
