#include "runtime/libraries/template_reader.h"

#include "runtime/python/code_reader.h"
#include "runtime/python/string_reader.h"
#include "runtime/python/value_path.h"
#include "runtime/python/value_reader.h"

/* The name of a template that is in no file. Its brackets keep readers from looking for one. */
#define FILELESS_NAME "<template>"
#define FILELESS_PREFIX "<template "

enum {
  PIECE_BYTES = 256,
  MAX_MAP_BYTES = 1024 * 1024,
};

/* `map` is an ASCII string such as "1=12&4=17": pairs of a line of the template, and the first line
 * of the code for it. Gives 0 if that cannot be read. */
static uint32_t map_line(struct object_reader *reader, uintptr_t map, uint32_t code_line) {
  size_t size = object_reader_word(reader, map + python_layout.string.length);
  uint32_t found = 1;
  uint32_t line = 0;
  uint32_t number = 0;
  char piece[PIECE_BYTES];
  /* The string's terminator ends the last pair. */
  for (size_t i = 0; i <= size; i++) {
    size_t rest = size + 1 - i;
    if (i % sizeof(piece) == 0 &&
        (size > MAX_MAP_BYTES ||
         !object_reader_copy(reader, piece, map + python_layout.string.ascii_size + i,
                             rest < sizeof(piece) ? rest : sizeof(piece)))) {
      return 0;
    }
    char character = piece[i % sizeof(piece)];
    if (character >= '0' && character <= '9') {
      number = number * 10 + (uint32_t)(character - '0');
      continue;
    }
    if (character == '=') {
      line = number;
    } else if (number > code_line || line == 0) {
      break;
    } else {
      found = line;
    }
    number = 0;
  }
  return found;
}

static bool is_absolute(const char *path, size_t size) {
  return size > 2 && (path[0] == '/' || path[0] == '\\' || path[1] == ':');
}

/* Gives the place its file, and shares the text with an earlier place if it can. */
static bool add_file(struct object_reader *reader, uintptr_t name, bool may_be_path,
                     struct raw_stack *stack, struct raw_template_place *place) {
  struct raw_templates *templates = &stack->templates;
  size_t prefix_size = strlen(FILELESS_PREFIX);
  char *text = templates->text + stack->template_text_size;
  size_t room = sizeof(templates->text) - stack->template_text_size;
  size_t size = 0;
  if (room <= prefix_size ||
      !string_reader_whole(reader, name, text + prefix_size, room - prefix_size, &size)) {
    return false;
  }
  if ((may_be_path && is_absolute(text + prefix_size, size)) ||
      (size > 0 && text[prefix_size] == '<')) {
    memmove(text, text + prefix_size, size);
  } else {
    memcpy(text, FILELESS_PREFIX, prefix_size);
    size += prefix_size;
    text[size++] = '>';
  }
  place->file_start = (uint16_t)stack->template_text_size;
  place->file_size = (uint16_t)size;
  for (size_t i = stack->template_count; i-- > 0;) {
    const struct raw_template_place *earlier = &templates->places[i];
    if (earlier->file_size == size &&
        memcmp(templates->text + earlier->file_start, text, size) == 0) {
      place->file_start = earlier->file_start;
      return true;
    }
  }
  stack->template_text_size += size;
  return true;
}

void template_reader_map_line(struct object_reader *reader, const struct known_value *row,
                              struct raw_stack *stack, size_t position) {
  struct raw_templates *templates = &stack->templates;
  struct raw_frame frame = stack->frames[position];
  struct code_info code;
  if (stack->template_count == RAW_STACK_MAX_TEMPLATE_PLACES ||
      !code_reader_describe(frame.code, &code)) {
    return;
  }
  uintptr_t map = value_reader_global(reader, frame, record_text(row->line));
  int32_t line = code_reader_line(&code, frame.instruction);
  struct raw_template_place place = {.position = (uint16_t)position};
  if (map != 0) {
    place.first_line = map_line(reader, map, (uint32_t)code.first_line);
    place.line = line > 0 ? map_line(reader, map, (uint32_t)line) : 0;
  }
  if (string_reader_equals(reader, code.file, record_text(FILELESS_NAME))) {
    (void)add_file(reader, value_reader_global(reader, frame, record_text(row->name)), false, stack,
                   &place);
  }
  templates->places[stack->template_count++] = place;
}

void template_reader_read_node(struct object_reader *reader, const struct known_value *row,
                               struct raw_stack *stack, size_t position) {
  struct raw_templates *templates = &stack->templates;
  struct value_origin node = {.frame = stack->frames[position]};
  node.object = value_path_follow(reader, node, row->path);
  struct raw_template_place place = {
      .position = (uint16_t)position,
      .is_whole_template = true,
      .first_line = 1,
      .line = value_reader_number(reader, value_path_follow(reader, node, row->line)),
  };
  if (stack->template_count < RAW_STACK_MAX_TEMPLATE_PLACES && place.line != 0 &&
      add_file(reader, value_path_follow(reader, node, row->name), true, stack, &place)) {
    templates->places[stack->template_count++] = place;
  }
}
