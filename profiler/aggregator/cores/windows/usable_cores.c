#include "profiler/aggregator/cores/usable_cores.h"

#include <limits.h>
#include <string.h>
#include <windows.h>

enum {
  MILLICORES_PER_CORE = 1000,
  WHOLE_MACHINE_RATE = 10000,
};

size_t usable_cores_mask(uint32_t pid, unsigned char mask[USABLE_CORES_MASK_SIZE_BYTES]) {
  HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
  if (process == NULL) {
    return 0;
  }
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  BOOL is_known = GetProcessAffinityMask(process, &own, &all);
  CloseHandle(process);
  if (!is_known) {
    return 0;
  }
  /* These masks cover one group of cores. A process that nobody has confined may use all groups. */
  size_t count =
      own == all ? GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) : sizeof(own) * CHAR_BIT;
  size_t size = 0;
  memset(mask, 0, USABLE_CORES_MASK_SIZE_BYTES);
  for (size_t core = 0; core < count && core / CHAR_BIT < USABLE_CORES_MASK_SIZE_BYTES; core++) {
    if (own == all || (own >> core & 1U) != 0) {
      mask[core / CHAR_BIT] |= (unsigned char)(1U << (core % CHAR_BIT));
      size = core / CHAR_BIT + 1;
    }
  }
  return size;
}

uint64_t usable_cores_quota_millicores(void) {
  JOBOBJECT_CPU_RATE_CONTROL_INFORMATION control = {0};
  DWORD hard_cap = JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
  if (!QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &control,
                                 sizeof(control), NULL) ||
      (control.ControlFlags & hard_cap) != hard_cap) {
    return 0;
  }
  return (uint64_t)control.CpuRate * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) *
         MILLICORES_PER_CORE / WHOLE_MACHINE_RATE;
}
