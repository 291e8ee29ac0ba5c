// Prints a made-up table of patients, with gaps and categories, for `./run demo` to work on. The risk of
// illness rises with glucose, bmi, age and smoking; the other columns have no part in it.

#include <cmath>
#include <cstdio>
#include <lvq/core/random.hpp>
#include <string>

int main() {
  lvq::Random random(1);
  const auto measured = [&](double value, const char* format, double gaps) {
    char text[32];
    std::snprintf(text, sizeof(text), format, value);
    return random.uniform() < gaps ? std::string() : std::string(text);
  };
  const char* const smoking[] = {"never", "former", "current"};
  const char* const clinics[] = {"north", "south", "east", "west"};
  std::puts("patient_id,age,sex,smoking,clinic,bmi,glucose,pressure,pulse,crp,diagnosis");
  for (int patient = 1; patient <= 400; ++patient) {
    const double age = random.uniform(25, 80), bmi = 26 * std::exp(0.15 * random.normal());
    const double glucose = 105 * std::exp(0.22 * random.normal());
    const lvq::Index smokes = random.below(3);
    const double log_odds =
        0.11 * (glucose - 112) + 0.38 * (bmi - 27) + 0.05 * (age - 55) + (smokes == 2 ? 2 : -1);
    const std::string cells[] = {measured(age, "%.0f", 0),
                                 random.below(2) == 0 ? "female" : "male",
                                 random.uniform() < 0.05 ? "" : smoking[smokes],
                                 clinics[random.below(4)],
                                 measured(bmi, "%.1f", 0.06),
                                 measured(glucose, "%.0f", 0.02),
                                 measured(128 + 15 * random.normal(), "%.0f", 0.1),
                                 measured(72 + 10 * random.normal(), "%.0f", 0),
                                 measured(2 * std::exp(random.normal()), "%.1f", 0.15),
                                 random.uniform() < 1 / (1 + std::exp(-log_odds)) ? "ill" : "well"};
    std::printf("P%03d", patient);
    for (const std::string& cell : cells) std::printf(",%s", cell.c_str());
    std::puts("");
  }
}
