#include "run.h"

int main(int count, char** words) {
  return saltus::cli::run(saltus::program_words(count, words), nullptr);
}
