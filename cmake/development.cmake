# What the tests, examples and benchmarks share. None of it reaches a consumer.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

# Only CI makes warnings errors, so that a newer compiler's do not stop a user's build.
option(LVQ_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
add_library(lvq_warnings INTERFACE)
target_compile_options(lvq_warnings INTERFACE -Wall -Wextra -Wconversion $<$<BOOL:${LVQ_WARNINGS_AS_ERRORS}>:-Werror>)
target_compile_options(lvq_compiled PRIVATE $<TARGET_PROPERTY:lvq_warnings,INTERFACE_COMPILE_OPTIONS>)
set_target_properties(lvq_compiled PROPERTIES CXX_EXTENSIONS OFF)
