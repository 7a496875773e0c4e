"""The handlers. Every module here is found at start-up, and has a `register(server)`:

    def register(server: Server) -> None:
        @server.feature(types.TEXT_DOCUMENT_DEFINITION)
        def definition(params: types.DefinitionParams) -> list[types.Location]:
            file, cursor = cursor_of(server, params)
            return [file.location(span) for span in find(cursor)] if cursor else []

A plain handler sees one version of the text. An `async` one can be cancelled, but the text may
change at each `await`; it then raises `ContentModified`.
"""
