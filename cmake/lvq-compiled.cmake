# Defines lvq::compiled from the sources in a folder, for the source tree and for an installed package without the
# library. It is built only if something links it.
function(lvq_add_compiled folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(lvq_compiled STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(lvq::compiled ALIAS lvq_compiled)
  set_target_properties(lvq_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(lvq_compiled PUBLIC lvq::lvq)
  target_compile_definitions(lvq_compiled PUBLIC LVQ_LINKS_COMPILED)
  target_compile_options(lvq_compiled PRIVATE $<$<CONFIG:>:-O2> $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  # With AVX, Eigen would allocate differently from a plain consumer. The kernels choose their own instructions.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(lvq_compiled PRIVATE -mno-avx)
  endif()
endfunction()
