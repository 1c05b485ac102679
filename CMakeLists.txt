cmake_minimum_required(VERSION 3.18)
project(playshare VERSION 1.0.0 LANGUAGES C DESCRIPTION "Exact daily rewards for Sandbox.sol from play telemetry")

option(PLAYSHARE_WERROR "Treat warnings as errors" OFF)
option(PLAYSHARE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PLAYSHARE_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(PLAYSHARE_TESTS "Build the tests, where cmocka is installed" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")

include(cmake/flags.cmake)

find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET gmp lmdb libxxhash nettle jansson inih libisal libzstd
  libsecp256k1 libseccomp libutf8proc snappy liblz4 libbrotlidec)
# Only its headers: chain/rpc/http.c loads it when a node is used.
pkg_check_modules(CURL REQUIRED libcurl)

include(cmake/layers.cmake)
add_layer(base)
add_layer(engine base)
add_layer(aggregate engine)
add_layer(store aggregate)
add_layer(ingest store)
add_layer(chain store)
add_layer(output store)
add_layer(workflow ingest chain output)
add_layer(cli workflow)

# Newer instructions are picked at run time, so the program runs on any x86-64.
set_source_files_properties(ingest/kernel/avx2.c PROPERTIES COMPILE_OPTIONS "${AVX2_FLAGS}")
set_source_files_properties(ingest/kernel/avx512.c PROPERTIES COMPILE_OPTIONS "${AVX512_FLAGS}")
target_include_directories(chain SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
include(cmake/site.cmake)
set(web ${PROJECT_SOURCE_DIR}/output/site/web)
join_site_modules(${web} ${PROJECT_BINARY_DIR}/site.js)
set_source_files_properties(output/site/site.c PROPERTIES
  OBJECT_DEPENDS "${web}/index.html;${web}/style.css;${PROJECT_BINARY_DIR}/site.js"
  COMPILE_DEFINITIONS "PS_SITE_FOLDER=\"${web}\";PS_SITE_SCRIPT=\"${PROJECT_BINARY_DIR}/site.js\"")
target_link_libraries(base PUBLIC PkgConfig::LIBRARIES OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS} m)
target_compile_definitions(cli PUBLIC PS_VERSION="${PROJECT_VERSION}")

add_executable(playshare cli/main.c)
target_link_libraries(playshare PRIVATE cli)

add_subdirectory(packaging)

add_executable(playshare-generate bench/generate.c bench/day.c bench/forms.c)
target_include_directories(playshare-generate PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(playshare-generate PRIVATE m)

if(PLAYSHARE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
