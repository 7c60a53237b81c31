#include "value/ref.h"

#include <vector>

#include "value/per_thread.h"

namespace pqflow {
namespace {

constexpr int kMaxDestructorDepth = 200;

constinit PQFLOW_THREAD_LOCAL int destructor_depth = 0;
constinit PQFLOW_THREAD_LOCAL std::vector<const Object*>* postponed = nullptr;

}  // namespace

void Object::Destroy() const {
  if (destructor_depth >= kMaxDestructorDepth) {
    if (postponed == nullptr) postponed = new std::vector<const Object*>;
    postponed->push_back(this);
    return;
  }
  ++destructor_depth;
  delete this;
  if (destructor_depth == 1 && postponed != nullptr) {
    while (!postponed->empty()) {
      const Object* next = postponed->back();
      postponed->pop_back();
      delete next;
    }
    delete std::exchange(postponed, nullptr);
  }
  --destructor_depth;
}

}  // namespace pqflow
