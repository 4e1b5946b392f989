#include "runtime/accounting/await_choice.h"

#include "profiler/format/hash.h"

/* 2^32 over the golden ratio. Its multiples spread evenly over the 32-bit numbers. */
static const uint32_t GOLDEN_STEP = 0x9e3779b9;

void await_choice_begin_listing(struct await_choice *choice, uint64_t seed) {
  choice->seed = seed;
  choice->mask = 0;
  choice->listed_count = 0;
}

static bool is_kept(const struct await_choice *choice, uintptr_t id) {
  return (hash_add(choice->seed, id) & choice->mask) == 0;
}

static void halve_listing(struct await_choice *choice) {
  choice->mask = choice->mask << 1 | 1;
  choice->listed_count = 0;
  for (size_t i = 0; i < AWAIT_CHOICE_MAX_LISTED; i++) {
    if (is_kept(choice, choice->listed[i])) {
      choice->listed[choice->listed_count++] = choice->listed[i];
    }
  }
}

void await_choice_list(struct await_choice *choice, uintptr_t id) {
  while (choice->listed_count == AWAIT_CHOICE_MAX_LISTED && choice->mask != UINT64_MAX) {
    halve_listing(choice);
  }
  if (choice->listed_count < AWAIT_CHOICE_MAX_LISTED && is_kept(choice, id)) {
    choice->listed[choice->listed_count++] = id;
  }
}

void await_choice_end_listing(struct await_choice *choice, size_t task_count) {
  choice->task_count = task_count;
}

static bool are_all_chosen(const struct await_choice *choice) {
  return choice->chosen_count >= choice->task_count;
}

/* Cuts the listing into equal stretches, and takes one task from each. Its place in the stretch
 * moves on from scan to scan, so that every task soon has its turn. */
void await_choice_choose(struct await_choice *choice, size_t count) {
  choice->scan_count++;
  choice->chosen_count = count < choice->listed_count ? count : choice->listed_count;
  for (size_t i = 0; i < choice->chosen_count; i++) {
    uint32_t place = (uint32_t)(hash_add(0, i) + choice->scan_count * GOLDEN_STEP);
    uint64_t position = ((uint64_t)i << 32 | place) * choice->listed_count / choice->chosen_count;
    choice->chosen[i] = (struct await_task){.id = choice->listed[position >> 32]};
  }
  choice->parent_count = 0;
  if (are_all_chosen(choice)) {
    choice->main_parent = 0;
  } else if (choice->main_parent != 0) {
    choice->parents[choice->parent_count++] = (struct await_task){.id = choice->main_parent};
  }
}

static size_t find_parent(const struct await_choice *choice, uintptr_t id) {
  size_t i = 0;
  while (i < choice->parent_count && choice->parents[i].id != id) {
    i++;
  }
  return i;
}

void await_choice_note_ancestor(struct await_choice *choice, uintptr_t id) {
  size_t i = find_parent(choice, id);
  if (i < choice->parent_count) {
    choice->parents[i].child_count++;
  } else if (i < AWAIT_CHOICE_MAX_PARENTS && !are_all_chosen(choice)) {
    choice->parents[choice->parent_count++] = (struct await_task){.id = id, .child_count = 1};
  }
}

void await_choice_select_parents(struct await_choice *choice) {
  uintptr_t last_main_parent = choice->main_parent;
  size_t most_children = 1;
  size_t kept_count = 0;
  for (size_t i = 0; i < choice->parent_count; i++) {
    struct await_task parent = choice->parents[i];
    if (parent.child_count > 1 || parent.id == last_main_parent) {
      choice->parents[kept_count++] = parent;
    }
    if (parent.child_count > most_children) {
      most_children = parent.child_count;
      choice->main_parent = parent.id;
    }
  }
  choice->parent_count = kept_count;
}

static bool is_parent(const struct await_choice *choice, const struct await_task *task) {
  return find_parent(choice, task->id) < choice->parent_count;
}

void await_choice_add_to(const struct await_choice *choice, struct await_account *account) {
  size_t other_count = choice->task_count;
  for (size_t i = 0; i < choice->parent_count; i++) {
    if (choice->parents[i].is_suspended && other_count > 0) {
      await_account_add(account, choice->parents[i].context, AWAIT_WEIGHT_OF_TASK);
      other_count--;
    }
  }
  size_t read_count = 0;
  for (size_t i = 0; i < choice->chosen_count; i++) {
    read_count += !is_parent(choice, &choice->chosen[i]);
  }
  for (size_t i = 0; read_count > 0 && i < choice->chosen_count; i++) {
    const struct await_task *task = &choice->chosen[i];
    if (task->is_suspended && !is_parent(choice, task)) {
      await_account_add(account, task->context, other_count * AWAIT_WEIGHT_OF_TASK / read_count);
    }
  }
}
