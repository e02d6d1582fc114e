#include "engine.h"

#include <mutex>

#include "cpu/learner.h"

namespace saltus {
namespace {

void give(Lesson& lesson, Workers& workers) {
  lesson.result = lesson.learner->train(lesson.examples, lesson.epoch, workers);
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
    if (lessons.size() == 1) return give(lessons[0], workers);
    // Lessons left over would keep half the threads or more waiting. So each is given in halves,
    // one before all the others and one after.
    const std::size_t over = lessons.size() % workers.threads();
    const bool halves = lessons.size() > over && 2 * over <= workers.threads();
    std::vector<std::once_flag> begun(halves ? over : 0);
    workers.for_each(lessons.size() + begun.size(), [&](std::size_t i, std::size_t /*part*/) {
      Workers alone(1);
      const std::size_t own = i % lessons.size();
      Lesson& lesson = lessons[own];
      if (own < begun.size()) {
        auto& learner = static_cast<cpu::CpuLearner<float>&>(*lesson.learner);
        std::call_once(begun[own],
                       [&] { learner.train_half(lesson.examples, lesson.epoch, alone); });
      }
      if (i >= begun.size()) give(lesson, alone);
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
