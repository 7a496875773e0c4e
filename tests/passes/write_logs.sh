#!/bin/sh
# Writes the logs of `faulty_passes.cpp` into `logs/`. It needs clang-22 and llvm-22-dev.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
cp "$here/../programs/kernel.c" .
# shellcheck disable=SC2046
clang++-22 $(llvm-config-22 --cxxflags) -shared -fPIC "$here/faulty_passes.cpp" -o faulty.so
clang-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm kernel.c

# Some of these end in a crash or in the verifier's complaint, which belong in the log.
log() {
  name=$1 passes=$2
  shift 2
  LLVM_DISABLE_SYMBOLIZATION=1 opt-22 -load-pass-plugin ./faulty.so -disable-output kernel.ll \
    -passes="function(sroa,simplifycfg),globalopt,$passes" "$@" 2>"$here/logs/$name.log" || true
}
clean='instcombine<no-verify-fixpoint>,simplifycfg'

log argument-dropped "function(drop-argument,early-cse)" -print-before-all
log callee-retagged "function(retag-callee),function($clean)" -print-changed=quiet
log callee-shown-late "function(retag-callee),function($clean)" -print-before-all
log loop-shown-late "function(loop(unlink-in-loop),no-op-function)" -print-before-all
log store-hoisted "function(hoist-store,no-op-function)" -print-after-all -print-pass-numbers
log address-forgotten "function(forget-address,$clean)" -print-changed
log unlinked-in-loop "function(loop(unlink-in-loop),no-op-function)" -print-after-all
log culprit-not-dumped "function(adce,drop-argument,adce)" -print-after=adce
log culprit-only-numbered "function(early-cse,drop-argument,adce)" -print-after=early-cse,adce -print-pass-numbers
log bracketed "function(adce,drop-argument,adce)" -print-before=drop-argument -print-after=drop-argument
log crash "function(early-cse,peek-callee)" -print-after-all
log crash-dump-only "function(early-cse,peek-callee)" -print-on-crash
