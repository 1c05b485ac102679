add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wvla -Wformat -Wformat-security -Wstrict-prototypes
  -Wmissing-prototypes -Wpointer-arith -Wwrite-strings -Wdouble-promotion -fstack-protector-strong)
# Marks are read both as structs and as words.
add_compile_options(-fno-strict-aliasing)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  # In C, clang reports each use of an enum as an index or an int.
  add_compile_options(-Wno-sign-conversion -Wno-missing-field-initializers)
  # It also reports an "omp simd" loop that it leaves scalar, as it must under the sanitizers.
  add_compile_options(-Wno-pass-failed)
endif()

# Intel's Skylake and its kin decode a loop anew each time round if one of its jumps touches a 32-byte boundary.
include(CheckCCompilerFlag)
check_c_compiler_flag(-Wa,-mbranches-within-32B-boundaries CAN_ALIGN_JUMPS)
if(CAN_ALIGN_JUMPS)
  add_compile_options(-Wa,-mbranches-within-32B-boundaries)
endif()

if(PLAYSHARE_WERROR)
  add_compile_options(-Werror)
endif()
if(PLAYSHARE_SANITIZE OR PLAYSHARE_FUZZ)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(PS_SANITIZED)
  add_link_options(-fsanitize=address,undefined)
endif()
if(PLAYSHARE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

set(AVX2_FLAGS -mavx2 -mbmi -mbmi2 -mpopcnt)
set(AVX512_FLAGS ${AVX2_FLAGS} -mavx512f -mavx512bw -mavx512cd -mavx512vl -mavx512vbmi -mavx512vbmi2
  -mtune=icelake-server -mprefer-vector-width=512)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Unrolled, xxHash's loop keeps its secret in registers, and takes three fifths of the time.
  list(APPEND AVX512_FLAGS -fpeel-loops)
endif()
