// One small kernel for each feature that the other samples lack.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/sycl.hpp>
using namespace sycl::ext::intel::esimd;
namespace xe = sycl::ext::intel::experimental::esimd;
using bf16 = sycl::ext::oneapi::bfloat16;
using item = sycl::nd_item<1>;

ESIMD_PRIVATE ESIMD_REGISTER(192) simd<int, 16> in_registers;
ESIMD_PRIVATE simd<int, 8> in_private;
static constexpr int table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
struct Shape { int rows; float scale; short steps[3]; float *out; };

__attribute__((noinline)) void bump(simd<int, 16> &v, int by) { v += by; }
__attribute__((noinline)) simd<float, 8> twice(simd<float, 8> v) { return v * 2; }
__attribute__((noinline)) simd<int, 1> one_lane(simd<int, 1> v) { return v * v; }

void features(sycl::queue &q, int *p, float *f, bf16 *b, double *d, sycl::half *h, int n, Shape shape) {
  sycl::nd_range<1> range(8, 4);
  q.parallel_for<class Print>(range, [=](item it) SYCL_ESIMD_KERNEL {
    static const __attribute__((opencl_constant)) char format[] = "%d %f\n";
    sycl::ext::oneapi::experimental::printf(format, p[it.get_global_id(0)], f[0]);
  });
  q.parallel_for<class Asm>(range, [=](item it) SYCL_ESIMD_KERNEL {
    simd<float, 16> x(f), y;
#ifdef __SYCL_DEVICE_ONLY__
    __asm__("add (M1, 16) %0 %1 %1" : "=r"(y.data_ref()) : "r"(x.data()));
    __asm__ volatile("fence_sw");
#endif
    y.copy_to(f + 16);
  });
  q.parallel_for<class RawSend>(range, [=](item it) SYCL_ESIMD_KERNEL {
    simd<uint32_t, 16> header;
    header.bit_cast_view<uint64_t>()[0] = (uint64_t)f;
    header.select<3, 1>(2) = n;
    header[5] = 0; header[6] = it.get_group(0); header[7] = 0x70f;
    simd<float, 128> tile;
    tile = raw_send<1, 0xF, 1, 8>(tile, header, 0, 0x2800403);
    raw_sends<1, 0xF, 1, 8>(header, simd<float, 128>(tile + 1), 0, 0x2000407);
  });
  q.parallel_for<class Bfloat>(range, [=](item it) SYCL_ESIMD_KERNEL {
    simd<bf16, 32> x(b);
    simd<float, 32> wide = x;
    x = wide * 3.0f + float(b[40]);
    x.copy_to(b);
    b[41] = f[0];
  });
  q.parallel_for<class Atomics>(range, [=](item it) SYCL_ESIMD_KERNEL {
    slm_init<256>();
    simd<uint32_t, 16> at(0, 4);
    simd<int, 16> old = atomic_update<atomic_op::add, int, 16>(p, at, simd<int, 16>(n));
    old += slm_atomic_update<atomic_op::cmpxchg, int, 16>(at, old, simd<int, 16>(1));
    atomic_update<atomic_op::fadd, float, 1>(f, simd<uint32_t, 1>(0), simd<float, 1>(1));
    old.copy_to(p + 16);
  });
  q.parallel_for<class NamedBarrier>(range, [=](item it) SYCL_ESIMD_KERNEL {
    named_barrier_init<2>();
    slm_init<1024>();
    slm_block_store(it.get_local_id(0) * 64, simd<int, 16>(p));
    fence<memory_kind::local, fence_flush_op::none, fence_scope::group>();
#ifdef __SYCL_DEVICE_ONLY__
    __esimd_nbarrier(1, 1, 4); // named_barrier_signal, as IGC 1.0.12504 knows it
#endif
    named_barrier_wait(1);
    sycl::group_barrier(it.get_group());
    slm_block_load<int, 16>(0).copy_to(p + 16);
  });
  q.parallel_for<class Privates>(range, [=](item it) SYCL_ESIMD_KERNEL {
    int counts[40] = {}, seeds[12] = {9, 8, 7, 6, 5, 4, 3, 2, 1, 7, 7, 2};
    for (int i = 0; i < n; ++i) { counts[p[i] % 40] += table[i & 7]; seeds[i % 12]++; }
    in_registers = counts[n % 40] + seeds[p[1] % 12];
    in_registers.select<8, 2>(0) += in_private;
    in_registers.copy_to(p);
  });
  q.parallel_for<class Calls>(range, [=](item it) SYCL_ESIMD_KERNEL {
    simd<int, 16> v(p);
#pragma unroll 2
    for (int i = 0; i < shape.rows; ++i) {
      switch (p[i + 32]) {
      case 0: bump(v, shape.steps[i % 3]); break;
      case 1: v[0] = one_lane(v[1])[0]; continue;
      case 7: return;
      default: v = max(v, n);
      }
      twice(simd<float, 8>(f) * shape.scale).copy_to(shape.out);
    }
    v.copy_to(p);
  });
  q.parallel_for<class Math>(sycl::range<2>(8, 8), [=](sycl::id<2> id) SYCL_ESIMD_KERNEL {
    simd<float, 16> x(f + id[0] * 16 + id[1] * 128);
    simd<sycl::half, 16> y(h);
    simd<double, 8> z(d);
    x = sqrt(x) + rsqrt(x) + pow(x, x) + inv(x) + log2(abs(x)) + floor<float>(x) + sqrt_ieee(x);
    simd_mask<16> odd = (x > 1) && !(y < 2);
    x.merge(hmax<float>(x) + reduce<float>(x, std::plus<>()), odd);
    x.copy_to(f); (y * y).copy_to(h); (z / 3).copy_to(d);
    p[0] = pack_mask(odd) + std::min(n, p[1]) + std::abs(p[2]) + __builtin_popcount(p[3]) + ((unsigned)n << 3 | (unsigned)n >> 29);
    p[4] = __builtin_clz(p[6]) + (unsigned(p[7]) > unsigned(n) ? p[7] - n : 0);
  });
}

void accessors(sycl::queue &q, sycl::buffer<int> &buffer) {
  q.submit([&](sycl::handler &group) {
    sycl::accessor data(buffer, group);
    sycl::local_accessor<int> shared(64, group);
    group.parallel_for<class Accessors>(sycl::nd_range<1>(8, 4), [=](item it) SYCL_ESIMD_KERNEL {
      simd<int, 16> v(data, it.get_global_id(0) * 64);
      v.copy_to(shared, it.get_local_id(0) * 64);
      barrier();
      simd<int, 16>(shared, 0).copy_to(data, it.get_global_id(0) * 64);
    });
  });
}
