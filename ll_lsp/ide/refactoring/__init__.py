"""Changes that reach across a function or a module. `ide.actions.refactorings` offers them."""
