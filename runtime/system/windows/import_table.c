#include "runtime/system/windows/import_table.h"

#include <stddef.h>
#include <string.h>

static import_function **find_among(char *base, const IMAGE_IMPORT_DESCRIPTOR *source,
                                    const char *name) {
  const IMAGE_THUNK_DATA *names = (const void *)(base + source->OriginalFirstThunk);
  import_function **slots = (void *)(base + source->FirstThunk);
  for (size_t i = 0; source->OriginalFirstThunk != 0 && names[i].u1.AddressOfData != 0; i++) {
    if (!IMAGE_SNAP_BY_ORDINAL(names[i].u1.Ordinal) &&
        strcmp(base + names[i].u1.AddressOfData + offsetof(IMAGE_IMPORT_BY_NAME, Name), name) ==
            0) {
      return &slots[i];
    }
  }
  return NULL;
}

static import_function **find_slot(HMODULE library, const char *name) {
  char *base = (char *)library;
  const IMAGE_NT_HEADERS *headers = (const void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
  DWORD start = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  import_function **slot = NULL;
  for (const IMAGE_IMPORT_DESCRIPTOR *source = (const void *)(base + start);
       start != 0 && source->Name != 0 && slot == NULL; source++) {
    slot = find_among(base, source, name);
  }
  return slot;
}

import_function *import_table_replace(HMODULE library, const char *name,
                                      import_function *replacement) {
  import_function **slot = library != NULL ? find_slot(library, name) : NULL;
  DWORD protection;
  if (slot == NULL || !VirtualProtect((void *)slot, sizeof(*slot), PAGE_READWRITE, &protection)) {
    return NULL;
  }
  import_function *original = *slot;
  *slot = replacement;
  (void)VirtualProtect((void *)slot, sizeof(*slot), protection, &protection);
  return original;
}
