// Correct kernels in the shapes of production code: tiles filled in loops, partly set message
// headers, DPAS, named barriers, masked tails and shared local memory. XeHPC.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>
using namespace sycl::ext::intel::esimd;
namespace x = sycl::ext::intel::experimental::esimd;
using sycl::half;
#define KERNEL(name) \
  q.parallel_for<class name>(sycl::nd_range<1>(threads, 4), [=](sycl::nd_item<1> it) SYCL_ESIMD_KERNEL

ESIMD_INLINE simd<uint32_t, 16> header_2d(const void *base, int pitch, int at_x, int at_y, int shape) {
  simd<uint32_t, 16> header;
  header.bit_cast_view<uint64_t>().select<1, 1>(0) = (uint64_t)base;
  header[2] = pitch - 1;
  header[3] = 1023;
  header[4] = pitch - 1;
  header[5] = at_x;
  header[6] = at_y;
  header[7] = shape;
  return header;
}

void shapes(sycl::queue &q, size_t threads, const float *in, const half *h, float *out, int n) {
  KERNEL(NestedTiles) {
    simd<float, 512> tile;
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < 8; ++j)
        tile.select<16, 1>((i * 8 + j) * 16) = block_load<float, 16>(in + i * n + j * 16);
    simd<float, 512> turned;
    auto grid = turned.bit_cast_view<float, 16, 32>();
    for (int r = 31; r >= 0; --r)
      grid.select<16, 1, 1, 1>(0, r) = tile.select<16, 1>(r * 16);
    turned.copy_to(out + it.get_global_id(0) * 512);
  });

  KERNEL(Attention) {
    named_barrier_init<2>();
    slm_init<4 * 512>();
    unsigned me = it.get_local_id(0);
    simd<float, 512> acc = 0.0f;
    for (int k = 0; k < n; k += 16) {
      simd<half, 512> a;
#pragma unroll
      for (int block = 0; block < 2; ++block) {
        simd<uint32_t, 16> header = header_2d(h, n * 2, k, block * 16, 0xF0F);
        simd<half, 256> part;
        part = x::raw_send(part, header, 0, 0x2880203, 0, 0xF, 1, 8);
        a.select<256, 1>(block * 256) = part;
      }
      simd<half, 256> b = load_2d<half, 16, 16, 1, false, true>(h, n * 2 - 1, 1023, n * 2 - 1, 0, k);
      for (int m = 0; m < 4; ++m) {
        auto c = acc.select<128, 1>(m * 128);
        c = xmx::dpas<8, 8, float>(c.read(), b, a.select<128, 1>(m * 128).read());
      }
    }
    simd<float, 32> top;
    for (int r = 0; r < 32; ++r)
      top[r] = hmax<float>(acc.select<16, 1>(r * 16).read());
    slm_block_store(me * 512, top);
    fence<memory_kind::local, fence_flush_op::none, fence_scope::group>();
    simd<uint32_t, 16> signal;
    signal[2] = 0x04040001;
    x::raw_send(signal, 0, 0x2000004, 0, 3, 1);
    named_barrier_wait(1);
    for (int other = 0; other < 4; ++other)
      top = max(top, slm_block_load<float, 32>(other * 512));
    simd<float, 512> soft;
#pragma unroll
    for (int r = 0; r < 32; ++r)
      soft.select<16, 1>(r * 16) = exp2(acc.select<16, 1>(r * 16).read() - float(top[r]));
    for (int block = 0; block < 4; ++block) {
      simd<uint32_t, 16> header = header_2d(out, n * 4, 0, block * 8, 0x70F);
      x::raw_sends(header, soft.select<128, 1>(block * 128).read(), 0, 0x2000407, 0, 0xF, 1, 8);
    }
  });

  KERNEL(MaskedTail) {
    simd<uint32_t, 16> lane(0, 1);
    for (int at = it.get_global_id(0) * 64; at < n; at += 4096) {
      simd<float, 64> row;
      for (int part = 0; part < 4; ++part) {
        simd_mask<16> inside = lane + at + part * 16 < n;
        row.select<16, 1>(part * 16) = gather<float, 16>(in + at + part * 16, lane * 4, inside);
      }
      row *= 2.0f;
      for (int part = 0; part < 4; ++part) {
        simd_mask<16> inside = lane + at + part * 16 < n;
        scatter<float, 16>(out + at + part * 16, lane * 4, row.select<16, 1>(part * 16).read(), inside);
      }
    }
  });

  KERNEL(OddSizes) {
    simd<float, 37> odd(in + it.get_global_id(0) * 37);
    (odd + 1.0f).copy_to(out + it.get_global_id(0) * 37);
    simd<char, 21> bytes((const char *)h);
    bytes += char(1);
    bytes.copy_to((char *)(out + n));
    simd<half, 5> few(h);
    few.copy_to((half *)(out + 2 * n));
    simd<uint32_t, 8> lane(0, 1);
    scatter<char, 8>((char *)out, lane * 3, gather<char, 8>((const char *)h, lane * 5));
    scatter<short, 8>((short *)out, lane * 6, gather<short, 8>((const short *)h, lane * 10));
  });

  KERNEL(SameCondition) {
    simd<float, 16> bias, v(in);
    if (n > 3)
      bias.copy_from(in + n);
    v = exp2(v);
    v.copy_to(out + 16);
    barrier();
    if (n > 3)
      v += bias;
    v.copy_to(out);
    simd<float, 16> both;
    simd_mask<16> positive = v > 0.0f;
    both.merge(v, positive);
    both.merge(-v, !positive);
    both.copy_to(out + 32);
  });

  KERNEL(Pipelined) {
    simd<float, 32> previous, ring;
    for (int i = 0; i < n; ++i) {
      simd<float, 32> next(in + i * 32);
      if (i > 0)
        (previous + next).copy_to(out + i * 32);
      previous = next;
    }
    for (int i = 0; i < n; ++i)
      ring.select<8, 1>(i % 4 * 8) = block_load<float, 8>(in + i * 8);
    ring.copy_to(out);
    simd<float, 16> best;
    for (int i = 0; i < n; ++i) {
      simd<float, 16> next(in + i * 16);
      if (i == 0)
        best = next;
      else
        best = max(best, next);
    }
    best.copy_to(out + 64);
  });

  KERNEL(GuardedWindows) {
    slm_init<1024>();
    simd<float, 64> v(in);
    for (int i = 0; i < 8; ++i) {
      simd<float, 8> sum = v.select<8, 1>(i * 8);
      if (i < 7)
        sum += v.select<8, 1>(i * 8 + 8);
      if (i != 0)
        sum += v.select<8, 1>(i * 8 - 8);
      slm_block_store(i * 128 + it.get_local_id(0) * 32, sum);
    }
    barrier();
    simd<uint32_t, 16> lane(0, 1);
    simd<float, 16> some = slm_gather<float, 16>(lane * 128, lane < 8);
    scatter<float, 16>(out, lane * 4, some, lane < 8);
    simd<uint16_t, 16> picks = (lane * n) & 63;
    v.iselect(picks).copy_to(out + 16);
    slm_atomic_update<atomic_op::inc, uint32_t, 16>(lane * 4 + 960, 1);
    x::lsc_slm_block_store<float, 64>(768, v);
  });
}
