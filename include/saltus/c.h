/* Saltus from C, and from any language that can call C. Link with the saltus library.
 *
 * Text is UTF-8. A call that fails returns null or -1, and saltus_last_error then says why. Threads
 * may share a model. */
#ifndef SALTUS_C_H
#define SALTUS_C_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */

#ifdef __cplusplus
extern "C" {
#endif

struct ArrowArrayStream;
struct saltus_model;
struct saltus_predictions;

/* The message of this thread's last failure. It lasts until the next one. */
const char* saltus_last_error(void);

struct saltus_model* saltus_load(const char* path);
int saltus_save(const struct saltus_model* model, const char* path);
/* `options` is a JSON object of training and reading options, as they are named in Python:
 * {"target": "price", "recipe": "fast", "layers": [64, 32]}. */
struct saltus_model* saltus_train_file(const char* path, const char* options);
/* Reads the whole stream, and releases it even if it fails. */
struct saltus_model* saltus_train_arrow(struct ArrowArrayStream* stream, const char* options);
/* Both of the functions that free take null too. */
void saltus_free_model(struct saltus_model* model);

/* The columns that prediction needs, and a target's labels. Each gives null past the last one, and
 * the text lasts as long as the model. */
const char* saltus_feature(const struct saltus_model* model, size_t feature);
const char* saltus_label(const struct saltus_model* model, size_t target, size_t label);

struct saltus_predictions* saltus_predict_file(const struct saltus_model* model, const char* path);
struct saltus_predictions* saltus_predict_arrow(const struct saltus_model* model,
                                                struct ArrowArrayStream* stream);
/* `cells` is [rows, features]. Each is written as it would be in a file, and null is missing. */
struct saltus_predictions* saltus_predict_texts(const struct saltus_model* model,
                                                const char* const* cells, size_t rows);
/* `cells` is [rows, features], for a model whose features are all numbers. NaN is missing. */
struct saltus_predictions* saltus_predict_numbers(const struct saltus_model* model,
                                                  const double* cells, size_t rows);
void saltus_free_predictions(struct saltus_predictions* predictions);

size_t saltus_rows(const struct saltus_predictions* predictions);
/* [rows, targets]: a number, or the position of a label. Sets `targets`, unless that is null. */
const double* saltus_values(const struct saltus_predictions* predictions, size_t* targets);
/* [rows, classes], of which a regression has none. */
const double* saltus_probabilities(const struct saltus_predictions* predictions, size_t* classes);
/* About cells that are unlike those of training; null past the last one. */
const char* saltus_warning(const struct saltus_predictions* predictions, size_t warning);

#ifdef __cplusplus
}
#endif

#endif
