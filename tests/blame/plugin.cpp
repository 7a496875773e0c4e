// An `opt` plugin for LLVM 14 to 22, whose passes each make one mistake on `programs/digests.c`.
// With `required-` before its name, a pass cannot be skipped by `-opt-bisect-limit`.
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
#include <unistd.h>

using namespace llvm;

static CallInst *fastCall(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      if (Call->getCallingConv() == CallingConv::Fast && !Call->use_empty())
        return Call;
  return nullptr;
}

static bool crash(Function &F) {
  if (fastCall(F))
    LLVM_BUILTIN_TRAP;
  return false;
}

static bool hang(Function &F) {
  while (fastCall(F))
    sleep(1);
  return false;
}

static bool dropConvention(Function &F) {
  CallInst *Call = fastCall(F);
  if (Call)
    Call->setCallingConv(CallingConv::C);
  return Call;
}

// No dump of this function shows the change.
static bool retagCallee(Function &F) {
  CallInst *Call = fastCall(F);
  if (Call)
    Call->getCalledFunction()->setCallingConv(CallingConv::Cold);
  return Call;
}

static bool danglingUse(Function &F) {
  CallInst *Call = fastCall(F);
  if (Call)
    Call->removeFromParent();
  return Call;
}

static bool useAfterFree(Function &F) {
  CallInst *Call = fastCall(F);
  if (Call)
    Call->eraseFromParent();
  return Call;
}

static bool wrongPredicate(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Compare = dyn_cast<ICmpInst>(&I); Compare && F.getName() == "pick") {
      Compare->setPredicate(Compare->getInversePredicate());
      return true;
    }
  return false;
}

// This one is sound, and only talks.
static bool greet(Function &F) {
  outs() << "Hello, " << F.getName() << "\n";
  return false;
}

#define PASS(CLASS, BODY, REQUIRED)                                                                \
  struct CLASS : PassInfoMixin<CLASS> {                                                            \
    PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {                                \
      return BODY(F) ? PreservedAnalyses::none() : PreservedAnalyses::all();                       \
    }                                                                                              \
    static bool isRequired() { return REQUIRED; }                                                  \
  };

#define EACH_PASS(DO)                                                                              \
  DO("greet", GreetPass, greet)                                                                    \
  DO("crash", CrashPass, crash)                                                                    \
  DO("hang", HangPass, hang)                                                                       \
  DO("drop-convention", DropConventionPass, dropConvention)                                        \
  DO("retag-callee", RetagCalleePass, retagCallee)                                                 \
  DO("dangling-use", DanglingUsePass, danglingUse)                                                 \
  DO("use-after-free", UseAfterFreePass, useAfterFree)                                             \
  DO("wrong-predicate", WrongPredicatePass, wrongPredicate)

#define DEFINE(NAME, CLASS, BODY) PASS(CLASS, BODY, false) PASS(Required##CLASS, BODY, true)
EACH_PASS(DEFINE)

static bool parse(StringRef Name, FunctionPassManager &Passes,
                  ArrayRef<PassBuilder::PipelineElement>) {
#define ADD(NAME, CLASS, BODY)                                                                     \
  if (Name == NAME)                                                                                \
    return Passes.addPass(CLASS()), true;                                                          \
  if (Name == "required-" NAME)                                                                    \
    return Passes.addPass(Required##CLASS()), true;
  EACH_PASS(ADD)
  return false;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faulty-passes", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(parse); }};
}
