// Attention in the style of a tile library: raw sends for 2D blocks, tiles filled row by row, named
// barriers. It is only compiled and audited, so its message descriptors have never been run.
// barriers.
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/ext/intel/experimental/grf_size_properties.hpp>
#include <sycl/sycl.hpp>
using namespace sycl::ext::intel::esimd;
namespace ex = sycl::ext::intel::experimental::esimd;
using half = sycl::half;
#define INL inline __attribute__((always_inline))
struct Surface {
  uint64_t base;
  uint32_t w, h, pitch;
  int x, y;
};
template <int NB> struct Payload {
  simd<uint32_t, 16 * NB> all;
  INL void init(Surface s, int bw, int bh, int across) {
    simd<uint32_t, 16> d;
    d.template bit_cast_view<uint64_t>()[0] = s.base;
    d[2] = s.w * 2 - 1;
    d[3] = s.h - 1;
    d[4] = s.pitch * 2 - 1;
    d[7] = (bw - 1) | ((bh - 1) << 8);
    auto rows = all.template bit_cast_view<uint32_t, NB, 16>();
#pragma unroll
    for (int i = 0; i < NB; i++) {
      d[5] = s.x + i % across * bw;
      d[6] = s.y + i / across * bh;
      rows.row(i) = d;
    }
  }
  INL void advance(int dx) {
    auto rows = all.template bit_cast_view<uint32_t, NB, 16>();
#pragma unroll
    for (int i = 0; i < NB; i++) {
      auto r = rows.row(i);
      r.template bit_cast_view<int32_t>()[5] += dx;
    }
  }
};
template <class T, int N, int NB> INL void load(simd<T, N> &t, Payload<NB> &p) {
  constexpr int B = N / NB;
#pragma unroll
  for (int i = 0; i < NB; i++) {
    simd<uint32_t, B * sizeof(T) / 4> got;
    simd<uint32_t, 16> d = p.all.template select<16, 1>(i * 16);
    got = raw_send<1, 0xF, 1, B * sizeof(T) / 64>(got, d, 0, 0x2800203);
    t.template select<B, 1>(i * B) = got.template bit_cast_view<T>();
  }
}
template <class T, int N, int NB> INL void store(simd<T, N> &t, Payload<NB> &p) {
  constexpr int B = N / NB;
#pragma unroll
  for (int i = 0; i < NB; i++) {
    simd<uint32_t, 16> d = p.all.template select<16, 1>(i * 16);
    simd<T, B> v = t.template select<B, 1>(i * B);
    raw_sends<1, 0xF, 1, B * sizeof(T) / 64>(d, v, 0, 0x2000207);
  }
}
template <int NC, int NA, int NBB>
INL void mma(simd<float, NC> &c, simd<half, NA> &a, simd<half, NBB> &b) {
#pragma unroll
  for (int j = 0; j < NBB / 256; j++)
#pragma unroll
    for (int i = 0; i < NA / 128; i++) {
      auto acc = c.template select<128, 1>((j * (NA / 128) + i) * 128);
      acc = xmx::dpas<8, 8, float>(simd<float, 128>(acc),
                                   simd<half, 256>(b.template select<256, 1>(j * 256)),
                                   simd<half, 128>(a.template select<128, 1>(i * 128)));
    }
}
template <int R, int C> INL simd<float, R> row_max(simd<float, R * C> v) {
  if constexpr (C == 1)
    return v;
  else {
    auto m = v.template bit_cast_view<float, R, C>();
    simd<float, R * C / 2> l = m.template select<R, 1, C / 2, 1>(0, 0),
                           r = m.template select<R, 1, C / 2, 1>(0, C / 2);
    return row_max<R, C / 2>(max(l, r));
  }
}
template <int N> INL simd<float, N> spread(simd<float, 16> v) {
  simd<float, N> t;
  auto m = t.template bit_cast_view<float, N / 16, 16>();
#pragma unroll
  for (int b = 0; b < N / 256; b++)
#pragma unroll
    for (int r = 0; r < 16; r++)
      m.row(b * 16 + r) = float(v[r]);
  return t;
}
struct Attention {
  half *q, *k, *v, *o;
  uint32_t seq, dim;
  float scale;
  int causal;
  auto get(sycl::ext::oneapi::experimental::properties_tag) const {
    return sycl::ext::oneapi::experimental::properties{
        sycl::ext::intel::experimental::grf_size<256>};
  }
  void operator()(sycl::nd_item<3> it) const SYCL_ESIMD_KERNEL {
    slm_init<8 * 1024 + 512>();
    named_barrier_init<4>();
    uint32_t id = it.get_local_linear_id(), sx = id % 2, sy = id / 2;
    int row0 = it.get_group(1) * 64 + sy * 16;
    simd<float, 1024> out = 0;
    simd<float, 16> m = -1e30f, l = 0;
    for (uint32_t t = 0; t < seq; t += 64) {
      if (causal && t > it.get_group(1) * 64 + 64)
        break;
      simd<float, 512> s = 0;
      Payload<1> pq;
      Payload<2> pk;
      pq.init({(uint64_t)q, dim, seq, dim, 0, row0}, 16, 16, 1);
      pk.init({(uint64_t)k, dim, seq, dim, 0, int(t + sx * 32)}, 16, 16, 1);
      for (uint32_t d = 0; d < dim; d += 16) {
        simd<half, 256> a;
        simd<half, 512> b;
        load(a, pq);
        load(b, pk);
        pq.advance(16);
        pk.advance(16);
        ex::wait(simd<uint32_t, 16>(pq.all));
        mma(s, a, b);
      }
      s *= scale;
      if (t + 64 > seq) {
#pragma unroll
        for (int b = 0; b < 2; b++) {
          simd<uint32_t, 16> col(t + sx * 32 + b * 16, 1);
#pragma unroll
          for (int r = 0; r < 16; r++)
            s.select<16, 1>(b * 256 + r * 16).merge(-1e30f, col >= seq);
        }
      }
      simd<float, 16> mx = row_max<16, 16>(
          max(simd<float, 256>(s.select<256, 1>(0)), simd<float, 256>(s.select<256, 1>(256))));
      slm_block_store<float, 16>(8192 + id * 64, mx);
      fence<memory_kind::local, fence_flush_op::none, fence_scope::group>();
      {
        simd<uint32_t, 16> bar;
        bar[2] = sy | 2 << 16 | 2 << 24;
        raw_send<1, 3, 1>(bar, 0, 0x2000004);
      }
      named_barrier_wait(sy);
      simd<float, 32> both = slm_block_load<float, 32>(8192 + sy * 128);
      mx = max(max(simd<float, 16>(both.select<16, 1>(0)), simd<float, 16>(both.select<16, 1>(16))),
               m);
      simd<float, 16> fix = exp(m - mx);
      m = mx;
      s = exp(s - spread<512>(mx));
      out *= spread<1024>(fix);
      simd<float, 16> sum;
      for (int r = 0; r < 16; r++)
        sum[r] =
            reduce<float>(simd<float, 16>(s.select<16, 1>(r * 16) + s.select<16, 1>(256 + r * 16)),
                          std::plus<>());
      l = l * fix + sum;
      simd<half, 512> p = s;
#pragma unroll
      for (int i = 0; i < 4; i++)
        slm_block_store<half, 128>(id * 1024 + i * 256, p.select<128, 1>(i * 128));
      barrier();
      Payload<4> pv;
      pv.init({(uint64_t)v, dim, seq, dim, int(sx * 64), int(t)}, 16, 16, 4);
      for (int kk = 0; kk < 4; kk++) {
        simd<half, 256> a;
        simd<half, 1024> b;
#pragma unroll
        for (int i = 0; i < 2; i++)
          a.select<128, 1>(i * 128) = slm_block_load<half, 128>(sy * 2048 + kk * 512 + i * 256);
        load(b, pv);
        pv.advance(16);
        mma(out, a, b);
      }
    }
    simd<half, 1024> res = out / spread<1024>(l);
    Payload<8> po;
    po.init({(uint64_t)o, dim, seq, dim, int(sx * 64), row0}, 16, 8, 4);
    store(res, po);
  }
};
void go(sycl::queue &q, Attention a) { q.parallel_for(sycl::nd_range<3>({1, 8, 8}, {1, 1, 8}), a); }
