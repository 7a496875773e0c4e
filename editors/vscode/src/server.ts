/** The server's life: starting it, stopping it and keeping it told of the settings. */

import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  type ErrorHandler,
  LanguageClient,
  type LanguageClientOptions,
  type Location,
  type Position,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";

import { BITCODE_SCHEME } from "./bitcode";
import { diffWithPrevious } from "./diffs";
import type { Graph, Question } from "./graph";
import { grammarFirst } from "./highlighting";
import { lacksTrust } from "./litTests";
import { withCursor } from "./logs";
import { COMMAND_SETTING, findServer, SetupError } from "./program";
import { type Result, RESULT_SCHEME, Results } from "./results";
import { SECTION, serverSettings } from "./settings";
import { type Status, type StatusItem } from "./status";
import type { Trace } from "./steps";

const SCHEMES = ["file", "untitled", RESULT_SCHEME, BITCODE_SCHEME];
const NOTIFICATIONS = { statusNotifications: true, resultNotifications: true };
const NEVER_CANCELLED = new vscode.CancellationTokenSource().token;

export class Server {
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();
  private readonly checked = new vscode.EventEmitter<Status>();
  readonly onDidCheck = this.checked.event;
  readonly results = new Results((id) => void this.execute("closeResult", id).catch(() => null));

  constructor(
    private readonly bundle: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusItem,
  ) {}

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stopClient();
      await this.startClient();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.stopClient());
  }

  sendSettings(): Promise<void> {
    return this.inTurn(async () => {
      if (this.client?.isRunning()) {
        const settings = { [SECTION]: serverSettings() };
        await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings });
      }
    });
  }

  /** What a click on a function's code lens does. */
  async showCallers(uri: string, position: Position, calls: Location[]): Promise<void> {
    const convert = this.client?.protocol2CodeConverter;
    if (convert !== undefined) {
      await vscode.commands.executeCommand(
        "editor.action.showReferences",
        convert.asUri(uri),
        convert.asPosition(position),
        calls.map((call) => convert.asLocation(call)),
      );
    }
  }

  async graph(uri: vscode.Uri, at: vscode.Position, question: Question): Promise<Graph | null> {
    const client = await this.running();
    const convert = client.code2ProtocolConverter;
    const place = { textDocument: { uri: convert.asUri(uri) }, position: convert.asPosition(at) };
    return client.sendRequest("ll-lsp/graph", { ...place, ...question });
  }

  async trace(uri: vscode.Uri, at: vscode.Position, backward: boolean): Promise<Trace | null> {
    const client = await this.running();
    const convert = client.code2ProtocolConverter;
    const place = { textDocument: { uri: convert.asUri(uri) }, position: convert.asPosition(at) };
    return client.sendRequest("ll-lsp/trace", { ...place, backward });
  }

  /** Runs one of the server's commands. */
  async execute<T>(name: string, argument: unknown, token?: vscode.CancellationToken): Promise<T> {
    const params = { command: `ll-lsp.${name}`, arguments: [argument] };
    return (await this.running()).sendRequest("workspace/executeCommand", params, token ?? NEVER_CANCELLED);
  }

  private async running(): Promise<LanguageClient> {
    await this.queue;
    if (!this.client?.isRunning()) {
      throw new Error("The ll-lsp server is not running.");
    }
    return this.client;
  }

  /** Runs one step at a time, so that two restarts in a row leave one process. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: unknown) => {
      this.log.error(String(error));
    });
    return this.queue;
  }

  private async startClient(): Promise<void> {
    this.status.setState(State.Starting);
    // A server that crashes is started again; one that never ran would only fail again.
    let afterCrash: ErrorHandler | undefined;
    try {
      const server = await findServer(this.bundle, this.log);
      this.log.info(`Starting ${JSON.stringify([server.command, ...(server.args ?? [])])}`);
      const client = new LanguageClient(SECTION, "ll-lsp", server, {
        ...this.clientOptions(),
        errorHandler: {
          error: (...fault) => afterCrash?.error(...fault) ?? { action: ErrorAction.Continue },
          closed: () => afterCrash?.closed() ?? { action: CloseAction.DoNotRestart, handled: true },
        },
      });
      this.client = client;
      client.registerFeature(grammarFirst);
      client.onDidChangeState(({ newState }) => {
        if (this.client === client) {
          this.status.setState(newState);
        }
      });
      client.onNotification("ll-lsp/status", (status: Status) => {
        this.status.setStatus(client.protocol2CodeConverter.asUri(status.uri), status);
        this.checked.fire(status);
      });
      client.onNotification("ll-lsp/result", (result: Result) =>
        this.results.take(result, client.protocol2CodeConverter.asUri(result.source)),
      );
      await client.start();
      afterCrash = client.createDefaultErrorHandler();
    } catch (error) {
      this.log.error(String(error));
      this.status.setState(State.StartFailed);
      void this.offerHelp(
        error instanceof SetupError
          ? error
          : new SetupError("The ll-lsp server did not start.", COMMAND_SETTING),
      );
    }
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    try {
      await client?.dispose();
    } catch (error) {
      // It had failed already, or was too busy to answer and has been killed.
      this.log.warn(String(error));
    }
  }

  private clientOptions(): LanguageClientOptions {
    return {
      documentSelector: SCHEMES.map((scheme) => ({ language: "llvm", scheme })),
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({ ...serverSettings(), ...NOTIFICATIONS }),
      middleware: {
        executeCommand: (command, given, next): unknown =>
          command === "ll-lsp.diffWithPrevious"
            ? diffWithPrevious(this, withCursor(command, given))
            : lacksTrust(command) || next(command, withCursor(command, given)),
        workspace: {
          configuration: ({ items }) =>
            items.map(({ section }) => (section === SECTION ? serverSettings() : null)),
        },
      },
    };
  }

  private async offerHelp({ message, setting }: SetupError): Promise<void> {
    const choice = await vscode.window.showErrorMessage(message, "Open Settings", "Show Log");
    if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", setting);
    } else if (choice === "Show Log") {
      this.log.show();
    }
  }
}
