/* The OpenCL driver that a program loads under `genxpy exec`.
 *
 * It knows nothing of OpenCL, and so needs none of its headers. Every call goes, as the number of
 * its slot in the dispatch table and its raw arguments, to a Python process: the device. Until the
 * call returns, the device gives orders, such as "read these bytes for me". See client.py.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef uint64_t word;
enum { RETURN, READ, READ_TEXT, WRITE, MAP, PRINT, CALL_BACK, ABORT, EXIT };
enum { ARGUMENTS = 14, GET_EXTENSION_FUNCTION = 65, OUT_OF_RESOURCES = -5 };
struct order { word kind, a, b, c, d; };

static const pthread_mutex_t unlocked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int device = -1, memory = -1, forked;
static void *const dispatch[0xc0];

static void fail(const char *reason) {
  fprintf(stderr, "genxpy: error: %s\n", reason);
  _exit(1);
}

static void transfer(int outwards, const void *data, size_t size) {
  for (char *at = (char *)data; size;) {
    ssize_t done = outwards ? send(device, at, size, MSG_NOSIGNAL) : recv(device, at, size, 0);
    if (done > 0) at += done, size -= done;
    else if (done < 0 && errno == EFAULT) fail("a copy was given an address with no memory behind it");
    else if (!done || errno != EINTR) fail("the device has gone");
  }
}

static void put(const void *data, size_t size) { transfer(1, data, size); }
static void get(void *data, size_t size) { transfer(0, data, size); }
static void put_word(word value) { put(&value, sizeof value); }

/* A child must not talk into its parent's connection. */
static void after_fork(void) {
  close(device);
  close(memory);
  device = memory = -1, forked = 1, lock = unlocked;
}

/* The socket has an abstract name, so it is no file. The answer is the file of the GPU's memory. */
static void connect_to_device(void) {
  const char *name = getenv("GENXPY_DEVICE");
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strncpy(address.sun_path + 1, name ? name : "", sizeof address.sun_path - 2);
  socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1);
  device = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  while (connect(device, (struct sockaddr *)&address, length))
    if (errno != EINTR) fail("there is no device; run this program under `genxpy exec`");
  if (!forked) pthread_atfork(NULL, NULL, after_fork);
  put_word((word)dispatch);
  put_word(forked);

  char byte;
  union { struct cmsghdr header; char bytes[CMSG_SPACE(sizeof memory)]; } rights;
  struct iovec data = {&byte, 1};
  struct msghdr message = {
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof rights};
  ssize_t got;
  while ((got = recvmsg(device, &message, MSG_CMSG_CLOEXEC)) < 0 && errno == EINTR) {}
  if (got != 1 || !CMSG_FIRSTHDR(&message)) fail("the device has gone");
  memcpy(&memory, CMSG_DATA(&rights.header), sizeof memory);
}

/* Maps `size` bytes near `address`. Host code may touch only the first `open` of them. */
static word map(word address, word size, word open) {
  void *at = mmap((void *)address, size, PROT_NONE, MAP_SHARED | MAP_NORESERVE, memory, 0);
  if (at == MAP_FAILED) return 0;
  mprotect(at, open, PROT_READ | PROT_WRITE);
  madvise(at, size, MADV_DONTDUMP);
  return (word)at;
}

static void print(FILE *stream, size_t size) {
  char text[4096];
  for (size_t part; size; size -= part) {
    get(text, part = size < sizeof text ? size : sizeof text);
    fwrite(text, 1, part, stream);
  }
  fflush(stream);
}

static word forward(word slot, const word *arguments) {
  /* It fails if a signal handler calls in while its own thread is here. */
  if (pthread_mutex_lock(&lock)) return OUT_OF_RESOURCES;
  if (device < 0) connect_to_device();
  word request[1 + ARGUMENTS] = {slot};
  memcpy(request + 1, arguments, ARGUMENTS * sizeof(word));
  put(request, sizeof request);

  struct order order, callback = {0};
  while (get(&order, sizeof order), order.kind != RETURN) {
    char *at = (char *)order.a;
    switch (order.kind) {
    case READ: put(at, order.b); break;
    case READ_TEXT: put_word(strlen(at)), put(at, strlen(at)); break;
    case WRITE: get(at, order.b); break;
    case MAP: put_word(map(order.a, order.b, order.c)); break;
    case PRINT: print(order.a == 1 ? stdout : stderr, order.b); break;
    case CALL_BACK: callback = order; break;
    case ABORT: abort();
    case EXIT: fflush(stdout), _exit(order.a);
    }
  }
  pthread_mutex_unlock(&lock);
  if (callback.a) ((void (*)(word, word, word))callback.a)(callback.b, callback.c, callback.d);
  return order.a;
}

/* One function for each slot. OpenCL passes only integers and pointers, and the device ignores
 * the words that a call does not have. */
#define DEFINE(slot)                                                                               \
  static word call_##slot(word a, word b, word c, word d, word e, word f, word g, word h, word i,  \
                          word j, word k, word l, word m, word n) {                                \
    return forward(slot, (word[ARGUMENTS]){a, b, c, d, e, f, g, h, i, j, k, l, m, n});             \
  }
#define NAME(slot) call_##slot,
#define SIXTEEN(F, x)                                                                              \
  F(x##0) F(x##1) F(x##2) F(x##3) F(x##4) F(x##5) F(x##6) F(x##7)                                  \
  F(x##8) F(x##9) F(x##a) F(x##b) F(x##c) F(x##d) F(x##e) F(x##f)
#define SLOTS(F)                                                                                   \
  SIXTEEN(F, 0x0) SIXTEEN(F, 0x1) SIXTEEN(F, 0x2) SIXTEEN(F, 0x3) SIXTEEN(F, 0x4) SIXTEEN(F, 0x5)  \
  SIXTEEN(F, 0x6) SIXTEEN(F, 0x7) SIXTEEN(F, 0x8) SIXTEEN(F, 0x9) SIXTEEN(F, 0xa) SIXTEEN(F, 0xb)

SLOTS(DEFINE)
static void *const dispatch[0xc0] = {SLOTS(NAME)};

void *clGetExtensionFunctionAddress(const char *name) {
  return (void *)forward(GET_EXTENSION_FUNCTION, (word[ARGUMENTS]){(word)name});
}
