#include "runtime/attach/search/loaded_image.h"

#include <string.h>
#include <windows.h>

#include "runtime/attach/search/target_memory.h"

enum {
  MAX_SECTIONS = 96,
  MAX_NAME_SIZE = 64,
};

/* The names are sorted. Beside each, `index` has the number of its entry in `symbols`. */
static void read_exports(struct loaded_image *image, IMAGE_DATA_DIRECTORY directory) {
  IMAGE_EXPORT_DIRECTORY exports;
  if (directory.Size != 0 &&
      target_memory_read(&exports, image->start + directory.VirtualAddress, sizeof(exports))) {
    image->symbols = image->start + exports.AddressOfFunctions;
    image->names = image->start + exports.AddressOfNames;
    image->index = image->start + exports.AddressOfNameOrdinals;
    image->name_count = exports.NumberOfNames;
  }
}

static void add_section(struct loaded_image *image, const IMAGE_SECTION_HEADER *section) {
  struct code_range range = {image->start + section->VirtualAddress, section->Misc.VirtualSize};
  if ((section->Characteristics & IMAGE_SCN_MEM_EXECUTE) != 0) {
    image->code.start = image->code.size == 0 ? range.start : image->code.start;
    image->code.size = range.start + range.size - image->code.start;
  }
  if ((section->Characteristics & IMAGE_SCN_MEM_WRITE) != 0 &&
      image->data_count < LOADED_IMAGE_MAX_DATA_RANGES) {
    image->data[image->data_count++] = range;
  }
}

bool loaded_image_open(struct loaded_image *image, uintptr_t start) {
  IMAGE_DOS_HEADER stub;
  IMAGE_NT_HEADERS64 headers;
  IMAGE_SECTION_HEADER sections[MAX_SECTIONS];
  *image = (struct loaded_image){.start = start, .bias = start};
  if (!target_memory_read(&stub, start, sizeof(stub)) || stub.e_magic != IMAGE_DOS_SIGNATURE) {
    return false;
  }
  uintptr_t address = start + (DWORD)stub.e_lfanew;
  if (!target_memory_read(&headers, address, sizeof(headers)) ||
      headers.Signature != IMAGE_NT_SIGNATURE) {
    return false;
  }
  image->is_32_bit = headers.OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC;
  size_t count = headers.FileHeader.NumberOfSections;
  address += offsetof(IMAGE_NT_HEADERS64, OptionalHeader) + headers.FileHeader.SizeOfOptionalHeader;
  if (image->is_32_bit || count > MAX_SECTIONS ||
      !target_memory_read(sections, address, count * sizeof(*sections))) {
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    add_section(image, &sections[i]);
  }
  read_exports(image, headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT]);
  return true;
}

/* The address that an entry of a table of offsets stands for, or 0. */
static uintptr_t read_address(const struct loaded_image *image, uintptr_t table, size_t number) {
  DWORD offset = 0;
  bool is_read = target_memory_read(&offset, table + number * sizeof(offset), sizeof(offset));
  return is_read ? image->start + offset : 0;
}

static uintptr_t address_of(const struct loaded_image *image, size_t name_number) {
  WORD number = 0;
  if (!target_memory_read(&number, image->index + name_number * sizeof(number), sizeof(number))) {
    return 0;
  }
  /* What python3.dll forwards to another library has the address of a text beside the names. */
  uintptr_t address = read_address(image, image->symbols, number);
  uintptr_t last_name = read_address(image, image->names, image->name_count - 1);
  return address >= image->names && address <= last_name + MAX_NAME_SIZE ? 0 : address;
}

uintptr_t loaded_image_symbol(const struct loaded_image *image, const char *name) {
  char text[MAX_NAME_SIZE];
  size_t size = strlen(name) + 1;
  size_t low = 0;
  size_t high = size <= sizeof(text) ? image->name_count : 0;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (!target_memory_read(text, read_address(image, image->names, middle), size)) {
      return 0;
    }
    int order = memcmp(text, name, size);
    if (order == 0) {
      return address_of(image, middle);
    }
    low = order < 0 ? middle + 1 : low;
    high = order < 0 ? high : middle;
  }
  return 0;
}
