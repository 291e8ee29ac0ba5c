# The Python package: the module lvq._core, the stubs of its model classes, and the program.

set(LVQ_PREBUILT "" CACHE PATH "A build of this very source whose lvq::compiled and program go into the package")

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

if(LVQ_PREBUILT)
  set(library ${LVQ_PREBUILT}/liblvq_compiled.a)
  install(PROGRAMS ${LVQ_PREBUILT}/bin/lvq DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  set(library $<TARGET_FILE:lvq_compiled>)
  install(TARGETS lvq_program DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()

nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS src/double_models.cpp src/analyses.cpp src/module.cpp)
target_compile_definitions(_core PRIVATE LVQ_LINKS_COMPILED LVQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE lvq::io lvq_warnings)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(_core PRIVATE -mno-avx) # as lvq::compiled
endif()

# The glue compiles twice as fast at -O1. Of two copies of an inline function the linker takes the first, so the whole
# library goes before the module's own objects, as a link option does.
set_source_files_properties(src/analyses.cpp src/module.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(APPLE)
  target_link_options(_core PRIVATE LINKER:-force_load,${library})
else()
  target_link_options(_core PRIVATE LINKER:--whole-archive,${library},--no-whole-archive,--exclude-libs,ALL,--as-needed)
endif()
set_property(TARGET _core APPEND PROPERTY LINK_DEPENDS ${library})
if(NOT LVQ_PREBUILT)
  add_dependencies(_core lvq_compiled lvq_program)
endif()

set(stubs ${CMAKE_CURRENT_BINARY_DIR}/_models.pyi)
add_custom_command(OUTPUT ${stubs} COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py
                   $<TARGET_FILE:_core> ${stubs} DEPENDS _core write_stubs.py lvq/_options.py)
add_custom_target(lvq_python DEPENDS ${stubs})
install(TARGETS _core DESTINATION lvq COMPONENT python)
install(FILES ${stubs} DESTINATION lvq COMPONENT python)
