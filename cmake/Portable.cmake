# Leaves the program needing only the C library. scripts/package gives the compiler and the libraries.
add_link_options(-static-libstdc++ -static-libgcc LINKER:--as-needed,-z,relro,-z,now,--build-id)
add_compile_options(-fstack-protector-strong -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

add_library(portable_support STATIC ${PROJECT_SOURCE_DIR}/tools/portable_support.cc)
target_include_directories(portable_support SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_options(portable_support INTERFACE LINKER:--undefined=__libc_single_threaded)
set(format_library portable_support)

# The compiler adds the path of its own libraries, which is no business of a user's machine.
install(CODE "file(RPATH_REMOVE FILE \"$<TARGET_FILE:inquest>\")")
