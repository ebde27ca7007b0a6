"""OpenCL's functions, as far as Intel's SYCL runtime calls them."""
