/* The bcryptprimitives.dll that Wine 8 lacks, and without which uv does not start. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) {
  return RtlGenRandom(data, (ULONG)size);
}
