/** Works out the command that starts the server. */

import { execFile } from "node:child_process";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";

import { PROGRAM_SECTION } from "./settings";

/** A problem that the user can mend by changing `setting`. */
export class SetupError extends Error {
  constructor(
    message: string,
    readonly setting: string,
  ) {
    super(message);
  }
}

export const COMMAND_SETTING = `${PROGRAM_SECTION}.command`;
const PYTHON_SETTING = `${PROGRAM_SECTION}.python`;

const PYTHONS =
  process.platform === "win32"
    ? ["py", "python", "python3"]
    : ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];

/** Keeps the workspace, the environment and installed packages off Python's module path. */
const ISOLATED = ["-I", "-S"];
const VERSION_CHECK = "import sys; sys.version_info >= (3, 11) or sys.exit('too old: ' + sys.version)";
const PROBE_TIMEOUT_MS = 60_000;

/** The server that the settings name, or else the one in the folder `bundle`. */
export async function findServer(bundle: string, log: vscode.LogOutputChannel): Promise<Executable> {
  const [program, ...args] = customCommand();
  if (program !== undefined) {
    return { command: expand(program), args, options: { cwd: trustedFolder() ?? bundle } };
  }
  // Windows and version managers let the working directory choose the program.
  const options = { cwd: bundle };
  return { command: await findPython(options, log), args: [...ISOLATED, bundle], options };
}

function customCommand(): string[] {
  const command = vscode.workspace.getConfiguration().get<unknown>(COMMAND_SETTING) ?? [];
  if (Array.isArray(command) && command.every((part) => typeof part === "string")) {
    return command;
  }
  throw new SetupError(`${COMMAND_SETTING} must be a list of strings.`, COMMAND_SETTING);
}

async function findPython(options: { cwd: string }, log: vscode.LogOutputChannel): Promise<string> {
  const chosen = vscode.workspace.getConfiguration().get<unknown>(PYTHON_SETTING) ?? "";
  if (typeof chosen !== "string") {
    throw new SetupError(`${PYTHON_SETTING} must be a string.`, PYTHON_SETTING);
  }
  for (const python of chosen ? [expand(chosen)] : PYTHONS) {
    try {
      const probe = [...ISOLATED, "-c", VERSION_CHECK];
      await promisify(execFile)(python, probe, { ...options, timeout: PROBE_TIMEOUT_MS });
      return python;
    } catch (error) {
      log.info(`Cannot use ${python}: ${String(error)}`);
    }
  }
  throw new SetupError(
    chosen
      ? `${PYTHON_SETTING} does not name a working Python 3.11 or later. Correct it, or clear it.`
      : `ll-lsp needs Python 3.11 or later. Install it, or give its path in ${PYTHON_SETTING}.`,
    PYTHON_SETTING,
  );
}

/** Resolves `~/` and relative paths. A bare name is left to be looked up on PATH. */
function expand(program: string): string {
  if (/^~[\\/]/.test(program)) {
    return path.join(os.homedir(), program.slice(1));
  }
  const folder = trustedFolder();
  const isPath = path.basename(program) !== program;
  return isPath && folder !== undefined ? path.resolve(folder, program) : program;
}

function trustedFolder(): string | undefined {
  const uri = vscode.workspace.workspaceFolders?.[0]?.uri;
  return vscode.workspace.isTrusted && uri?.scheme === "file" ? uri.fsPath : undefined;
}
