"""The other ways to run Scratch headless, each as a process of its own."""
