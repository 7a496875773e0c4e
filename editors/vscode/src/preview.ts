/** The commands that run the user's LLVM. The server opens and refreshes their results. */

import * as vscode from "vscode";

import type { Server } from "./server";

interface Options {
  passes?: string;
  module?: boolean;
  diff?: boolean;
  run?: boolean;
}

interface Choice {
  text: string;
  detail: string;
}

/** An option that a button of the prompt switches. */
interface Switch {
  option: "module" | "run";
  icon: string;
  off: string;
  on: string;
}

const SCOPE: Switch = {
  option: "module",
  icon: "file-code",
  off: "on the function at the cursor",
  on: "on the whole module",
};
const BEHAVIOUR: Switch = {
  option: "run",
  icon: "play",
  off: "for a crash or a fault",
  on: "for a crash, a fault or another outcome under lli",
};
const RECENT = "recentPipelines";
const MAX_RECENT = 20;
const UNFINISHED = /[(=]$/;

export function previewCommands(server: Server, memory: vscode.Memento): vscode.Disposable {
  /** A key binding may give the options, and so spare the prompt. */
  function register(name: string, command: string, preset: Options, prompt?: [string, Switch]) {
    return vscode.commands.registerTextEditorCommand(`ll-lsp.preview.${name}`, (editor, _, given) => {
      const { line, character } = editor.selection.active;
      const uri = editor.document.uri.toString();
      const options = { ...preset, ...(given instanceof vscode.Uri ? {} : (given as Options)) };
      const start = (chosen: Options): Promise<boolean> => {
        const all = { ...options, ...chosen, uri, position: { line, character } };
        if (all.run && !vscode.workspace.isTrusted) {
          throw new Error("running the program needs a trusted workspace");
        }
        return server.execute(command, all);
      };
      const run = async (): Promise<void> => {
        // The others take the pipeline of an open preview, if there is one.
        const mustAsk = ["runPasses", "blame"].includes(command) && !options.passes;
        if ((mustAsk || !(await start({}))) && prompt) {
          const chosen = await askForPasses(server, memory, uri, options, ...prompt);
          await (chosen && start(chosen));
        }
      };
      run().catch(showError);
    });
  }
  return vscode.Disposable.from(
    register("passes", "runPasses", {}, ["Run passes", SCOPE]),
    register("diff", "runPasses", { diff: true }, ["Diff passes", SCOPE]),
    register("pipeline", "showPipeline", {}, ["Show the pipeline", SCOPE]),
    register("remarks", "showRemarks", {}, ["Show remarks", SCOPE]),
    register("blame", "blame", {}, ["Find the pass to blame", BEHAVIOUR]),
    register("assembly", "showAssembly", {}),
    register("ask", "askLlvm", {}),
  );
}

function showError(error: unknown): void {
  void vscode.window.showErrorMessage(`ll-lsp: ${(error as Error).message}`);
}

async function askForPasses(
  server: Server,
  memory: vscode.Memento,
  uri: string,
  options: Options,
  action: string,
  { option, icon, on, off }: Switch,
): Promise<Options | undefined> {
  const recent = memory.get<string[]>(RECENT, []);
  const itemsFor = async (typed: string): Promise<vscode.QuickPickItem[]> => {
    const offered = await server.execute<Choice[]>("completePasses", { uri, passes: typed });
    const earlier = recent.filter((text) => text.includes(typed));
    // What is typed comes first, since a plugin's passes are in no list.
    const details = new Map(typed ? [[typed, "as typed"]] : []);
    for (const { text, detail } of [...earlier.map((text) => ({ text, detail: "recent" })), ...offered]) {
      details.set(text, detail);
    }
    return [...details].map(([label, description]) => ({ label, description, alwaysShow: true }));
  };
  const first = await itemsFor("");
  const prompt = Object.assign(vscode.window.createQuickPick(), {
    placeholder: "A pipeline, such as sroa,instcombine or default<O2>",
    sortByLabel: false,
    items: first,
  });
  let isOn = options[option] ?? false;
  const render = (): void => {
    prompt.title = `${action} ${isOn ? on : off}`;
    prompt.buttons = [{ iconPath: new vscode.ThemeIcon(icon), tooltip: `${action} ${isOn ? off : on}` }];
  };
  prompt.onDidTriggerButton(() => {
    isOn = !isOn;
    render();
  });
  let listed = "";
  prompt.onDidChangeValue((typed) => {
    itemsFor(typed).then((items) => {
      if (prompt.value === typed) {
        [listed, prompt.items] = [typed, items];
      }
    }, showError);
  });
  const passes = await new Promise<string | undefined>((resolve) => {
    prompt.onDidHide(() => {
      resolve(undefined);
    });
    prompt.onDidAccept(() => {
      const picked = listed === prompt.value ? prompt.selectedItems[0]?.label : undefined;
      const text = picked ?? prompt.value;
      if (UNFINISHED.test(text) || text.split("(").length > text.split(")").length) {
        prompt.value = text;
      } else {
        resolve(text);
      }
    });
    render();
    prompt.show();
  });
  prompt.dispose();
  if (!passes) {
    return undefined;
  }
  await memory.update(RECENT, [...new Set([passes, ...recent])].slice(0, MAX_RECENT));
  return { passes, [option]: isOn };
}
