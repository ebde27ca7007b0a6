// Kernels with one mistake each, which icpx passes in silence.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>
using namespace sycl::ext::intel::esimd;
namespace x = sycl::ext::intel::experimental::esimd;
#define KERNEL(name) \
  q.parallel_for<class name>(sycl::nd_range<1>(threads, 4), [=](sycl::nd_item<1> it) SYCL_ESIMD_KERNEL

void mistakes(sycl::queue &q, size_t threads, const float *in, float *out, int n) {
  KERNEL(OneRowTooMany) {
    simd<float, 64> tile(in);
    simd<float, 16> sum = 0.0f;
    for (int row = 0; row <= 4; ++row)
      sum += tile.select<16, 1>(row * 16); // expect: region-out-of-bounds
    sum.copy_to(out);
  });

  KERNEL(OneRowTooFew) {
    simd<float, 64> tile;
    for (int row = 0; row < 3; ++row)
      tile.select<16, 1>(row * 16) = block_load<float, 16>(in + row * n);
    tile.copy_to(out); // expect: undefined-lanes
  });

  KERNEL(EvenLanesOnly) {
    simd<float, 32> pairs;
    pairs.select<16, 2>(0) = block_load<float, 16>(in);
    simd<uint32_t, 32> lane(0, 1);
    scatter<float, 32>(out, lane * 8, pairs * 2.0f); // expect: undefined-lanes
  });

  KERNEL(SumNeverZeroed) {
    simd<float, 16> sum;
    for (int i = 0; i < n; ++i)
      sum += block_load<float, 16>(in + i * 16);
    sum.copy_to(out); // expect: undefined-lanes
  });

  KERNEL(ScatterPastSlm) {
    slm_init<256>();
    simd<uint32_t, 16> offsets(0, 32);
    slm_scatter<float, 16>(offsets, block_load<float, 16>(in)); // expect: slm-out-of-bounds
  });

  KERNEL(SlmLoopTooLong) {
    slm_init<256>();
    for (int i = 0; i < 8; ++i)
      x::lsc_slm_block_store<float, 16>(i * 64, block_load<float, 16>(in + i * n)); // expect: slm-out-of-bounds
  });

  KERNEL(ColumnPastEnd) {
    simd<float, 64> tile(in);
    tile.select<8, 8>(8 + (n & 3)) = 0.0f; // expect: region-out-of-bounds
    tile.copy_to(out);
  });
}
