#include "core/base/cpu.h"

#include <sched.h>

bool cpu_use_avx2;

#ifdef HAVE_AVX2_KERNELS
__attribute__((constructor)) static void
detect_avx2(void)
{
	__builtin_cpu_init();
	cpu_use_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#endif

int
cpu_count(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}
