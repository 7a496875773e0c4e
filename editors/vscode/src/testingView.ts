/** The workspace's lit tests in the Testing view, by folder. Listing them runs nothing. */

import { createReadStream } from "node:fs";
import { availableParallelism } from "node:os";
import { createInterface } from "node:readline";

import * as vscode from "vscode";

import { lacksTrust, runTest } from "./litTests";
import type { Server } from "./server";

const FILES = "**/*.ll";
/** lit's suites keep their auxiliary and temporary files in the first two. */
const WITHOUT_TESTS = ["Inputs", "Output", "node_modules"];
const RUN_LINE = /^\s*;.*\bRUN:/;
const READS_AT_ONCE = 16;
const MAX_RUNS_AT_ONCE = 8;

export function testingView(server: Server): vscode.Disposable {
  const controller = vscode.tests.createTestController("ll-lsp", "lit");
  const watcher = vscode.workspace.createFileSystemWatcher(FILES);
  const notice = async (uri: vscode.Uri): Promise<void> => {
    const steps = stepsTo(uri);
    if (steps.length > 0 && (await hasRunLine(uri))) {
      add(controller, steps);
    } else {
      remove(controller.items, steps);
    }
  };
  const discover = async (): Promise<void> => {
    const found = await vscode.workspace.findFiles(FILES, `**/{${WITHOUT_TESTS.join()}}/**`);
    // The watcher says nothing of the files in a folder that is deleted.
    const known = testsIn(controller.items).flatMap(({ uri }) => uri ?? []);
    await inParallel([...found, ...known], READS_AT_ONCE, notice);
  };
  controller.resolveHandler = controller.refreshHandler = discover;
  controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, token) =>
    runAll(server, controller, request, token),
  );
  return vscode.Disposable.from(
    controller,
    watcher,
    watcher.onDidCreate(notice),
    watcher.onDidChange(notice),
    watcher.onDidDelete(notice),
  );
}

async function runAll(
  server: Server,
  controller: vscode.TestController,
  request: vscode.TestRunRequest,
  token: vscode.CancellationToken,
): Promise<void> {
  const excluded = new Set(testsIn(request.exclude ?? []));
  const tests = testsIn(request.include ?? controller.items).filter((test) => !excluded.has(test));
  const run = controller.createTestRun(request);
  try {
    if (tests[0]?.uri && !lacksTrust("ll-lsp.runTest")) {
      tests.forEach((test) => {
        run.enqueued(test);
      });
      // The server starts once there is IR. A file that is gone is reported below.
      await vscode.workspace.openTextDocument(tests[0].uri).then(undefined, () => null);
      const width = Math.min(availableParallelism(), MAX_RUNS_AT_ONCE);
      await inParallel(tests, width, (test) => runOne(server, run, test, token));
    }
  } finally {
    run.end();
  }
}

async function runOne(
  server: Server,
  run: vscode.TestRun,
  test: vscode.TestItem,
  token: vscode.CancellationToken,
): Promise<void> {
  const { uri } = test;
  const isCancelled = (): boolean => token.isCancellationRequested;
  if (!uri || isCancelled()) {
    return;
  }
  run.started(test);
  try {
    const { status, output, seconds, failures } = await runTest(server, uri, token);
    run.appendOutput(`${output}\n`.replace(/\r?\n/g, "\r\n"), undefined, test);
    if (status === "failed") {
      const messages = failures.map(({ line, message }) =>
        Object.assign(new vscode.TestMessage(message), {
          location: new vscode.Location(uri, new vscode.Position(line, 0)),
        }),
      );
      run.failed(test, messages, seconds * 1000);
    } else if (status === "passed") {
      run.passed(test, seconds * 1000);
    } else {
      run.skipped(test);
    }
  } catch (error) {
    if (!isCancelled()) {
      run.errored(test, new vscode.TestMessage((error as Error).message));
    }
  }
}

/** Its workspace folder, each folder below that, and itself. None if it cannot be a test. */
function stepsTo(uri: vscode.Uri): vscode.Uri[] {
  const root = vscode.workspace.getWorkspaceFolder(uri)?.uri;
  const names = uri.path.slice(root?.path.length).split("/").filter(Boolean);
  if (!root || names.some((name) => WITHOUT_TESTS.includes(name))) {
    return [];
  }
  return [root, ...names.map((_, index) => vscode.Uri.joinPath(root, ...names.slice(0, index + 1)))];
}

function add(controller: vscode.TestController, steps: vscode.Uri[]): void {
  let siblings = controller.items;
  for (const uri of steps) {
    let item = siblings.get(uri.toString());
    if (!item) {
      item = controller.createTestItem(uri.toString(), uri.path.split("/").at(-1) ?? "", uri);
      siblings.add(item);
    }
    siblings = item.children;
  }
}

/** A folder goes with its last test. */
function remove(siblings: vscode.TestItemCollection, [first, ...rest]: vscode.Uri[]): void {
  const item = first && siblings.get(first.toString());
  if (item) {
    remove(item.children, rest);
    if (item.children.size === 0) {
      siblings.delete(item.id);
    }
  }
}

function testsIn(items: vscode.TestItemCollection | readonly vscode.TestItem[]): vscode.TestItem[] {
  const listed = "size" in items ? Array.from(items, ([, item]) => item) : items;
  return listed.flatMap((item) => (item.children.size > 0 ? testsIn(item.children) : [item]));
}

async function hasRunLine(uri: vscode.Uri): Promise<boolean> {
  const input = createReadStream(uri.fsPath, { encoding: "latin1" });
  try {
    for await (const line of createInterface({ input })) {
      if (RUN_LINE.test(line)) {
        return true;
      }
    }
  } catch {
    // It is gone, or cannot be read.
  } finally {
    input.destroy();
  }
  return false;
}

async function inParallel<T>(items: T[], width: number, work: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  const worker = async (): Promise<void> => {
    for (const item of queue) {
      await work(item);
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
}
