#include "run.h"

int main(int count, char** words) { return saltus::cli::run(count, words, nullptr); }
