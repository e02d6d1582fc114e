// Trains on examples/homes.csv, saves the model, and prices a home that is built in memory.
#include <saltus/saltus.h>

#include <iostream>

int main(int count, char** arguments) {
  try {
    const saltus::Table homes = saltus::read_table(count > 1 ? arguments[1] : "homes.csv");
    const saltus::Model model = saltus::train(homes, {.target = "price"});
    model.save("homes.saltus");
    std::cout << "r2 " << *model.summary().scores.r2 << '\n';

    const saltus::Table home{{
        saltus::category_column("district", {"Harbour"}),
        saltus::number_column("area", {85}),
        saltus::number_column("built", {1998}),
        saltus::number_column("km_to_station", {0.6}),
        saltus::category_column("heating", {"gas"}),
        saltus::category_column("garden", {"no"}),
    }};
    std::cout << "price " << saltus::Model::load("homes.saltus").predict(home).value(0) << '\n';
  } catch (const saltus::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
