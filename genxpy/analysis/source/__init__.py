"""The way back from IR to the kernel's own source: lines and C++ names."""
