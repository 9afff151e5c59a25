"""What we need from the machine: files, the cache, processes, npm and the user's own code."""
