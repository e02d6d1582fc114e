# shellcheck shell=bash
# The playground: the library as WebAssembly, in one page.

build_playground() {
  need_compiler
  need_packages python3
  need_sources
  # Debian's Highway has no doubles in WebAssembly, and its fmt is too old for this compiler.
  need_conda wasm emscripten=4 libhwy fmt
  local prefix=$PWD/build-tools/wasm flags='-msimd128 -fwasm-exceptions'
  local -x PATH=$prefix/bin:$PATH CONDA_PREFIX=$prefix CFLAGS=$flags CXXFLAGS="$flags -DFMT_HEADER_ONLY"
  mkdir -p build-wasm/{hwy,fmt/include} build
  ln -sfn "$prefix/include/hwy" build-wasm/hwy/hwy
  ln -sfn "$prefix/include/fmt" build-wasm/fmt/include/fmt
  configure build-wasm "${from_source[@]}" -DSALTUS_CUDA=OFF \
    -DCMAKE_TOOLCHAIN_FILE="$(em-config EMSCRIPTEN_ROOT)/cmake/Modules/Platform/Emscripten.cmake" \
    -DFETCHCONTENT_SOURCE_DIR_HWY="$PWD/build-wasm/hwy" -DFETCHCONTENT_SOURCE_DIR_FMT="$PWD/build-wasm/fmt"
  compile build-wasm saltus_playground
  python3 playground/assemble.py build-wasm/playground/saltus_playground.js \
    /usr/share/javascript/chart.js/chart.min.js build/playground.html
  cp build/playground.html python/saltus/
  ls -l build/playground.html
}

dev_playground() {
  build_playground
  if [[ ${1:-} == test ]]; then
    need_packages chromium fonts-dejavu-core
    dev_test -m playground "${@:2}"
  fi
}
