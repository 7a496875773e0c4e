"""Start-up, settings and shutdown."""

import asyncio
import contextlib

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ll_lsp.server import client_process, configuration, indexing, publishing
from ll_lsp.server.configuration import SECTION
from ll_lsp.server.features import action_commands
from ll_lsp.server.server import Server

_PATIENCE_SECONDS = 2
_POLL_SECONDS = 1


def register(server: Server) -> None:
    initial: dict[str, object] = {}

    def take(section: object) -> None:
        """The editor's section, where it has one, replaces the initialization options."""
        values = section if isinstance(section, dict) else initial
        configuration.take_editor_settings(server, values)

    async def ask_for_settings() -> None:
        asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, server.settings_known.set)
        request = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        with contextlib.suppress(JsonRpcException):
            take(next(iter(await server.workspace_configuration_async(request) or ()), None))
        server.settings_known.set()

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        options = params.initialization_options
        if isinstance(options, dict):
            server.sends_status = options.get("statusNotifications") is True
            server.sends_results = options.get("resultNotifications") is True
            initial.update(options[SECTION] if isinstance(options.get(SECTION), dict) else options)
            initial.pop("statusNotifications", None)
            initial.pop("resultNotifications", None)
        take(None)
        if not publishing.is_pulled(server):
            del server.protocol.fm.features[types.TEXT_DOCUMENT_DIAGNOSTIC]
        if not action_commands.takes_literals(server):
            del server.protocol.fm.feature_options[types.TEXT_DOCUMENT_CODE_ACTION]
        if not server.capability("workspace.configuration"):
            server.settings_known.set()
        server.spawn(_watch_projects(server))
        client_process.end_with(server, params.process_id)

    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        indexing.start(server)
        if server.capability("workspace.configuration"):
            server.spawn(ask_for_settings())

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SECTION in params.settings:
            take(params.settings[SECTION])
        elif server.capability("workspace.configuration"):
            server.spawn(ask_for_settings())

    @server.feature(types.SHUTDOWN)
    def shutdown(params: None) -> None:
        server.cancel_background_work()


async def _watch_projects(server: Server) -> None:
    """Not every editor can watch files, and none watches above its workspace."""
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        configuration.reconfigure_all(server)
