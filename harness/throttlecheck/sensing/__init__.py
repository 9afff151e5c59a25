"""One protocol for all that the VM asks a renderer, and its three answers."""
