/* cc homes.c -lsaltus && ./a.out ../homes.csv */
#include <saltus/c.h>
#include <stdio.h>

int main(int count, char** words) {
  struct saltus_model* model = saltus_train_file(count > 1 ? words[1] : "homes.csv", "{\"target\": \"price\", \"recipe\": \"fast\"}");
  /* In the order of saltus_feature: district, area, built, km_to_station, heating, garden. */
  const char* home[] = {"Harbour", "85", NULL, "0.6", "gas", "no"};
  struct saltus_predictions* result = model ? saltus_predict_texts(model, home, 1) : NULL;
  const int failed = !result || saltus_save(model, "homes.saltus") != 0;
  if (failed) {
    fprintf(stderr, "%s\n", saltus_last_error());
  } else {
    printf("%.0f\n", saltus_values(result, NULL)[0]);
  }
  saltus_free_predictions(result);
  saltus_free_model(model);
  return failed;
}
