// Correct kernels that call a broad range of ESIMD's operations, and so of intrinsics. XeHPC.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>
using namespace sycl::ext::intel::esimd;
namespace x = sycl::ext::intel::experimental::esimd;
using sycl::half;
using bf16 = sycl::ext::oneapi::bfloat16;
#define KERNEL(name) \
  q.parallel_for<class name>(sycl::nd_range<1>(threads, 4), [=](sycl::nd_item<1> it) SYCL_ESIMD_KERNEL

void operations(sycl::queue &q, size_t threads, float *f, unsigned *u, half *h, bf16 *b, int n) {
  KERNEL(Arithmetic) {
    simd<float, 16> v(f);
    simd<unsigned, 16> w(u);
    simd<int, 16> s = w;
    v = abs(v) + sqrt(v) + rsqrt(v) + inv(v) + log2(v) + pow(v, v) + sin(v) + sqrt_ieee(v) + div_ieee(v, v + 1);
    v = rndd<float>(v) + rndz<float>(v) + saturate<float>(v) + min(v, 3.0f);
    w = cbit(w) + fbl(w) + fbh(w) + rol<unsigned>(w, w) + bfn<bfn_t::x & bfn_t::y | bfn_t::z>(w, w + 1, w + 2);
    s = abs(s) + max(s, 5) + dp4a<int>(s, s, s) + saturate<short>(s) + saturate<int>(v);
    w += pack_mask(v > 0) + (unpack_mask<16>(n)).any();
    w += s;
    w.copy_to(u);
    simd<bf16, 16> small = v;
    small.copy_to(b);
    simd<half, 16> halves(h);
    halves = max(halves, simd<half, 16>(half(1))) + exp2(halves);
    halves.copy_to(h);
    f[99] = reduce<float>(v.select<13, 1>(0).read(), std::plus<>()) + hmin<float>(v.select<7, 2>(1).read());
  });

  KERNEL(Messages) {
    slm_init<4096>();
    simd<uint32_t, 16> at(0, 16);
    simd_mask<16> on = at < n;
    auto pairs = x::lsc_gather<unsigned, 2>(u, at, on);
    x::lsc_scatter<unsigned, 2>(u + 512, at, pairs, on);
    x::lsc_scatter<half>(h, at, x::lsc_gather<half>(h + n, at));
    x::lsc_scatter<char>((char *)h, at, x::lsc_gather<char>((char *)b, at));
    x::lsc_prefetch<float, 16, x::lsc_data_size::default_size, cache_hint::cached, cache_hint::cached>(f);
    x::lsc_slm_scatter<half>(at, x::lsc_slm_gather<half>(at + 2048));
    x::lsc_slm_scatter<unsigned, 4>(at + 3840, x::lsc_slm_gather<unsigned, 4>(at));
    simd<uint32_t, 4> few(0, 8);
    x::lsc_scatter<unsigned>(u, few, x::lsc_gather<unsigned>(u + n, few));
    scatter_rgba<rgba_channel_mask::ABGR>(f, at, gather_rgba<rgba_channel_mask::ABGR>(f + n, at));
    scatter_rgba<rgba_channel_mask::GR>(f, at, slm_gather_rgba<float, 16, rgba_channel_mask::GR>(at));
    slm_scalar_store<short>(4094, slm_scalar_load<short>(2));
    simd<unsigned, 16> old = atomic_update<atomic_op::add>(u, at, at, on);
    old = atomic_update<atomic_op::cmpxchg>(u, at, old, at, on);
    x::lsc_atomic_update<atomic_op::fadd, float, 16>(f, at, simd<float, 16>(old), on);
    x::lsc_slm_atomic_update<atomic_op::inc, unsigned, 16>(at, on);
    simd<float, 128> block = load_2d<float, 16, 8>(f, 1023, 1023, 1023, n, 0);
    prefetch_2d<float, 16, 8>(f, 1023, 1023, 1023, n, 8, properties{cache_hint_L1<cache_hint::cached>, cache_hint_L2<cache_hint::cached>});
    store_2d<float, 12, 4>(f, 1023, 1023, 1023, 0, n, block.select<48, 1>(0).read());
    x::split_barrier<x::split_barrier_action::signal>();
    x::split_barrier<x::split_barrier_action::wait>();
  });

  KERNEL(Tails) {
    simd<half, 16 * 24> tile;
    auto rows = tile.bit_cast_view<half, 24, 16>();
#pragma unroll
    for (int r = 0; r < 24; ++r)
      if (r < n)
        rows.row(r) = block_load<half, 16>(h + r * 64);
    tile *= half(2);
    barrier();
#pragma unroll
    for (int r = 0; r < 24; ++r)
      if (r < n)
        block_store<half, 16>(h + r * 64, rows.row(r));
    simd<float, 8> side;
    bool first = it.get_local_id(0) == 0, last = it.get_local_id(0) == 3;
    if (first || last)
      side.copy_from(f + it.get_global_id(0) * 8);
    barrier();
    if (first)
      side.copy_to(f + 64);
    if (last)
      side.copy_to(f + 72);
    simd<int8_t, 256> a((int8_t *)u);
    simd<int8_t, 512> c((int8_t *)f);
    xmx::dpas<8, 8, int>(c, a).copy_to((int *)u);
    simd<bf16, 64> left(b);
    simd<bf16, 256> right(b + n);
    xmx::dpas<8, 4, float>(right, left).copy_to(f);
    simd<x::tfloat32, 16> ta = simd<float, 16>(f);
    simd<x::tfloat32, 128> tb = simd<float, 128>(f + n);
    xmx::dpas<8, 2, float>(tb, ta).copy_to(f + 256);
  });
}
