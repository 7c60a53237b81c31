# A toolchain file for the sanitizers and libFuzzer: Clang, with the headers and libraries of the toolchain's GCC.

get_filename_component(toolchain ${CMAKE_CURRENT_LIST_DIR}/../.toolchain ABSOLUTE)
execute_process(COMMAND ${toolchain}/bin/g++ -dumpmachine OUTPUT_VARIABLE target OUTPUT_STRIP_TRAILING_WHITESPACE)

set(CMAKE_CXX_COMPILER ${toolchain}/bin/clang++-22)
set(CMAKE_CXX_FLAGS_INIT
    "--target=${target} --sysroot=${toolchain}/${target}/sysroot --gcc-toolchain=${toolchain} -isystem ${toolchain}/include -Xclang -fno-pch-timestamp")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -L${toolchain}/lib")
set(CMAKE_MODULE_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})
