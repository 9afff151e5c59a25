"""Opens a project and runs it, in the engine or in the editor, behind one protocol."""
