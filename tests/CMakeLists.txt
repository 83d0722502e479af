# Each test_*.c is a cmocka program, and each test_*.py a run of pytest on build/gambol.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB_RECURSE c_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${c_tests})
  string(MAKE_C_IDENTIFIER ${source} target)
  add_executable(${target} ${source})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE engine PkgConfig::cmocka)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${source} COMMAND ${target})
endforeach()

# The first on the PATH may be one without the system's packages.
find_program(python_on_path python3)
set(modules "pytest, hypothesis, scipy, xarray, netCDF4, meshio, jsonschema, yaml, tqdm")
foreach(candidate ${python_on_path} /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import ${modules}"
    RESULT_VARIABLE lacking ERROR_QUIET)
  if(NOT lacking)
    set(python ${candidate})
    break()
  endif()
endforeach()
if(NOT python)
  message(FATAL_ERROR "The tests need Python with ${modules}")
endif()

file(GLOB_RECURSE python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(source ${python_tests})
  add_test(NAME ${source} COMMAND ${python} -B -m pytest ${source}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${source} PROPERTIES TIMEOUT 1800 ENVIRONMENT
    "GAMBOL=$<TARGET_FILE:gambol>;GAMBOL_SANITIZED=$<BOOL:${GAMBOL_SANITIZE}>")
endforeach()

# The program with one more method, for methods/test_toy.py.
add_executable(gambol_toy methods/toy.c)
target_link_libraries(gambol_toy PRIVATE commands)

add_executable(bench_dispatch bench/dispatch.c)
target_link_libraries(bench_dispatch PRIVATE engine)
set_target_properties(bench_dispatch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# fuzz/run.py links these with libFuzzer. Other builds only compile them.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
foreach(source ${fuzz_targets})
  get_filename_component(name ${source} NAME_WE)
  if(CMAKE_C_FLAGS_RELEASE MATCHES fuzzer-no-link)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_include_directories(fuzz_${name} PRIVATE .)
  target_link_libraries(fuzz_${name} PRIVATE engine)
endforeach()
