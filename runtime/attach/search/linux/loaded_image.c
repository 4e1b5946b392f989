/* The loader needs the dynamic symbols, so `strip` leaves them, and they are always mapped. */
#include "runtime/attach/search/loaded_image.h"

#include <elf.h>
#include <string.h>

#include "runtime/attach/search/target_memory.h"

enum {
  MAX_SEGMENTS = 64,
  MAX_DYNAMIC_ENTRIES = 512,
  MAX_CHAIN_LENGTH = 256,
  MAX_NAME_SIZE = 64,
};

static void read_dynamic_section(struct loaded_image *image, const Elf64_Phdr *segment) {
  Elf64_Dyn entries[MAX_DYNAMIC_ENTRIES];
  size_t size = segment->p_memsz < sizeof(entries) ? segment->p_memsz : sizeof(entries);
  if (!target_memory_read(entries, image->bias + segment->p_vaddr, size)) {
    return;
  }
  for (size_t i = 0; i < size / sizeof(*entries) && entries[i].d_tag != DT_NULL; i++) {
    /* glibc's loader relocates these entries in place, and musl's does not. */
    uintptr_t address = entries[i].d_un.d_ptr;
    address += address < image->start ? image->bias : 0;
    if (entries[i].d_tag == DT_SYMTAB) {
      image->symbols = address;
    } else if (entries[i].d_tag == DT_STRTAB) {
      image->names = address;
    } else if (entries[i].d_tag == DT_GNU_HASH) {
      image->index = address;
      image->has_gnu_index = true;
    } else if (entries[i].d_tag == DT_HASH && !image->has_gnu_index) {
      image->index = address;
    }
  }
}

static void add_segment(struct loaded_image *image, const Elf64_Phdr *segment) {
  struct code_range range = {image->bias + segment->p_vaddr, segment->p_memsz};
  if ((segment->p_flags & PF_X) != 0) {
    /* An optimizer such as BOLT adds a second segment of code. */
    image->code.start = image->code.size == 0 ? range.start : image->code.start;
    image->code.size = range.start + range.size - image->code.start;
  }
  if ((segment->p_flags & PF_W) != 0 && image->data_count < LOADED_IMAGE_MAX_DATA_RANGES) {
    image->data[image->data_count++] = range;
  }
}

bool loaded_image_open(struct loaded_image *image, uintptr_t start) {
  Elf64_Ehdr header;
  Elf64_Phdr segments[MAX_SEGMENTS];
  *image = (struct loaded_image){.start = start};
  if (!target_memory_read(&header, start, sizeof(header)) ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    return false;
  }
  image->is_32_bit = header.e_ident[EI_CLASS] != ELFCLASS64;
  if (image->is_32_bit || header.e_phnum > MAX_SEGMENTS ||
      !target_memory_read(segments, start + header.e_phoff, header.e_phnum * sizeof(*segments))) {
    return false;
  }
  bool is_placed = false;
  for (size_t i = 0; i < header.e_phnum; i++) {
    image->is_program |= segments[i].p_type == PT_INTERP;
    if (segments[i].p_type == PT_LOAD) {
      image->bias = is_placed ? image->bias : start - (segments[i].p_vaddr - segments[i].p_offset);
      is_placed = true;
      add_segment(image, &segments[i]);
    }
  }
  for (size_t i = 0; i < header.e_phnum; i++) {
    if (segments[i].p_type == PT_DYNAMIC) {
      read_dynamic_section(image, &segments[i]);
      break;
    }
  }
  return is_placed;
}

/* 0, which ends every chain, if it cannot be read. */
static uint32_t read_entry(uintptr_t table, size_t number) {
  uint32_t entry = 0;
  return target_memory_read(&entry, table + number * sizeof(entry), sizeof(entry)) ? entry : 0;
}

static uintptr_t address_if_named(const struct loaded_image *image, size_t number,
                                  const char *name) {
  Elf64_Sym symbol;
  char text[MAX_NAME_SIZE];
  size_t size = strlen(name) + 1;
  bool is_same =
      size <= sizeof(text) &&
      target_memory_read(&symbol, image->symbols + number * sizeof(symbol), sizeof(symbol)) &&
      symbol.st_shndx != SHN_UNDEF &&
      target_memory_read(text, image->names + symbol.st_name, size) &&
      memcmp(text, name, size) == 0;
  return is_same ? image->bias + symbol.st_value : 0;
}

static uintptr_t find_by_gnu_hash(const struct loaded_image *image, const char *name) {
  struct {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
  } head;
  if (!target_memory_read(&head, image->index, sizeof(head)) || head.bucket_count == 0) {
    return 0;
  }
  uint32_t hash = 5381;
  for (const char *letter = name; *letter != '\0'; letter++) {
    hash = hash * 33 + (uint8_t)*letter;
  }
  uintptr_t buckets = image->index + sizeof(head) + head.filter_words * sizeof(uint64_t);
  uintptr_t hashes = buckets + head.bucket_count * sizeof(uint32_t);
  size_t first = read_entry(buckets, hash % head.bucket_count);
  for (size_t number = first; first != 0 && number < first + MAX_CHAIN_LENGTH; number++) {
    /* The lowest bit marks the end of the chain. */
    uint32_t entry = read_entry(hashes, number - head.first_symbol);
    uintptr_t address = (entry | 1) == (hash | 1) ? address_if_named(image, number, name) : 0;
    if (address != 0 || (entry & 1) != 0) {
      return address;
    }
  }
  return 0;
}

static uintptr_t find_by_elf_hash(const struct loaded_image *image, const char *name) {
  size_t bucket_count = read_entry(image->index, 0);
  if (bucket_count == 0) {
    return 0;
  }
  uint32_t hash = 0;
  for (const char *letter = name; *letter != '\0'; letter++) {
    hash = (hash << 4) + (uint8_t)*letter;
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  uintptr_t buckets = image->index + 2 * sizeof(uint32_t);
  size_t number = read_entry(buckets, hash % bucket_count);
  for (size_t steps = 0; number != 0 && steps < MAX_CHAIN_LENGTH; steps++) {
    uintptr_t address = address_if_named(image, number, name);
    if (address != 0) {
      return address;
    }
    number = read_entry(buckets, bucket_count + number);
  }
  return 0;
}

uintptr_t loaded_image_symbol(const struct loaded_image *image, const char *name) {
  if (image->index == 0) {
    return 0;
  }
  return image->has_gnu_index ? find_by_gnu_hash(image, name) : find_by_elf_hash(image, name);
}
