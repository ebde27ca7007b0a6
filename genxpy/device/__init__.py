"""genxpy as a program's GPU: an OpenCL driver, and the processes behind it."""
