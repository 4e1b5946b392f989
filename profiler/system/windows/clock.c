#include "profiler/system/clock.h"

#include "profiler/system/windows/native_api.h"

#define UNIX_EPOCH_US UINT64_C(11644473600000000) /* Since 1601. */

uint64_t clock_monotonic_us(void) {
  LARGE_INTEGER count;
  LARGE_INTEGER rate;
  QueryPerformanceCounter(&count);
  QueryPerformanceFrequency(&rate);
  return (uint64_t)(count.QuadPart / rate.QuadPart * US_PER_S +
                    count.QuadPart % rate.QuadPart * US_PER_S / rate.QuadPart);
}

uint64_t clock_unix_us(void) {
  FILETIME now;
  GetSystemTimePreciseAsFileTime(&now);
  return filetime_units(now) / FILETIME_UNITS_PER_US - UNIX_EPOCH_US;
}

uint64_t clock_process_cpu_us(void) {
  return native_process_times(GetCurrentProcess()).cpu / FILETIME_UNITS_PER_US;
}

uint64_t clock_thread_cpu_us(void) {
  return native_thread_times(GetCurrentThread()).cpu / FILETIME_UNITS_PER_US;
}

/* Windows keeps no such total. */
uint64_t clock_children_cpu_us(void) {
  return 0;
}

void clock_sleep_us(uint64_t duration_us) {
  Sleep((DWORD)((duration_us + US_PER_MS - 1) / US_PER_MS));
}
