#include "engine.h"

#include <mutex>

#include "cpu/learner.h"

namespace saltus {
namespace {

void finish(Lesson& lesson, std::size_t done, Workers& workers) {
  lesson.result = cpu::advance(lesson, done, lesson.epoch.order.size(), workers);
  if (!lesson.judged.empty())
    lesson.judged_loss = lesson.learner->loss(lesson.examples, lesson.judged, workers);
}

class CpuEngine final : public Engine {
 public:
  std::unique_ptr<Learner<float>> learner(const Shape& shape, const Objective& objective,
                                          const Descent& descent,
                                          const LearnerState<float>& start) const override {
    return make_learner(shape, objective, descent, start);
  }

  std::unique_ptr<Predictor<float>> predictor(const Shape& shape,
                                              std::span<const float> parameters) const override {
    return make_predictor(shape, parameters);
  }

  // A lone network gets all the threads; several get one each, and meet at no barrier.
  void teach(std::span<Lesson> lessons, Workers& workers) const override {
    if (lessons.size() == 1) return finish(lessons[0], 0, workers);
    // A lesson left over would keep all but one thread waiting, so half goes first and half last.
    const bool splits =
        lessons.size() > workers.threads() && lessons.size() % workers.threads() == 1;
    std::size_t half = 0;
    std::once_flag begun;
    workers.for_each(lessons.size() + (splits ? 1 : 0), [&](std::size_t i, std::size_t /*part*/) {
      Workers alone(1);
      Lesson& lesson = lessons[i % lessons.size()];
      if (!splits || &lesson != lessons.data()) return finish(lesson, 0, alone);
      std::call_once(begun,
                     [&] { cpu::advance(lesson, half, lesson.epoch.order.size() / 2, alone); });
      if (i > 0) finish(lesson, half, alone);
    });
  }

  std::size_t lessons_at_once() const override { return 1; }
  std::size_t rows_at_once() const override { return 288; }
};

}  // namespace

const Engine& cpu_engine() {
  static const CpuEngine kEngine;
  return kEngine;
}

}  // namespace saltus
