// What a SYCL program asks of its GPU. `features NAME...` runs those cases, and prints their results.
#include <sycl/builtins_esimd.hpp>
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

#include <cassert>
#include <complex>
#include <cstdio>
#include <map>
#include <numeric>
#include <thread>

using namespace sycl;
namespace esimd = sycl::ext::intel::esimd;
namespace oneapi = sycl::ext::oneapi::experimental;
using esimd::simd;

template <class Numbers> void show(const Numbers &numbers, int count) {
  for (int i = 0; i < count; i++) printf(i ? " %g" : "%g", double(numbers[i]));
  printf("\n");
}

int *counting(queue &q, int count) {
  int *data = malloc_shared<int>(count, q);
  std::iota(data, data + count, 0);
  return data;
}

void add(queue &q, const int *from, int *to, int amount, int threads = 1) {
  q.parallel_for<class Add>(threads, [=](id<1> i) SYCL_ESIMD_KERNEL {
     (simd<int, 4>(from + 4 * i) + amount).copy_to(to + 4 * i);
   }).wait();
}

void usm_kinds(queue &q) {
  int *shared = counting(q, 12), *device = malloc_device<int>(8, q), *host = malloc_host<int>(8, q);
  add(q, shared + 4, device, 10, 2);
  add(q, device, host, 100, 2);
  show(host, 8);
  printf("%d %d %d\n", get_pointer_type(host, q.get_context()) == usm::alloc::host,
         get_pointer_type(device + 3, q.get_context()) == usm::alloc::device,
         get_pointer_type(&q, q.get_context()) == usm::alloc::unknown);
  for (int *memory : {shared, device, host}) free(memory, q);
}

void copies(queue &q) {
  int *device = malloc_device<int>(8, q), given[2] = {5, 6}, got[8];
  q.fill(device, 7, 8).wait();
  q.memset(device + 1, 0, 8).wait();
  q.copy(given, device + 4, 2).wait();
  q.memcpy(device + 7, device + 4, 4).wait();
  q.copy(device, got, 8).wait();
  show(got, 8);
}

// The kernel finds its data through a pointer in a buffer, and that through one in a struct.
void pointers(queue &q) {
  struct Table { int **rows; short scale; } table{malloc_shared<int *>(2, q), 3};
  int *data = counting(q, 8);
  table.rows[0] = data + 4, table.rows[1] = data;
  q.single_task<class Pointers>([=]() SYCL_ESIMD_KERNEL {
     (simd<int, 4>(table.rows[0]) * table.scale).copy_to(table.rows[1]);
   }).wait();
  show(data, 8);
}

void buffers(queue &q) {
  std::vector<int> data(64);
  std::iota(data.begin(), data.end(), 0);
  {
    buffer<int> whole(data), part(whole, 32, 8);
    q.submit([&](handler &h) {
      accessor a(part, h);
      h.single_task<class Buffers>([=]() SYCL_ESIMD_KERNEL { (-simd<int, 4>(a, 16)).copy_to(a, 0); });
    });
    q.submit([&](handler &h) { h.fill(accessor(whole, h, 2, 30), 9); });
  }
  show(&data[29], 8);
}

void boxes(queue &q) {
  int grid[4][4] = {}, corner[4] = {1, 2, 3, 4};
  {
    buffer<int, 2> b(&grid[0][0], {4, 4});
    q.submit([&](handler &h) { h.copy(corner, accessor(b, h, range(2, 2), id(1, 2))); });
  }
  show(&grid[0][0], 16);
}

void local_memory(queue &q) {
  int *data = counting(q, 8);
  q.submit([&](handler &h) {
     local_accessor<int> tile(4, h);
     h.parallel_for<class Reverse>(nd_range<1>(8, 4), [=](nd_item<1> i) {
       tile[i.get_local_id(0)] = data[i.get_global_id(0)];
       group_barrier(i.get_group());
       data[i.get_global_id(0)] = tile[3 - i.get_local_id(0)];
     });
   }).wait();
  show(data, 8);
}

void collectives(queue &q) {
  int *data = counting(q, 48);
  q.parallel_for<class Collectives>(nd_range<2>({2, 4}, {2, 2}), [=](nd_item<2> i) {
     auto g = i.get_group();
     int at = g.get_group_linear_id() * 4 + i.get_local_linear_id(), x = data[at];
     data[at] = reduce_over_group(g, x, plus<>());
     data[8 + at] = exclusive_scan_over_group(g, x, plus<>());
     data[16 + at] = inclusive_scan_over_group(g, 2.f - x, minimum<>());
     data[24 + at] = group_broadcast(g, x, id(1, 0));
     data[32 + at] = any_of_group(g, x == 5) + 2 * all_of_group(g, x < 6);
     data[40 + at] = exclusive_scan_over_group(g, unsigned(x + 1), multiplies<>());
   }).wait();
  for (int row = 0; row < 6; row++) show(data + 8 * row, 8);
}

void group_copies(queue &q) {
  int *data = counting(q, 12);
  q.submit([&](handler &h) {
     local_accessor<int> tile(6, h);
     h.parallel_for<class GroupCopies>(nd_range<1>(4, 4), [=](nd_item<1> i) {
       auto far = address_space_cast<access::address_space::global_space, access::decorated::yes>(data);
       auto near = tile.get_multi_ptr<access::decorated::yes>();
       i.wait_for(i.async_work_group_copy(near, far, 6, 2));
       i.wait_for(i.async_work_group_copy(far, near, 6));
     });
   }).wait();
  show(data, 8);
}

void reductions(queue &q) {
  int *sum = counting(q, 1);
  q.parallel_for<class Sum>(nd_range<1>(16, 8), reduction(sum, plus<>()),
                            [=](nd_item<1> i, auto &total) { total += i.get_global_id(0); })
      .wait();
  show(sum, 1);
}

void images(queue &q) {
  unsigned char pixels[4][16];
  std::iota(&pixels[0][0], &pixels[0][0] + 64, 0);
  {
    image<2> picture(pixels, image_channel_order::rgba, image_channel_type::unsigned_int8, {4, 4});
    q.submit([&](handler &h) {
      auto in = picture.get_access<uint4, access::mode::read>(h);
      auto out = picture.get_access<uint4, access::mode::write>(h);
      h.single_task<class Images>([=]() SYCL_ESIMD_KERNEL {
        auto block = esimd::media_block_load<unsigned char, 2, 4>(in, 8, 2);
        esimd::media_block_store<unsigned char, 2, 4>(out, 0, 0, block);
      });
    });
  }
  show(pixels[0], 6), show(pixels[1], 6);
}

struct Line { float slope; int start; bool is_on; };
constexpr specialization_id<Line> line(Line{1, 0, false});
constexpr specialization_id<long> untouched(1L << 33);

void constants(queue &q) {
  int *data = counting(q, 2);
  for (int start : {10, 20}) {
    q.submit([&](handler &h) {
       h.set_specialization_constant<line>({2.5f, start, true});
       h.single_task<class Constants>([=](kernel_handler k) {
         Line l = k.get_specialization_constant<line>();
         data[0] = l.is_on ? l.slope * 2 + l.start : -1;
         data[1] = k.get_specialization_constant<untouched>() >> 30;
       });
     }).wait();
    show(data, 2);
  }
}

// These functions are in the compiler's device libraries.
void libraries(queue &q) {
  int *data = counting(q, 8);
  q.single_task<class Libraries>([=] {
     data[0] = (std::complex<float>(data[1], data[2]) * std::complex<float>(data[3], data[4])).real();
     data[1] = std::floor(std::exp(float(data[3])));
     data[2] = float(sycl::ext::oneapi::bfloat16(data[1] * 12.85f));
   }).wait();
  show(data, 3);
}

void lanewise_math(queue &q) {
  int *data = counting(q, 8);
  q.single_task<class Math>([=]() SYCL_ESIMD_KERNEL {
     simd<int, 8>(sycl::exp(simd<float, 8>(simd<int, 8>(data)))).copy_to(data);
   }).wait();
  show(data, 8);
}

void printing(queue &q) {
  printf("before\n");
  q.single_task<class Print>([]() SYCL_ESIMD_KERNEL { oneapi::printf("%d %s %.1f\n", -3, "and", 2.5f); }).wait();
  q.submit([&](handler &h) {
     stream out(256, 64, h);
     h.single_task<class Stream>([=] { out << "stream " << 42 << endl; });
   }).wait();
}

void events(queue &plain) {
  queue q(plain.get_device(), property::queue::enable_profiling());
  int *data = counting(q, 1);
  event first = q.submit([&](handler &h) { h.host_task([=] { *data = 20; }); });
  event second = q.single_task<class Events>(first, [=] { *data += 1; });
  second.wait();
  auto start = second.get_profiling_info<info::event_profiling::command_start>();
  auto end = second.get_profiling_info<info::event_profiling::command_end>();
  printf("%d %d\n", *data, start < end);
}

void threads(queue &q) {
  int *data = counting(q, 16);
  std::vector<std::thread> all;
  for (int t = 0; t < 4; t++) all.emplace_back([&, t] { add(q, data + 4 * t, data + 4 * t, 100 * t); });
  for (auto &thread : all) thread.join();
  show(data, 16);
}

oneapi::device_global<int[2]> counter;

void variables(queue &q) {
  int given[2] = {5, 0}, got[2];
  q.copy(given, counter).wait();
  for (int i = 0; i < 3; i++) q.single_task<class Variables>([] { counter[1] += counter[0]; }).wait();
  q.copy(counter, got).wait();
  show(got, 2);
}

void describe(queue &q) {
  device d = q.get_device();
  printf("devices=%zu pvc=%d fp64=%d slm=%zu\n", device::get_devices().size(),
         d.ext_oneapi_architecture_is(oneapi::architecture::intel_gpu_pvc), d.has(aspect::fp64),
         d.get_info<info::device::local_mem_size>());
}

// The rest go wrong.

void assertion(queue &q) {
  int *data = counting(q, 4);
  q.parallel_for<class Assertion>(4, [=](id<1> i) { assert(data[i] != 2); }).wait();
}

void overrun(queue &q) {
  int *data = counting(q, 6);
  for (int i = 0; i < 3; i++) add(q, data, data, 1, 2);
}

void lifetimes(queue &q) {
  int *half = malloc_device<int>(8, q), *sums = malloc_device<int>(8, q), got[8];
  q.memset(half, 0, 4 * sizeof(int)).wait();
  add(q, half, sums, 1, 2);
  q.memcpy(got, sums, 4 * sizeof(int)).wait();
  show(got, 4), fflush(stdout);
  fprintf(stderr, "so far, so good\n");
  q.memcpy(got, sums, sizeof got).wait();
  free(half, q);
  add(q, half, sums, 1, 2);
}

void wild(queue &q) { add(q, (int *)0x10000000, counting(q, 4), 1); }

void forever(queue &q) {
  volatile int *data = counting(q, 1);
  printf("launching\n"), fflush(stdout);
  q.single_task<class Forever>([=] { while (!*data) {} }).wait();
}

void sub_groups(queue &q) {
  int *data = counting(q, 32);
  q.parallel_for<class Lanes>(nd_range<1>(32, 32), [=](nd_item<1> i) {
     data[i.get_global_id(0)] = reduce_over_group(i.get_sub_group(), 1, plus<>());
   }).wait();
}

void wide_group(queue &q) {
  q.parallel_for<class Wide>(nd_range<1>(128, 128), [](nd_item<1>) SYCL_ESIMD_KERNEL {}).wait();
}

void crash(queue &q) { *(volatile int *)malloc_device<int>(1, q) = 1; }

int main(int, char **names) {
#define CASE(name) {#name, name}
  std::map<std::string, void (*)(queue &)> cases{
      CASE(usm_kinds), CASE(copies), CASE(pointers), CASE(buffers), CASE(boxes), CASE(local_memory),
      CASE(collectives), CASE(group_copies), CASE(reductions), CASE(images), CASE(constants),
      CASE(libraries), CASE(printing), CASE(events), CASE(threads), CASE(variables), CASE(describe),
      CASE(assertion), CASE(overrun), CASE(forever), CASE(sub_groups), CASE(wide_group),
      CASE(wild), CASE(lifetimes), CASE(lanewise_math), CASE(crash)};
  queue q;
  while (*++names) {
    printf("# %s\n", *names);
    try {
      cases.at(*names)(q);
    } catch (exception &) {
      printf("exception\n");
    }
    fflush(stdout);
  }
}
