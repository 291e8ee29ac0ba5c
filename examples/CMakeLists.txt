find_package(CLI11 REQUIRED)

function(lvq_add_example target name)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${target} PRIVATE lvq::compiled lvq_warnings)
  target_include_directories(${target} PRIVATE .)
endfunction()

lvq_add_example(lvq_quick_start lvq-quick-start quick_start.cpp)
lvq_add_example(lvq_ball_prototypes lvq-ball-prototypes ball_prototypes.cpp)
lvq_add_example(lvq_demo lvq-demo demo.cpp)

lvq_add_example(lvq_program lvq cli/main.cpp cli/arguments.cpp cli/training.cpp cli/using.cpp cli/explaining.cpp
                cli/robustness.cpp cli/exporting.cpp)
target_compile_definitions(lvq_program PRIVATE LVQ_VERSION="${PROJECT_VERSION}")
lvq_add_example(lvq_reproduce lvq-reproduce reproduce/main.cpp reproduce/experiments.cpp)
foreach(program lvq_program lvq_reproduce)
  target_link_libraries(${program} PRIVATE lvq::io CLI11::CLI11)
endforeach()
