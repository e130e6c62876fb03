// The N-API face of the routines. They work in the same heap as the WebAssembly build and take the same
// arguments, so nothing above this file knows which of the two runs.
#include <node_api.h>
#include <stdint.h>
#include <sys/mman.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// The build defines FOR_EACH_ROUTINE(apply, set) as apply(name, set, precision) for each routine, in the order of their
// numbers, and FIRST_NET_ROUTINE as the number at which those of the nets start, which the trees' follow.
typedef void Routine(uintptr_t heap, const void *job, int chunk, int thread);
#define DECLARE(name, set, precision) Routine name##_##set##_##precision;
#define LIST(name, set, precision) name##_##set##_##precision,
#define INSTRUCTION_SET(set)      \
  FOR_EACH_ROUTINE(DECLARE, set) \
  static Routine *const set##_routines[] = {FOR_EACH_ROUTINE(LIST, set)};

INSTRUCTION_SET(portable)
#ifdef __x86_64__
INSTRUCTION_SET(avx2)
INSTRUCTION_SET(avx512)
#endif

static Routine *const *routines = portable_routines;
static const char *instruction_set = "portable";

__attribute__((constructor)) static void choose_instruction_set(void) {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    routines = avx512_routines;
    instruction_set = "avx512";
  } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi")) {
    routines = avx2_routines;
    instruction_set = "avx2";
  }
#endif
}

// run(routine, job, chunk, thread), bound to one heap.
static napi_value run(napi_env env, napi_callback_info info) {
  size_t count = 4;
  napi_value values[4];
  uint32_t numbers[4];
  void *heap;
  napi_get_cb_info(env, info, &count, values, NULL, &heap);
  for (int i = 0; i < 4; i++) napi_get_value_uint32(env, values[i], numbers + i);
#ifdef __x86_64__
  // Vanishing gradients count as zeros: some processors take a hundred cycles over each denormal number.
  enum { DENORMALS_AS_ZEROS = 0x8040 };
  const int flushing = numbers[0] >= FIRST_NET_ROUTINE;
  const unsigned mode = flushing ? _mm_getcsr() : 0;
  if (flushing) _mm_setcsr(mode | DENORMALS_AS_ZEROS);
#endif
  routines[numbers[0]]((uintptr_t)heap, (char *)heap + numbers[1], numbers[2], numbers[3]);
#ifdef __x86_64__
  if (flushing) _mm_setcsr(mode);
#endif
  return NULL;
}

// bind(bytes, capacity) returns `run`. A shared memory never moves, so its address can be kept.
static napi_value bind(napi_env env, napi_callback_info info) {
  size_t count = 2;
  napi_value values[2], bound = NULL;
  void *heap;
  napi_get_cb_info(env, info, &count, values, NULL, NULL);
  if (napi_get_typedarray_info(env, values[0], NULL, NULL, &heap, NULL, NULL) != napi_ok) {
    napi_throw_type_error(env, NULL, "bind expects a typed array");
    return NULL;
  }
#ifdef MADV_HUGEPAGE
  // Filling a large cache is otherwise mostly page faults, which threads take in turn. A small heap keeps small pages.
  const int64_t small = 64 << 20;
  int64_t capacity = 0;
  napi_get_value_int64(env, values[1], &capacity);
  if (capacity > small) madvise((char *)heap + small, capacity - small, MADV_HUGEPAGE);
#endif
  napi_create_function(env, "run", NAPI_AUTO_LENGTH, run, heap, &bound);
  return bound;
}

NAPI_MODULE_INIT() {
  napi_value value;
  napi_create_function(env, "bind", NAPI_AUTO_LENGTH, bind, NULL, &value);
  napi_set_named_property(env, exports, "bind", value);
  napi_create_string_utf8(env, instruction_set, NAPI_AUTO_LENGTH, &value);
  napi_set_named_property(env, exports, "instructionSet", value);
  return exports;
}
