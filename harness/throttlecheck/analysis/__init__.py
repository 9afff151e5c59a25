"""Everything that reads frames, and so works on either runner."""
