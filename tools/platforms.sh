# shellcheck shell=bash
# Builds and tests with other compilers, and for other systems.

# build_and_test ENVIRONMENT FLAG...: with the CMake and the libraries of a conda environment.
build_and_test() {
  local prefix=$PWD/build-tools/$1
  PATH=$prefix/bin:$PATH configure "build-$1" -DSALTUS_DEVELOP=ON -DSALTUS_CUDA=OFF -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_BUILD_RPATH="$prefix/lib" "${@:2}"
  PATH=$prefix/bin:$PATH compile "build-$1" saltus_cli saltus_tests
  run_core_tests "build-$1"
  SALTUS_BUILD=build-$1 .venv/bin/pytest -q tests/cli/test_{data,saved_models,training}.py
}

dev_current() {
  configure_all
  compile build all # some of the tests below import the Python package
  need_sources
  local current=(cmake libhwy fmt cli11 nlohmann_json libutf8proc fast_float xxhash zlib) tools=$PWD/build-tools
  # conda-forge has no protozero.
  local headers
  headers=-Dprotozero_INCLUDE=$(echo "$tools"/sources/protozero-*/include)
  need_conda gcc gxx_linux-64 gtest gmock "${current[@]}"
  CC=$tools/gcc/bin/x86_64-conda-linux-gnu-gcc CXX=$tools/gcc/bin/x86_64-conda-linux-gnu-g++ build_and_test gcc "$headers"
  # The compiled C++ libraries there are for libstdc++, so with libc++ they are built or header-only.
  need_conda clang clangxx=22 libcxx-devel=22 "${current[@]}"
  CC=$tools/clang/bin/clang CXX=$tools/clang/bin/clang++ CXXFLAGS='-stdlib=libc++ -DFMT_HEADER_ONLY' \
    build_and_test clang "$headers" -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON \
    -DFETCHCONTENT_SOURCE_DIR_GOOGLETEST="$(echo "$tools"/sources/googletest-*/)"
}

dev_windows() {
  need_compiler
  need_packages wine wine64
  need_sources
  need_conda iconv --platform win-64 --no-deps libiconv
  # Debian 12's MinGW does not read a narrow std::filesystem::path as UTF-8.
  need_conda mingw gxx_impl_win-64=14
  local iconv=$PWD/build-tools/iconv/Library folder='build-windows/démo 東京'
  local -x PATH=$PWD/build-tools/mingw/bin:$PATH
  CC=x86_64-w64-mingw32-gcc CXX=x86_64-w64-mingw32-g++ configure build-windows "${from_source[@]}" \
    -DCMAKE_SYSTEM_NAME=Windows -DSALTUS_DEVELOP=ON -DSALTUS_CUDA=OFF \
    -DIconv_INCLUDE_DIR="$iconv/include" -DIconv_LIBRARY="$iconv/lib/iconv.lib"
  compile build-windows saltus_cli saltus_tests
  export WINEPREFIX=$PWD/build-windows/wine WINEDEBUG=-all WINEPATH=$iconv/bin LC_ALL=C.UTF-8
  # MinGW's C++ library has no locale but C.
  wine build-windows/tests/saltus_tests.exe --gtest_brief=1 --gtest_filter='-*GermanLocale*'
  rm -rf "$folder"
  mkdir "$folder"
  cp examples/homes{.sh,.csv,_new.csv} "$folder"
  printf '#!/bin/sh\nexec wine "%s" "$@"\n' "$PWD/build-windows/saltus.exe" >"$folder/saltus"
  chmod +x "$folder/saltus"
  cd "$folder" || exit
  PATH=$PWD:$PATH sh "$PWD/homes.sh"
}

# Unpacks Debian's arm64 libraries into a folder, and leaves the system's package lists alone.
fetch_arm_libraries() {
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$1/lists"
    -o Dir::State::status=/dev/null -o Dir::Cache="$1/cache" -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$1"/{lists/partial,cache}
  (cd "$1" && "${apt[@]}" update && "${apt[@]}" download libhwy{1,-dev} libfmt{9,-dev} libutf8proc{2,-dev} libg{test,mock}-dev &&
    for package in *.deb; do dpkg -x "$package" .; done)
}

dev_emulate() {
  configure_all
  need_packages qemu-user g++-aarch64-linux-gnu
  compile build saltus_tests
  local tests=(--gtest_brief=1 '--gtest_filter=*Engine*:Activations.*:Threads.Le*-*cuda') root=$PWD/build-arm
  local libraries=$root/usr/lib/aarch64-linux-gnu
  local sources=(src/{cpu,network}/*.cc src/base/{cores,files,message,system_posix,text,workers}.cc src/cuda/absent.cc src/features/scale.cc
    tests/core/{{engine,encoding,threads}_test,reference}.cc)
  qemu-x86_64 -cpu Westmere build/tests/saltus_tests "${tests[@]}"
  [[ -d $libraries ]] || fetch_arm_libraries "$root"
  cd "$root" || exit
  printf '../%s\n' "${sources[@]}" | xargs -P "$(nproc)" -n 1 ccache aarch64-linux-gnu-g++ -std=c++20 -O2 \
    -Wno-psabi -ffp-contract=off -I../include -I../src -isystem usr/include -c
  aarch64-linux-gnu-g++ ./*.o -o tests -L"$libraries" -lgmock_main -lgmock -lgtest -lhwy -lfmt -lutf8proc
  qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries" ./tests "${tests[@]}"
}
