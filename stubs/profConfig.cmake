# find_package(prof) gives these targets:
#   prof::prof      the API and the runtime
#   prof::mpi       the same, and the measurement of MPI; link it before MPI itself
#   prof::null      the API, with a library that does nothing
#   prof::disabled  the headers, with every call compiled away (C and C++)
# and PROF_C_COMPILER, PROF_CXX_COMPILER and PROF_Fortran_COMPILER, the wrappers.
get_filename_component(PROF_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(PROF_C_COMPILER "${PROF_ROOT_DIR}/bin/prof_cc.sh")
set(PROF_CXX_COMPILER "${PROF_ROOT_DIR}/bin/prof_cxx.sh")
set(PROF_Fortran_COMPILER "${PROF_ROOT_DIR}/bin/prof_f90.sh")

function(_prof_add_target name)
  if(TARGET prof::${name})
    return()
  endif()
  set(includes "${PROF_ROOT_DIR}/include")
  if(CMAKE_Fortran_COMPILER_ID MATCHES "Flang")
    list(INSERT includes 0 "${PROF_ROOT_DIR}/include/flang")
  endif()
  add_library(prof::${name} INTERFACE IMPORTED)
  set_target_properties(prof::${name} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${includes}" INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

_prof_add_target(prof "${PROF_ROOT_DIR}/lib/libprof.so")
_prof_add_target(null "${PROF_ROOT_DIR}/lib/libprof-null.a")
_prof_add_target(disabled)
set_target_properties(prof::disabled PROPERTIES INTERFACE_COMPILE_DEFINITIONS PROF_DISABLE)
if(EXISTS "${PROF_ROOT_DIR}/lib/libprof-mpi.so")
  _prof_add_target(mpi
    "-Wl,--push-state,--no-as-needed,${PROF_ROOT_DIR}/lib/prof/link-mpi-c.so,--pop-state"
    "${PROF_ROOT_DIR}/lib/libprof.so")
endif()
