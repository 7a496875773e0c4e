// An `opt` plugin whose passes each make one classic mistake. `write_logs.sh` builds and runs it.
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

template <class T> static T *first(Function &F, function_ref<bool(T &)> Wanted) {
  for (Instruction &I : instructions(F))
    if (auto *Found = dyn_cast<T>(&I); Found && Wanted(*Found))
      return Found;
  return nullptr;
}

static CallInst *callToDefinition(Function &F) {
  return first<CallInst>(F, [](CallInst &C) {
    return C.getCalledFunction() && !C.getCalledFunction()->isDeclaration();
  });
}

// Rebuilds a call without its arguments.
struct DropArgumentPass : PassInfoMixin<DropArgumentPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (CallInst *Old = callToDefinition(F)) {
      auto *Type = FunctionType::get(Old->getType(), false);
      IRBuilder<>(Old).CreateCall(Type, Old->getCalledOperand())->setCallingConv(Old->getCallingConv());
      Old->eraseFromParent();
    }
    return PreservedAnalyses::none();
  }
};

// Changes a function's convention and forgets its callers.
struct RetagCalleePass : PassInfoMixin<RetagCalleePass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (F.hasLocalLinkage())
      F.setCallingConv(CallingConv::Cold);
    return PreservedAnalyses::none();
  }
};

// Moves a store above the definition of its operands.
struct HoistStorePass : PassInfoMixin<HoistStorePass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    auto *Store = first<StoreInst>(F, [](StoreInst &S) { return !S.getParent()->isEntryBlock(); });
    if (Store)
      Store->moveBefore(F.getEntryBlock().getTerminator()->getIterator());
    return PreservedAnalyses::none();
  }
};

// Replaces the address of a store with null, in the entry block.
struct ForgetAddressPass : PassInfoMixin<ForgetAddressPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (auto *Store = first<StoreInst>(F, [](StoreInst &S) { return S.getParent()->isEntryBlock(); }))
      Store->setOperand(1, Constant::getNullValue(Store->getPointerOperandType()));
    return PreservedAnalyses::none();
  }
};

// Unlinks an address that a loop still uses.
struct UnlinkInLoopPass : PassInfoMixin<UnlinkInLoopPass> {
  PreservedAnalyses run(Loop &L, LoopAnalysisManager &, LoopStandardAnalysisResults &, LPMUpdater &) {
    Function &F = *L.getHeader()->getParent();
    if (auto *Address = first<GetElementPtrInst>(F, [&](auto &I) { return L.contains(&I); }))
      Address->removeFromParent();
    return getLoopPassPreservedAnalyses();
  }
};

// Takes every call to be of a function that has a body.
struct PeekCalleePass : PassInfoMixin<PeekCalleePass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && !Call->getCalledFunction()->isIntrinsic())
        if (Call->getCalledFunction()->isDeclaration())
          LLVM_BUILTIN_TRAP;
    return PreservedAnalyses::all();
  }
};

template <class Pass, class Manager> static void offer(PassBuilder &Builder, StringRef Name) {
  if (auto *Callbacks = Builder.getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(Pass::name(), Name);
  Builder.registerPipelineParsingCallback(
      [Name](StringRef Asked, Manager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Asked == Name)
          Passes.addPass(Pass());
        return Asked == Name;
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faulty-passes", "1", [](PassBuilder &Builder) {
            offer<DropArgumentPass, FunctionPassManager>(Builder, "drop-argument");
            offer<RetagCalleePass, FunctionPassManager>(Builder, "retag-callee");
            offer<HoistStorePass, FunctionPassManager>(Builder, "hoist-store");
            offer<ForgetAddressPass, FunctionPassManager>(Builder, "forget-address");
            offer<PeekCalleePass, FunctionPassManager>(Builder, "peek-callee");
            offer<UnlinkInLoopPass, LoopPassManager>(Builder, "unlink-in-loop");
          }};
}
