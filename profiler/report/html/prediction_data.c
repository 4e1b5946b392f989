/* The critical path, and the curve of elapsed time against workers. Both come from one graph. */
#include <stdlib.h>

#include "profiler/report/html/profile_data.h"
#include "profiler/report/json/lists.h"
#include "profiler/report/prediction/worker_curve.h"
#include "profiler/report/text/path_phrases.h"
#include "profiler/report/text/phrases.h"

enum {
  MOST_STRETCHES = 20 * 1000
};

static void write_row(const struct analysis *analysis, const struct path_row *row,
                      struct buffer *output) {
  struct buffer name = {0};
  struct buffer text = {0};
  if (row->function != 0) {
    phrase_function(&name, analysis, row->function, row->kind);
    phrase_path_row(&text, analysis, row);
  }
  data_begin_item(output);
  data_add_number(output, "function", row->function);
  data_add_number(output, "line", row->kind != OWNER_IMPORT ? row->line : 0);
  data_add_built_string(output, "name", &name);
  data_add_built_string(output, "text", &text);
  data_add_number(output, "timeUs", row->time_us);
  buffer_add_text(output, "}");
}

static void write_rows(const struct analysis *analysis, const struct path_rows *rows,
                       struct buffer *output) {
  uint64_t rest_us = 0;
  data_add_key(output, "rows");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < rows->count; i++) {
    if (path_row_is_listed(analysis, &rows->items[i])) {
      write_row(analysis, &rows->items[i], output);
    } else {
      rest_us += rows->items[i].time_us;
    }
  }
  buffer_add_text(output, "]");
  data_add_number(output, "restUs", rest_us);
}

/* The index after the legs that stay in one lane from `first` on. */
static size_t end_of_stretch(const struct path *path, size_t first) {
  const struct node *node = path->legs[first].node;
  size_t end = first + 1;
  while (end < path->count && node != NULL && path->legs[end].node != NULL &&
         path->legs[end].node->lane == node->lane) {
    end++;
  }
  return end;
}

/* If there are too many, their times are rounded to steps, which leaves at most one in each. */
static void write_stretches(const struct profile_data *data, const struct graph *graph,
                            const struct path *path, struct buffer *output) {
  size_t count = 0;
  for (size_t at = 0; at < path->count; at = end_of_stretch(path, at)) {
    count++;
  }
  uint64_t step_us = count > MOST_STRETCHES ? graph->elapsed_us / MOST_STRETCHES + 1 : 1;
  uint64_t offset_us = profile_data_time_us(data, profile_start_unix_us(graph->profile));
  struct buffer numbers = {0};
  for (size_t at = 0, end; at < path->count; at = end) {
    end = end_of_stretch(path, at);
    uint64_t start_us = path->legs[at].start_us / step_us * step_us;
    uint64_t end_us = path->legs[end - 1].end_us / step_us * step_us;
    if (path->legs[at].node != NULL && end_us > start_us) {
      const struct lane *lane = &graph->lanes[path->legs[at].node->lane];
      buffer_add_varint(&numbers, lane->process);
      buffer_add_varint(&numbers, data->thread_positions[lane->thread]);
      buffer_add_varint(&numbers, offset_us + start_us);
      buffer_add_varint(&numbers, end_us - start_us);
    }
  }
  data_add_packed(output, "stretches", &numbers);
}

static bool write_path(const struct profile_data *data, const struct graph *graph,
                       struct buffer *output) {
  struct path path;
  struct path_rows rows = {0};
  bool is_done = path_find(&path, graph) &&
                 path_rows_sum(&data->analysis, graph, &path, TOTALS_BY_LINE, &rows);
  if (is_done) {
    data_add_key(output, "path");
    buffer_add_text(output, "{");
    write_rows(&data->analysis, &rows, output);
    write_stretches(data, graph, &path, output);
    buffer_add_text(output, "}");
  }
  free(rows.items);
  path_free(&path);
  return is_done;
}

static void write_prediction(uint32_t workers, const struct prediction *prediction,
                             struct buffer *output) {
  data_begin_item(output);
  data_add_number(output, "workers", workers);
  data_add_number(output, "elapsedUs", prediction->elapsed_us);
  data_add_number(output, "lowUs", prediction->low_us);
  data_add_number(output, "highUs", prediction->high_us);
  data_add_key(output, "doubts");
  json_add_doubts(output, prediction->doubts);
  buffer_add_text(output, "}");
}

static bool write_curve(const struct predictor *predictor, struct buffer *output) {
  struct worker_curve curve;
  if (!worker_curve_find(&curve, predictor)) {
    return false;
  }
  data_add_key(output, "curve");
  buffer_add_text(output, "{");
  data_add_number(output, "recordedWorkers", predictor->workers.count);
  data_add_key(output, "onRecordedCores");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < curve.count; i++) {
    write_prediction(curve.points[i].workers, &curve.points[i].on_recorded_cores, output);
  }
  buffer_add_text(output, "]");
  data_add_key(output, "onMoreCores");
  buffer_add_text(output, "[");
  for (size_t i = 0; i < curve.count; i++) {
    if (curve.points[i].has_more_cores) {
      write_prediction(curve.points[i].workers, &curve.points[i].on_more_cores, output);
    }
  }
  buffer_add_text(output, "]}");
  return true;
}

static bool can_change_workers(const struct predictor *predictor) {
  struct buffer reason = {0};
  bool can_answer = predictor_can_answer(predictor, &(struct what_if){.workers = 1}, &reason);
  buffer_free(&reason);
  return can_answer;
}

/* Without a second lane, or a record of who waited for whom, the path would only repeat the wall
 * time of the main thread. */
static bool has_telling_path(const struct graph *graph) {
  return graph->lane_count > 1 && graph->profile->waits.count + graph->profile->tasks.count > 0;
}

void prediction_data_write(const struct profile_data *data, struct buffer *output) {
  if (data->chosen_process != PROFILE_ALL_PROCESSES ||
      profile_selection_picks_samples(&data->analysis.profile->selection)) {
    return;
  }
  struct predictor predictor;
  bool is_done =
      predictor_begin(&predictor, &data->analysis) &&
      (!has_telling_path(&predictor.graph) || write_path(data, &predictor.graph, output)) &&
      (!can_change_workers(&predictor) || write_curve(&predictor, output));
  output->has_failed |= !is_done;
  predictor_free(&predictor);
}
