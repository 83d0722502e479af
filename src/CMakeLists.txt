# Everything but the command line is one library, which the unit tests link too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(REMOVE_ITEM sources ${cli_sources})
file(GLOB method_tables CONFIGURE_DEPENDS methods/*/method.c)
list(REMOVE_ITEM sources ${method_tables})
list(FILTER sources EXCLUDE REGEX /usercode/include/) # That is compiled with users' routines.
add_library(engine STATIC ${sources})
target_include_directories(engine PUBLIC . ../include)
target_link_libraries(engine PUBLIC
  SUNDIALS::cvode SUNDIALS::ida SUNDIALS::nvecserial
  MPI::MPI_C OpenMP::OpenMP_C Threads::Threads PkgConfig::netcdf PkgConfig::fyaml ZLIB::ZLIB
  PkgConfig::qhull PkgConfig::jansson Iconv::Iconv ${CMAKE_DL_LIBS} m)
target_include_directories(engine SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR} ${CSV_INCLUDE_DIR})
target_link_libraries(engine PUBLIC ${CHOLMOD_LIBRARY} ${CSV_LIBRARY} LAPACK::LAPACK)

# Nothing refers to a method by name, so a static library's linker would leave its table out.
add_library(methods OBJECT ${method_tables})
target_include_directories(methods PRIVATE $<TARGET_PROPERTY:engine,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(methods PRIVATE OpenMP::OpenMP_C)
target_sources(engine INTERFACE $<TARGET_OBJECTS:methods>)

# Makes a text file available as `const char symbol[]`.
function(embed symbol file)
  get_filename_component(file ${file} ABSOLUTE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(CONFIGURE OUTPUT ${symbol}.c CONTENT "const char ${symbol}[] = {${bytes}0};\n")
  target_sources(engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
endfunction()

embed(gambol_h ../include/gambol.h)
embed(routine_stdafx_h base/usercode/include/stdafx.h)
embed(routine_dllfunc_h base/usercode/include/DllFunc.h)
embed(routine_short_names_c base/usercode/include/short_names.c)
embed(schema_forms_json study/schema/forms.json)
embed(python_host_py base/usercode/python_host.py)
embed(slurm_run_sh ../slurm/run.sh)
embed(slurm_gather_sh ../slurm/gather.sh)

# Each folder models/NAME defines `const Model NAME_model`, which the catalog lists.
file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/models models/*/example.yaml)
list(TRANSFORM examples REPLACE "/.*" "" OUTPUT_VARIABLE models)
foreach(model ${models})
  string(APPEND model_list "MODEL(${model})\n")
  embed(${model}_example_yaml models/${model}/example.yaml)
endforeach()
file(CONFIGURE OUTPUT models.def CONTENT "${model_list}")
target_include_directories(engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_library(commands OBJECT ${cli_sources})
target_link_libraries(commands PUBLIC engine)
# Users' routines call the rd_ functions, which nothing in the program itself does.
file(CONFIGURE OUTPUT exports.list CONTENT "{ rd_*; };\n")
target_link_options(commands INTERFACE
  LINKER:--undefined=rd_havsin LINKER:--dynamic-list=${CMAKE_CURRENT_BINARY_DIR}/exports.list)
add_executable(gambol)
target_link_libraries(gambol PRIVATE commands)

# Where `plot` finds the Python package: relative to the installed program, which may be moved.
# In a wheel, the program is in the package's own folder bin.
file(RELATIVE_PATH installed_python ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/gambol/python)
if(GAMBOL_WHEEL)
  set(installed_python ../..)
endif()
target_compile_definitions(commands PRIVATE
  GAMBOL_INSTALLED_PYTHON="${installed_python}" GAMBOL_SOURCE_PYTHON="${PROJECT_SOURCE_DIR}/analysis")
