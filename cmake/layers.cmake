# add_layer(NAME [LAYER...]) builds the folder NAME as a library that rests on those layers.
#
# The source's root is on no layer's include path. Each layer adds a folder that holds only a link to itself, and
# inherits those of the layers below it. So a header of any other layer is not found.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "cli/main\\.c$")
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(FILTER sources EXCLUDE REGEX "kernel/avx[0-9]+\\.c$")
  endif()
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})

  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${headers}/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${headers})
endfunction()
