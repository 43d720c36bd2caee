cmake_minimum_required(VERSION 3.13)
project(hello ${LANGUAGES})
find_package(MPI 5.0 REQUIRED COMPONENTS ${LANGUAGES})

add_executable(hello_C hello.c)
configure_file(hello.c hello.cpp COPYONLY)
add_executable(hello_CXX hello.cpp)
if(Fortran IN_LIST LANGUAGES)
  if(NOT (MPI_Fortran_HAVE_F08_MODULE AND MPI_Fortran_HAVE_F90_MODULE
          AND MPI_Fortran_HAVE_F77_HEADER))
    message(FATAL_ERROR "FindMPI missed one of the three Fortran interfaces")
  endif()
  add_executable(hello_Fortran hello.f90)
endif()

foreach(language ${LANGUAGES})
  target_link_libraries(hello_${language} MPI::MPI_${language})
endforeach()
file(WRITE ${CMAKE_BINARY_DIR}/launcher ${MPIEXEC_EXECUTABLE})
