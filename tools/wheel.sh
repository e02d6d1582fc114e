# shellcheck shell=bash
# The portable wheel. It is compiled against glibc 2.28, and every other library is linked into it.

dev_wheel() {
  build_playground # which the wheel and the sdist carry
  need_sources
  need_conda wheel python=3.11 pip gxx_linux-64=14 sysroot_linux-64=2.28
  local tools=$PWD/build-tools/wheel/bin settings=(-Cwheel.py-api=cp311 -Cbuild-dir="$PWD/build-portable") flag
  "$tools/python" -m pip install -q --root-user-action ignore \
    -r <(grep -E '^(auditwheel|build|nanobind|patchelf|scikit_build_core)==' requirements-dev.txt)
  for flag in "${from_source[@]}" -DSALTUS_CUDA=OFF -DCMAKE_CXX_COMPILER_LAUNCHER=ccache; do
    settings+=("-Ccmake.define.${flag#-D}")
  done
  rm -rf dist build-portable/unrepaired
  "$tools/python" -m build --quiet --no-isolation --sdist
  CC=$tools/x86_64-conda-linux-gnu-gcc CXX=$tools/x86_64-conda-linux-gnu-g++ \
    LDFLAGS='-static-libstdc++ -Wl,--exclude-libs,ALL' \
    "$tools/python" -m build --quiet --no-isolation --wheel --outdir build-portable/unrepaired "${settings[@]}"
  PATH=$tools:$PATH auditwheel repair --plat manylinux_2_28_x86_64 --only-plat -w dist build-portable/unrepaired/*.whl
  ls -l dist
}
