// Errors are returned, because an exception costs as much as a hundred calls, and operands are borrowed,
// because a reference count costs as much as one.
#include "eval/interpreter.h"

#include <cstring>
#include <typeinfo>

#include "eval/closure.h"
#include "eval/loss_report.h"
#include "eval/operations.h"
#include "eval/shortcut.h"
#include "value/list.h"
#include "value/per_thread.h"
#include "value/record.h"
#include "value/type.h"

namespace pqflow {
namespace {

// Far beyond what Power Query allows, and small enough that runaway recursion ends quickly.
constexpr int kMaxCallDepth = 100'000;

// The same for lazy values that each make the next, as recursion through a field does. A call may make a few.
constexpr int kMaxLazyDepth = 3 * kMaxCallDepth;

using Handler = Lazy (*)(const Expr& expr, const Frame& frame);
constexpr size_t kExprKinds = static_cast<size_t>(ExprKind::kType) + 1;
extern const std::array<Handler, kExprKinds> kHandlers;

// A value, an error or Lazy::Overflow. An error may be thrown instead.
[[gnu::always_inline]] inline Lazy Evaluate(const Expr& expr, const Frame& frame) {
  return kHandlers[static_cast<size_t>(expr.kind)](expr, frame);
}

// The cell of a constant or variable, which may be pending; else null.
[[gnu::always_inline]] inline const Lazy* Leaf(const Expr& expr, const Frame& frame) {
  if (expr.kind == ExprKind::kVariable) return &frame[expr.slot];
  return expr.kind == ExprKind::kConstant ? &expr.constant : nullptr;
}

// Evaluate, with no call for what is as simple as `n - 1`.
[[gnu::always_inline]] inline Lazy EvaluateQuickly(const Expr& expr, const Frame& frame) {
  if (expr.kind == ExprKind::kBinary) {
    const Lazy* left = Leaf(*expr.children[0], frame);
    const Lazy* right = left != nullptr ? Leaf(*expr.children[1], frame) : nullptr;
    if (right != nullptr && AppliesToDoubles(expr.op, *left, *right))
      return ApplyToDoubles(expr.op, left->value().AsNumber(), right->value().AsNumber());
  }
  return Evaluate(expr, frame);
}

// The settled variable, constant or field of one, which outlives the frame's expression; else null.
[[gnu::always_inline]] inline const Lazy* Borrow(const Expr& expr, const Frame& frame) {
  if (expr.kind == ExprKind::kVariable) return &frame[expr.slot].SettleOrOverflow();
  if (expr.kind == ExprKind::kConstant) return &expr.constant.SettleOrOverflow();
  if (expr.kind == ExprKind::kMember)
    return &frame.code->program->members.AsRecord().field(expr.slot.index).SettleOrOverflow();
  if (expr.kind != ExprKind::kField || expr.children[0]->kind != ExprKind::kVariable) return nullptr;
  const Lazy& target = frame[expr.children[0]->slot].SettleOrOverflow();
  if (!target.is_value()) return &target;
  const Lazy* field = FindField(target, expr);
  return field != nullptr ? &field->SettleOrOverflow() : nullptr;
}

// The result of an expression, borrowed if possible.
class Operand {
 public:
  [[gnu::always_inline]] Operand(const Expr& expr, const Frame& frame) : cell_(Borrow(expr, frame)) {
    if (cell_ == nullptr) cell_ = new (&own_) Lazy(Evaluate(expr, frame));
  }
  Operand(const Operand&) = delete;
  [[gnu::always_inline]] ~Operand() {
    if (cell_ == &own_) own_.~Lazy();
  }

  const Lazy& operator*() const { return *cell_; }
  const Lazy* operator->() const { return cell_; }

 private:
  const Lazy* cell_;
  union {
    Lazy own_;
  };
};

// The locals of a frame, or the operands of a call. A borrowed one is a copy of the bits that owns nothing.
class Slots {
 public:
  explicit Slots(size_t capacity)
      : cells_(capacity <= kInline ? inline_.data() : std::allocator<Lazy>().allocate(capacity)),
        capacity_(capacity) {}
  Slots(const Slots&) = delete;
  [[gnu::always_inline]] ~Slots() {
    for (size_t index = 0; index < size_; ++index, borrowed_ >>= 1) {
      if ((borrowed_ & 1) == 0) cells_[index].~Lazy();
    }
    if (capacity_ > kInline) std::allocator<Lazy>().deallocate(cells_, capacity_);
  }

  // `cell` is a Lazy or a Value, and must outlive this.
  template <class Cell>
  [[gnu::always_inline]] const Lazy& Lend(const Cell& cell) {
    static_assert(sizeof(Cell) == sizeof(Lazy));
    if (size_ >= kMaxBorrowed) return Add([&] { return Lazy(cell); });
    borrowed_ |= uint64_t{1} << size_;
    std::memcpy(static_cast<void*>(cells_ + size_), static_cast<const void*>(&cell), sizeof(Lazy));
    return cells_[size_++];
  }
  template <class Make>
  [[gnu::always_inline]] const Lazy& Add(const Make& make) {
    new (cells_ + size_) Lazy(make());
    return cells_[size_++];
  }
  // Stops at the first that has no value, and returns it.
  [[gnu::always_inline]] const Lazy* AddOperands(std::span<const Expr* const> exprs, const Frame& frame) {
    for (const Expr* expr : exprs) {
      const Lazy* cell = Borrow(*expr, frame);
      const Lazy& added = cell != nullptr ? Lend(*cell) : Add([&]() __attribute__((always_inline)) {
        return EvaluateQuickly(*expr, frame);
      });
      if (!added.is_value()) return &added;
    }
    return nullptr;
  }
  // The rest are null.
  Lazy* Filled() {
    for (; size_ < capacity_; ++size_) new (cells_ + size_) Lazy();
    return cells_;
  }
  Arguments values() const { return {reinterpret_cast<const Value*>(cells_), size_}; }

 private:
  static constexpr size_t kInline = 6;
  static constexpr size_t kMaxBorrowed = 64;

  union {
    std::array<Lazy, kInline> inline_;
  };
  Lazy* cells_;
  size_t capacity_;
  size_t size_ = 0;
  uint64_t borrowed_ = 0;
};

class CallDepth {
 public:
  CallDepth() { ++depth_; }
  CallDepth(const CallDepth&) = delete;
  ~CallDepth() { --depth_; }

  static bool IsExceeded() { return depth_ > kMaxCallDepth || StackIsLow(); }

 private:
  static inline constinit PQFLOW_THREAD_LOCAL int depth_ = 0;
};

class CodeThunk final : public Thunk {
 public:
  explicit CodeThunk(const Code& code) : code_(code) {}

  void Capture(const Frame& frame) {
    captures_.reserve(code_.captures.size());
    for (const Slot slot : code_.captures) captures_.push_back(frame[slot]);
  }
  void BreakCycle() {
    DropInputs();
    DropOutcome();
  }

 private:
  struct Nesting {
    const CodeThunk* running;
    int depth;  // Of running thunks that were made by the one that forced them.
  };
  class NestingScope {
   public:
    explicit NestingScope(const CodeThunk& thunk) : outer_(nesting_) {
      nesting_ = {&thunk, outer_.depth + (thunk.maker_ == outer_.running ? 1 : 0)};
    }
    NestingScope(const NestingScope&) = delete;
    ~NestingScope() { nesting_ = outer_; }

   private:
    Nesting outer_;
  };

  Lazy Compute() override {
    const NestingScope nested(*this);
    if (nesting_.depth > kMaxLazyDepth) return Lazy::Overflow();
    const SiteScope at(code_.site);
    Slots locals(code_.locals);
    return Evaluate(*code_.body, {&code_, captures_.data(), locals.Filled()});
  }
  void DropInputs() override { captures_.clear(); }

  static inline constinit PQFLOW_THREAD_LOCAL Nesting nesting_{nullptr, 0};

  const Code& code_;
  const CodeThunk* maker_ = nesting_.running;  // Only compared: it may be gone.
  Captures captures_;
};

Lazy Delay(const Expr& item, const Frame& frame) {
  if (item.kind == ExprKind::kConstant) return item.constant;
  const Code& code = *item.code;
  const auto captured = [&](Slot slot) -> const Lazy& { return frame[code.captures[slot.index]]; };
  Lazy room;
  if (const Lazy* known = Shortcut(captured).Try(*code.body, room))
    return known == &room ? std::move(room) : Lazy(*known);
  // Making a record computes none of its fields.
  if (code.body->kind == ExprKind::kRecord) {
    Slots captures(code.captures.size());
    for (const Slot slot : code.captures) captures.Lend(frame[slot]);
    Slots locals(code.locals);
    return Evaluate(*code.body, {&code, captures.Filled(), locals.Filled()});
  }
  auto thunk = Make<CodeThunk>(*item.code);
  thunk->Capture(frame);
  return Lazy(Ref<const Thunk>(std::move(thunk)));
}

// These are kept apart, so that a level of recursion takes little stack.

[[gnu::noinline]] void Bind(const Expr& expr, const Frame& frame) {
  Lazy* locals = frame.locals + expr.slot.index;
  std::vector<Ref<CodeThunk>> looking_ahead;
  for (size_t index = 0, count = expr.names->size(); index < count; ++index) {
    const Expr& item = *expr.children[index];
    if (item.kind != ExprKind::kThunk || !item.flag) {
      // A local is bound once, so it holds nothing yet.
      new (locals + index) Lazy(Delay(item, frame));
      continue;
    }
    const Ref<CodeThunk>& thunk = looking_ahead.emplace_back(Make<CodeThunk>(*item.code));
    locals[index] = Lazy(Ref<const Thunk>(thunk));
    if (item.cyclic) frame.code->program->context.AtEnd([thunk] { thunk->BreakCycle(); });
  }
  for (const Ref<CodeThunk>& thunk : looking_ahead) thunk->Capture(frame);
}

[[gnu::noinline]] Lazy BuildRecord(const Expr& expr, const Frame& frame) {
  Bind(expr, frame);
  const auto fields = std::make_move_iterator(frame.locals + expr.slot.index);
  return Make<Record>(expr.names,
                      std::vector<Lazy>(fields, fields + static_cast<ptrdiff_t>(expr.names->size())));
}

[[gnu::noinline]] Lazy BuildList(const Expr& expr, const Frame& frame) {
  Value before;
  std::vector<Lazy> items;
  items.reserve(expr.children.size());
  const auto add = [&](Value list) {
    before = before.IsNull() ? std::move(list) : ConcatenateLists(before, list);
  };
  for (const Expr* item : expr.children) {
    if (item->kind != ExprKind::kRange) {
      items.push_back(Delay(*item, frame));
      continue;
    }
    if (!items.empty()) add(MakeList(std::exchange(items, {})));
    Lazy range = Evaluate(*item, frame);
    if (!range.is_value()) return range;
    add(range.value());
  }
  if (!items.empty()) add(MakeList(std::move(items)));
  return before;
}

[[gnu::noinline]] Lazy BuildClosure(const Expr& expr, const Frame& frame) {
  return Make<Closure>(*expr.code, [&](Slot slot) -> const Lazy& { return frame[slot]; });
}

[[gnu::noinline]] Lazy SharedRecord(const Expr& /*expr*/, const Frame& frame) {
  const Program& program = *frame.code->program;
  std::vector<std::pair<std::string, Lazy>> fields;
  if (program.use_globals) {
    Globals& globals = *program.context.globals;
    for (const std::string& name : globals.Names()) fields.emplace_back(name, *globals.Find(name));
  }
  Value shared = MakeRecord(std::exchange(fields, {}));
  if (!program.scope.IsNull()) return MergeRecords(shared.AsRecord(), program.scope.AsRecord());
  if (program.members.IsNull()) return shared;
  for (const syntax::Entry& member : program.document->section->members) {
    if (member.shared) fields.emplace_back(member.name, *program.members.AsRecord().Find(member.name));
  }
  return MergeRecords(shared.AsRecord(), MakeRecord(std::move(fields)).AsRecord());
}

[[gnu::noinline]] Lazy SectionsRecord(const Expr& /*expr*/, const Frame& frame) {
  const Program& program = *frame.code->program;
  if (program.members.IsNull()) return MakeRecord({});
  return MakeRecord({{program.document->section->name, program.members}});
}

// For what stands where a logical is needed.
[[gnu::noinline]] Lazy NotLogical(const Lazy& cell) {
  return cell.is_value() ? CannotConvert(cell.value(), "Logical") : cell;
}

[[gnu::noinline]] Lazy Logical(const Expr& expr, const Frame& frame) {
  const bool decisive = expr.kind == ExprKind::kOr;
  const Operand left(*expr.children[0], frame);
  if (left->value().kind() > Kind::kLogical) return NotLogical(*left);
  if (!left->value().IsNull() && left->value().AsLogical() == decisive) return decisive;
  const Operand right(*expr.children[1], frame);
  return right->is_value() ? FinishLogical(decisive, left->value(), right->value()) : *right;
}

[[gnu::noinline]] Lazy Coalesce(const Expr& expr, const Frame& frame) {
  Lazy left = Evaluate(*expr.children[0], frame);
  if (!left.value().IsNull()) return left;
  return Evaluate(*expr.children[1], frame);
}

[[gnu::noinline]] Lazy Infix(const Expr& expr, const Frame& frame) {
  const Operand left(*expr.children[0], frame);
  if (!left->is_value()) return *left;
  const Operand right(*expr.children[1], frame);
  if (AppliesToDoubles(expr.op, *left, *right))
    return ApplyToDoubles(expr.op, left->value().AsNumber(), right->value().AsNumber());
  return right->is_value() ? Apply(expr.op, left->value(), right->value()) : *right;
}

[[gnu::noinline]] Lazy Strict(const Expr& expr, const Frame& frame) {
  Slots operands(expr.children.size());
  if (const Lazy* failure = operands.AddOperands(expr.children, frame)) return *failure;
  Lazy result = Operate(expr, operands.values());
  if (result.is_thunk()) result = result.SettleOrOverflow();
  return result;
}

// `locals` holds the checked arguments, and `itself` the closure.
template <class Cell>
[[gnu::always_inline]] inline Lazy RunClosure(const Closure& closure, const Cell& itself, Slots& locals) {
  const Code& code = closure.code();
  const CallDepth depth;
  if (CallDepth::IsExceeded()) return Lazy::Overflow();
  code.program->context.CheckCancelled();
  const SiteScope at(code.site);
  if (code.refers_to_itself) locals.Lend(itself);
  return Evaluate(*code.body, {&code, closure.captures().data(), locals.Filled()});
}

Lazy CheckResult(const Code& code, Lazy result) {
  if (!code.checks_types || !result.is_value()) return result;
  const Type& type = code.type.AsType().result.AsType();
  if (type.Admits(result.value().kind())) return result;
  const SiteScope at(code.site);
  return TypeMismatch(result.value(), type);
}

// Nulls are added to make `count` arguments.
[[gnu::noinline]] Lazy CallOther(const Value& callee, size_t count, std::span<const Expr* const> exprs,
                                 const Frame& frame) {
  Slots arguments(std::max(count, exprs.size()));
  if (const Lazy* failure = arguments.AddOperands(exprs, frame)) return *failure;
  arguments.Filled();
  return callee.AsFunction().TryInvoke(arguments.values());
}

[[gnu::noinline]] Lazy Call(const Expr& expr, const Frame& frame) {
  const Operand callee(*expr.children[0], frame);
  if (!callee->is_value()) return *callee;
  const auto arguments = std::span(expr.children).subspan(1);
  if (expr.slot.index > 0) return CallOther(callee->value(), expr.slot.index, arguments, frame);
  const Function* function = callee->value().Is(Kind::kFunction) ? &callee->value().AsFunction() : nullptr;
  // Comparing names, as `==` on types that differ does, is slow.
  const auto* closure = function != nullptr && &typeid(*function) == &typeid(Closure)
                            ? static_cast<const Closure*>(function)
                            : nullptr;
  if (closure == nullptr || closure->code().parameters != arguments.size())
    return CallOther(callee->value(), 0, arguments, frame);

  const Code& code = closure->code();
  Slots locals(code.locals);
  if (const Lazy* failure = locals.AddOperands(arguments, frame)) return *failure;
  if (!code.checks_types) return RunClosure(*closure, callee->value().Plain(), locals);
  const Type& signature = code.type.AsType();
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Type& type = signature.types[index].AsType();
    if (!type.Admits(locals.values()[index].kind())) return TypeMismatch(locals.values()[index], type);
  }
  return CheckResult(code, RunClosure(*closure, callee->value().Plain(), locals));
}

[[gnu::noinline]] Lazy Try(const Expr& expr, const Frame& frame) {
  Lazy outcome = Attempt([&] {
    const TryScope inside(true);
    return Evaluate(*expr.children[0], frame);
  });
  if (outcome.is_overflow()) return outcome;
  if (outcome.is_catchable())
    frame.code->program->context.losses->RecordHandled(LossRule::kCaughtErrors, {outcome.error()});
  if (expr.children.size() == 1) return TryRecord(outcome);
  if (!outcome.is_catchable()) return outcome;
  Lazy handler = Evaluate(*expr.children[1], frame);
  if (!expr.flag || !handler.is_value()) return handler;
  const Function& function = handler.value().AsFunction();
  if (function.type().AsType().types.empty()) return function.TryInvoke({});
  return function.TryInvoke(std::array{outcome.error().ToRecord()});
}

[[gnu::noinline]] Lazy Select(const Expr& expr, const Frame& frame) {
  const Lazy* cell = Borrow(expr, frame);
  return cell != nullptr ? *cell : Strict(expr, frame);
}

[[gnu::noinline]] Lazy If(const Expr& expr, const Frame& frame) {
  const Lazy condition = EvaluateQuickly(*expr.children[0], frame);
  if (!condition.value().Is(Kind::kLogical)) return NotLogical(condition);
  const Expr& branch = *expr.children[condition.value().AsLogical() ? 1 : 2];
  if (const Lazy* cell = Leaf(branch, frame)) return cell->SettleOrOverflow();
  return Evaluate(branch, frame);
}

[[gnu::noinline]] Lazy Let(const Expr& expr, const Frame& frame) {
  Bind(expr, frame);
  return Evaluate(*expr.children.back(), frame);
}

constinit const std::array<Handler, kExprKinds> kHandlers = [] {
  using enum ExprKind;
  std::array<Handler, kExprKinds> handlers{};
  handlers.fill(Strict);
  const auto use = [&](Handler handler, std::initializer_list<ExprKind> kinds) {
    for (const ExprKind kind : kinds) handlers[static_cast<size_t>(kind)] = handler;
  };
  use(Select, {kConstant, kVariable, kMember, kField});
  use(SharedRecord, {kShared});
  use(SectionsRecord, {kSections});
  use(BuildClosure, {kFunction});
  use(BuildList, {kList});
  use(BuildRecord, {kRecord});
  use(Let, {kLet});
  use(If, {kIf});
  use(Logical, {kAnd, kOr});
  use(Coalesce, {kCoalesce});
  use(Infix, {kBinary});
  use(Call, {kCall});
  use(Try, {kTry});
  return handlers;
}();

Lazy ThrowIfOverflow(Lazy result) {
  if (result.is_overflow()) ThrowStackOverflow();
  return result;
}

}  // namespace

Lazy Interpret(const Expr& expr, const Frame& frame) { return ThrowIfOverflow(Evaluate(expr, frame)); }

Lazy Suspend(const Code& code) { return Lazy(Ref<const Thunk>(Make<CodeThunk>(code))); }

Lazy DelayCall(const Value& function, const Lazy& argument) {
  const Function& callee = function.AsFunction();
  if (&typeid(callee) == &typeid(Closure) && argument.is_value()) {
    const auto& closure = static_cast<const Closure&>(callee);
    const Code& code = closure.code();
    const auto variable = [&](Slot slot) -> const Lazy& {
      return slot.captured ? closure.captures()[slot.index] : argument;
    };
    Lazy room;
    const bool plain = code.parameters == 1 && !code.checks_types && !code.refers_to_itself;
    if (const Lazy* known = plain ? Shortcut(variable).Try(*code.body, room) : nullptr) return *known;
  }
  return Defer([function, argument] { return function.AsFunction()(argument.Force()); });
}

Lazy Closure::Call(Arguments arguments) const {
  const Value itself = code_.refers_to_itself ? Ref(this) : Value();
  Slots locals(code_.locals);
  for (const Value& argument : arguments) locals.Lend(argument);
  return ThrowIfOverflow(CheckResult(code_, RunClosure(*this, itself, locals)));
}

}  // namespace pqflow
