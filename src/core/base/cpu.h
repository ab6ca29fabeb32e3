/*
 * cpu.h - the cores, and the choice between AVX2 kernels and their portable twins.
 */
#pragma once

#include <stdbool.h>

#if defined(__x86_64__)
#define HAVE_AVX2_KERNELS 1
#define AVX2_KERNEL __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt")))
#endif

/* Set when the program loads. Tests clear it to run the portable kernels. */
extern bool cpu_use_avx2;

/* Those that this process may run on. */
int cpu_count(void);
