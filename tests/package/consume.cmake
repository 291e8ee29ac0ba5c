# Builds and runs the project in consumer/, which gets lvq in the given WAY.

set(work ${BUILD}/tests/${WAY})
file(REMOVE_RECURSE ${work})
macro(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endmacro()

set(from ${SOURCE})
if(WAY STREQUAL "find_package")
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/installed)
  set(from "${work}/moved here")
  file(RENAME ${work}/installed ${from})
elseif(WAY STREQUAL "fetch_content")
  # A repository of the working tree, so that uncommitted changes and source archives are tested too.
  file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/include ${SOURCE}/src DESTINATION ${work}/repository)
  run(git -C ${work}/repository init -q -b main)
  run(git -C ${work}/repository add .)
  run(git -C ${work}/repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -q -m test)
  set(from file://${work}/repository)
endif()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${work}/build -DWAY=${WAY} -DFROM=${from}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${PREFIXES})
run(${CMAKE_COMMAND} --build ${work}/build)
run(${CMAKE_COMMAND} -E chdir ${work} build/consumer)
