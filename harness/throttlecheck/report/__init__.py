"""Pages that open offline. Templates escape all of a project's text."""
