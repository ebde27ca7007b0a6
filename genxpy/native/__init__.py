"""The native engine: it compiles a kernel for the CPU, and runs its groups on all cores."""
